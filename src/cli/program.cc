#include "cli/program.h"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

#include "base/error.h"
#include "base/io/files.h"
#include "base/log.h"
#include "base/os/system.h"
#include "cli/compat/command_line.h"
#include "cli/parser.h"

namespace kiai::cli {
namespace {

void parse_and_run(std::vector<std::string> arguments, Invocation invocation) {
  ParsedLine line = parse_command_line(std::move(arguments));
  if (!line.declared) return fmt::print("{}", line.answer);
  invocation.given = std::move(line.given);
  line.declared->command->configure(line.declared->options, invocation.given);
  line.declared->command->run(invocation);
}

// KaTrain shows a line of stderr only if it has "error", and Ogatak only if it has "exception".
std::string_view failure_prefix(const CommandLine& line) {
  const bool is_under_client = line.dialect == engine::Dialect::kKataGo &&
                               !line.arguments.empty() && line.arguments.front() == "analysis";
  return is_under_client ? "kiai: error (fatal exception)" : "kiai";
}

}  // namespace

int run_program(int argc, Invocation invocation) {
  const std::vector<std::string> words = start_program(argc, invocation.argv);
  CommandLine line;
  try {
    if (!words.empty()) line = translate_command_line(words[0], {words.begin() + 1, words.end()});
    for (const std::string& flag : line.unused_flags) log_line("Warning: unused flag " + flag);
    fmt::print("{}", line.answer);
    if (line.answer.empty()) parse_and_run(line.arguments, std::move(invocation));
    if (std::fflush(stdout) != 0) throw Error("cannot write the result: " + last_system_error());
    // A command that flushes as it goes may have met the error earlier.
    if (std::ferror(stdout) != 0) throw Error("cannot write the result: stdout is full or closed");
    return 0;
  } catch (const std::exception& error) {
    end_progress();
    log_line(fmt::format("{}: {}", failure_prefix(line), error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace kiai::cli
