// What the ending of a file's name promises about its content.
#pragma once

#include <initializer_list>
#include <string_view>

namespace kiai {

// Throws UsageError if `name` ends as files of a well-known format do, and that ending is not one
// of `fitting`. Other endings promise nothing. `advice` says what is written, and how to name it.
void require_fitting_ending(std::string_view name, std::initializer_list<std::string_view> fitting,
                            std::string_view advice);

}  // namespace kiai
