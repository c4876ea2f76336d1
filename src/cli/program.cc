#include "cli/program.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/io/files.h"
#include "base/log.h"
#include "base/os/system.h"
#include "cli/catalog.h"
#include "cli/compat/command_line.h"

namespace kiai::cli {
namespace {

struct BoundCommand {
  std::unique_ptr<Command> command;
  Options options;
  CLI::App* parser = nullptr;
};

void bind_option(CLI::App& parser, const Options& options, const Option& option, Settings& given) {
  const auto set = [&options, &option, &given](const std::string& value) {
    options.set(option.name, value);
    if (option.kind != Option::Kind::kList) given[option.name] = value;
  };
  const std::string flag = "--" + option.name;
  if (option.kind == Option::Kind::kArgument) {
    const bool is_optional = option.name.starts_with('[');  // As in "[DIR]".
    parser.add_option(is_optional ? option.name.substr(1, option.name.size() - 2) : option.name)
        ->description(option.help)
        ->expected(1, option.name.ends_with("...") ? -1 : 1)
        ->allow_extra_args(option.name.ends_with("..."))
        ->each(set)
        ->required(!is_optional);
  } else if (option.kind == Option::Kind::kFlag) {
    const auto set_flag = [set](std::int64_t count) { set(count > 0 ? "true" : "false"); };
    parser.add_flag_function(flag, set_flag, option.help);
  } else {
    const std::string fallback = option.show();
    const std::string help = fmt::format("{} ({}{}{})", option.help, option.accepts,
                                         fallback.empty() ? "" : "; default ", fallback);
    parser.add_option(flag)
        ->description(help)
        ->type_name(option.kind == Option::Kind::kNumber ? "N" : "VALUE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each(set);
  }
}

CLI::App& parser_of_group(CLI::App& app, std::string_view group) {
  if (group.empty()) return app;
  const auto found =
      app.get_subcommands([&](CLI::App* parser) { return parser->get_name() == group; });
  if (!found.empty()) return *found.front();
  return *app.add_subcommand(std::string(group), std::string(group_summary(group)))
              ->require_subcommand(1);
}

void parse_and_run(std::vector<std::string> arguments, Invocation invocation) {
  CLI::App app("kiai learns Go from nothing by self-play, and plays it.", "kiai");
  app.allow_windows_style_options(false);  // A path may start with a slash there too.
  app.set_version_flag("--version", "kiai " KIAI_VERSION);
  app.require_subcommand(0, 1);
  std::deque<BoundCommand> commands;
  for (const CommandEntry& entry : command_catalog()) {
    BoundCommand& bound = commands.emplace_back();
    bound.command = entry.make();
    bound.command->declare(bound.options);
    bound.parser = parser_of_group(app, entry.group)
                       .add_subcommand(std::string(entry.name), std::string(entry.summary));
    for (const Option& option : bound.options.all()) {
      bind_option(*bound.parser, bound.options, option, invocation.given);
    }
  }

  try {
    std::ranges::reverse(arguments);  // As CLI11 takes them.
    app.parse(std::move(arguments));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; add --help to see the options", error.what()));
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command\n\n" + app.help());

  for (const BoundCommand& bound : commands) {
    if (bound.parser->parsed()) bound.command->run(invocation);
  }
}

// KaTrain shows a line of stderr only if it has "error", and Ogatak only if it has "exception".
std::string_view failure_prefix(const CommandLine& line) {
  const bool is_under_client = line.dialect == engine::Dialect::kKataGo &&
                               !line.arguments.empty() && line.arguments.front() == "analysis";
  return is_under_client ? "kiai: error (fatal exception)" : "kiai";
}

}  // namespace

int run_program(int argc, char** argv, train::LearnerFactory* learners,
                hosting::BusConnector connect_bus) {
  const std::vector<std::string> words = start_program(argc, argv);
  CommandLine line;
  try {
    if (!words.empty()) line = translate_command_line(words[0], {words.begin() + 1, words.end()});
    for (const std::string& flag : line.unused_flags) log_line("Warning: unused flag " + flag);
    fmt::print("{}", line.answer);
    if (line.answer.empty())
      parse_and_run(line.arguments,
                    {.argv = argv, .learners = learners, .connect_bus = connect_bus});
    if (std::fflush(stdout) != 0) throw Error("cannot write the result: " + last_system_error());
    // A command that flushes as it goes has left nothing for that to fail on.
    if (std::ferror(stdout) != 0) throw Error("cannot write the result: stdout is full or closed");
    return 0;
  } catch (const std::exception& error) {
    end_progress();
    log_line(fmt::format("{}: {}", failure_prefix(line), error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace kiai::cli
