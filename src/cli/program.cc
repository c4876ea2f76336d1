#include "cli/program.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <deque>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "cli/catalog.h"

namespace kiai {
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
    parser.add_option(option.name)
        ->description(option.help)
        ->expected(1, option.name.ends_with("...") ? -1 : 1)
        ->allow_extra_args(option.name.ends_with("..."))
        ->each(set)
        ->required();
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
  return *app.add_subcommand(std::string(group), "Measure speed and accuracy")
              ->require_subcommand(1);
}

int parse_and_run(int argc, char** argv, LearnerFactory* learners) {
  CLI::App app("kiai learns Go from nothing by self-play, and plays it.", "kiai");
  app.set_version_flag("--version", "kiai " KIAI_VERSION);
  app.require_subcommand(0, 1);
  Invocation invocation{.argv = argv, .learners = learners};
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
  const CLI::App* reference = app.add_subcommand("reference", "Print every option, as Markdown");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; add --help to see the options", error.what()));
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command\n\n" + app.help());

  if (reference->parsed()) fmt::print("{}", reference_page());
  for (const BoundCommand& bound : commands) {
    if (bound.parser->parsed()) bound.command->run(invocation);
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write the result: " + last_system_error());
  return 0;
}

}  // namespace

int run_program(int argc, char** argv, LearnerFactory* learners) {
  // A closed pipe or a file-size limit should fail the write, which is reported, and not kill us.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    return parse_and_run(argc, argv, learners);
  } catch (const std::exception& error) {
    end_progress();
    log_line(fmt::format("kiai: {}", error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace kiai
