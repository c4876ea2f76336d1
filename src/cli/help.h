// What `--help` prints, in lines of at most 80 columns.
#pragma once

#include <string>
#include <string_view>

#include "cli/catalog.h"

namespace kiai::cli {

// All commands, by who uses them.
std::string program_help();
// The commands that start with that word.
std::string family_help(std::string_view family);
// The command's common options, or all of them.
std::string command_help(const DeclaredCommand& declared, bool shows_all);

// "--size VALUE", "--json", or "--[no-]resign" for a switch that is on by default.
std::string option_synopsis(const Option& option);
// Its meaning, what it takes and its default, as sentences. A number's range may be left out.
std::string option_description(const Option& option, bool with_range);

}  // namespace kiai::cli
