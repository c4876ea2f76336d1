#pragma once

#include <string>

#include "base/os/descriptor.h"

namespace kiai {

// The file that a shell would run for `name`, or else the one in `last_folder`. Empty if there is
// none.
Path find_program(const std::string& name, const std::string& last_folder);

}  // namespace kiai
