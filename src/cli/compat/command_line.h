// KataGo's and Leela Zero's command lines, rewritten as ours. The program's name selects one, and
// so does any flag that only that engine has. Our own options may be mixed in.
#pragma once

#include <string>
#include <vector>

#include "engine/settings.h"

namespace kiai::cli {

struct CommandLine {
  engine::Dialect dialect = engine::Dialect::kKiai;
  std::vector<std::string> arguments;
  std::vector<std::string> unused_flags;  // They would have changed how the other engine plays.
  std::string answer;                     // If there is one, it is all that there is to do.
};

// `program` is the path that we were called by. Throws UsageError for a flag with a bad value.
CommandLine translate_command_line(const std::string& program, std::vector<std::string> arguments);

}  // namespace kiai::cli
