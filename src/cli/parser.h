// Reads a command line: finds the command, and sorts the other words into its options.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/catalog.h"

namespace kiai::cli {

struct ParsedLine {
  std::optional<DeclaredCommand> declared;  // Empty if there is only `answer` to print.
  GivenOptions given;
  std::string answer;  // The help or the version.
};

// `words` follow the program's name. Throws UsageError, with a suggestion where it has one, for an
// unknown command or option. It does not check the values.
ParsedLine parse_command_line(std::vector<std::string> words);

}  // namespace kiai::cli
