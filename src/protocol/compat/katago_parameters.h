// The ignored parameters: those of KataGo's that no option here stands for. A controller may
// set them and read them back, but they change nothing. Case does not matter in a key.
#pragma once

#include <string_view>

#include "base/options/options.h"

namespace kiai::protocol {

// Each with the value that is nearest to what kiai does.
Settings ignored_parameter_defaults();

// Files the value under the parameter's proper name. False if `key` is no ignored parameter. Throws
// UsageError for a value of the wrong kind.
bool set_ignored_parameter(Settings& values, std::string_view key, std::string_view value);

// Whether `key` is an ignored parameter that asks for what kiai does anyway, and so needs no
// warning.
bool is_how_kiai_plays(std::string_view key, std::string_view value);

}  // namespace kiai::protocol
