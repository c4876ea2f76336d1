#include "cli/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"

// The engine-only build does not compile these commands, but can say that it lacks them.
#ifdef KIAI_ENGINE_ONLY
#define KIAI_FULL_BUILD(make) nullptr
#else
#define KIAI_FULL_BUILD(make) make
#endif

namespace kiai::cli {
namespace {

constexpr auto kPlayerCommands = std::to_array<CommandEntry>({
    {"ui", KIAI_FULL_BUILD(make_ui_command), "Open the web app, to play, study or watch a run",
     "game.sgf", "port public browser net human-net more-net backend threads"},
    {"gtp", make_gtp_command, "Play in a Go client, as KataGo and Leela Zero do",
     "--level 5 --rules japanese",
     "net human-net backend threads config override-config level visits seconds size rules komi "
     "ponder resign"},
    {"review", make_review_command, "Find the mistakes in games, and write a report of each",
     "game.sgf --visits 200", "out top json encoding net backend visits rules komi"},
    {"life", make_life_command, "Solve the life and death of a group", "problem.sgf --group B2"},
    {"net list", make_net_list_command, "Show the nets on this machine, and KataGo's best",
     "--local", "local json server backend"},
    {"net get", KIAI_FULL_BUILD(make_net_get_command), "Download one of KataGo's nets",
     "b18c384nbt --default", "default server backend"},
    {"net default", make_net_default_command, "Show or choose the net of review, ui and gtp",
     "b18c384nbt"},
    {"analysis", make_analysis_command, "Answer KataGo's JSON analysis protocol",
     "--net kata1.bin.gz --visits 500",
     "net human-net backend threads config override-config visits seconds perspective"},
    {"genconfig", make_genconfig_command, "Write a config file in KataGo's format",
     "--output my.cfg"},
    {"benchmark", make_benchmark_command, "Time the engine's search, as KataGo's benchmark does",
     "--threads 1,2,4", "threads visits positions size sgf net backend config"},
});

constexpr auto kResearcherCommands = std::to_array<CommandEntry>({
    {"train", KIAI_FULL_BUILD(make_train_command), "Start or resume a run that learns by self-play",
     "runs/first --size 9 --minutes 5",
     "config set ui size rules minutes preset from teacher backend threads blocks channels "
     "simulations "
     "batch learning-rate"},
    {"status", KIAI_FULL_BUILD(make_status_command), "Show a run's games, steps and ratings",
     "runs/first"},
    {"match", make_match_command, "Play two nets or GTP engines against each other",
     "builtin 'gtp:gnugo --mode gtp' --games 20",
     "games sprt size rules komi visits visits-b openings time results sgf json backend"},
    {"experiment", KIAI_FULL_BUILD(make_experiment_command),
     "Train variants of a recipe at equal cost, and rate them", "plan.toml --jobs 2"},
    {"book", make_book_command, "Write a folder of openings that a net finds even",
     "openings --size 9 --openings 100", "net size rules komi openings moves margin"},
    {"net info", make_net_info_command, "Describe a net of any format", "builtin:9x9"},
    {"net convert", make_net_convert_command, "Write a net in kiai's, Leela Zero's or ONNX format",
     "builtin:9x9 net.onnx --size 9"},
    {"data import", KIAI_FULL_BUILD(make_data_import_command),
     "Store SGF games or Leela Zero's data to train on", "games/ data/"},
    {"data export", KIAI_FULL_BUILD(make_data_export_command),
     "Write stored games as SGF or as Leela Zero's data", "runs/first games/"},
    {"data play", KIAI_FULL_BUILD(make_data_play_command),
     "Store the self-play games of any net, to train on", "builtin data/ --games 100",
     "games size simulations seed rules komi threads backend"},
    {"time fit", make_time_fit_command, "Fit a predictor of thinking time to logs of searches",
     "visits.log"},
});

constexpr auto kHostCommands = std::to_array<CommandEntry>({
    {"contribute", KIAI_FULL_BUILD(make_contribute_command), "Play games for a hosted run",
     "invite.txt --share 0.5", "name minutes share threads backend gpus dir"},
    {"serve", KIAI_FULL_BUILD(make_serve_command), "Host a run, whose games volunteers play",
     "runs/public --size 9 --port 8362",
     "open contact listen port url self-signed tls-cert tls-key config size minutes disk-mb blocks "
     "channels"},
    {"invite", KIAI_FULL_BUILD(make_invite_command),
     "Print an invite to a hosted run, or revoke one", "runs/public alice"},
    {"purge", KIAI_FULL_BUILD(make_purge_command),
     "Remove from a hosted run all that a worker or a build sent", "runs/public --worker alice"},
    {"rollback", KIAI_FULL_BUILD(make_rollback_command),
     "Take a hosted run back to earlier weights", "runs/public 120"},
    {"backup", KIAI_FULL_BUILD(make_backup_command), "Copy a run, even while it is in progress",
     "runs/public backups/monday"},
    {"archive", KIAI_FULL_BUILD(make_archive_command),
     "Write a run's nets and games as a static web site", "runs/public site"},
});

constexpr auto kOtherCommands = std::to_array<CommandEntry>({
    {"doctor", make_doctor_command, "Show which devices work, and why the others do not"},
    {"tune", make_tune_command, "Find and keep the fastest OpenCL kernels for a GPU",
     "--net kata1.bin.gz"},
    {"bench net", make_bench_net_command, "Time a net, and measure the back end's error",
     "--net random:6x64 --size 19", "net size seconds json backend threads precision batch"},
    {"bench sweep", make_bench_sweep_command, "Time a net at each batch size",
     "--largest-batch 256", "net size seconds json backend threads precision largest-batch"},
    {"bench search", make_bench_search_command, "Time one search", "--size 19 --visits 800",
     "net size seconds json backend threads precision visits batch"},
    {"bench selfplay", KIAI_FULL_BUILD(make_bench_selfplay_command),
     "Time self-play, from the first move to the disk", "--size 9 --seconds 20",
     "net size seconds json backend threads precision simulations"},
    {"bench train", KIAI_FULL_BUILD(make_bench_train_command), "Time training steps",
     "--net random:6x64 --batch 256"},
    {"bench replay", KIAI_FULL_BUILD(make_bench_replay_command),
     "Time training steps as the replay memory grows", "--rows 1000000"},
    {"bench serve", KIAI_FULL_BUILD(make_bench_serve_command),
     "Time a host under the uploads of many simulated workers", "--workers 100"},
    {"reference", make_reference_command,
     "Print all commands and options, or a shell's completions", "--format bash"},
});

constexpr auto kCommandGroups = std::to_array<CommandGroup>({
    {"For players", kPlayerCommands},
    {"For researchers", kResearcherCommands},
    {"For hosts and volunteers", kHostCommands},
    {"Devices, speed and reference", kOtherCommands},
});

}  // namespace

std::string_view CommandEntry::family() const {
  const std::size_t space = name.find(' ');
  return space == std::string_view::npos ? "" : name.substr(0, space);
}

std::span<const CommandGroup> command_groups() { return kCommandGroups; }

std::vector<const CommandEntry*> all_commands() {
  std::vector<const CommandEntry*> entries;
  for (const CommandGroup& group : kCommandGroups) {
    for (const CommandEntry& entry : group.commands) entries.push_back(&entry);
  }
  return entries;
}

const CommandEntry* find_command(std::string_view name) {
  const std::vector<const CommandEntry*> entries = all_commands();
  const auto found = std::ranges::find(entries, name, &CommandEntry::name);
  return found == entries.end() ? nullptr : *found;
}

DeclaredCommand::DeclaredCommand(const CommandEntry& source) : entry(source) {
  if (entry.make == nullptr) {
    throw Error(fmt::format(
        "this kiai only plays and analyses; for `kiai {}`, build without KIAI_ENGINE_ONLY",
        entry.name));
  }
  command = entry.make();
  options.begin_group("Options");
  command->declare(options);
}

std::string DeclaredCommand::usage() const {
  std::string text = fmt::format("kiai {}", entry.name);
  for (const Option* argument : arguments()) text += " " + argument->name;
  return text;
}

std::string DeclaredCommand::example() const {
  return fmt::format("kiai {}{}{}", entry.name, entry.example.empty() ? "" : " ", entry.example);
}

std::vector<const Option*> DeclaredCommand::arguments() const {
  std::vector<const Option*> found;
  for (const Option& option : options.all()) {
    if (option.kind == Option::Kind::kArgument) found.push_back(&option);
  }
  return found;
}

std::vector<OptionGroup> DeclaredCommand::groups() const {
  std::vector<OptionGroup> found;
  for (const Option& option : options.all()) {
    if (option.kind == Option::Kind::kArgument) continue;
    auto group = std::ranges::find(found, option.group, &OptionGroup::heading);
    if (group == found.end()) group = found.insert(group, {option.group});
    group->options.push_back(&option);
  }
  return found;
}

std::vector<std::string> DeclaredCommand::flags() const {
  std::vector<std::string> found;
  for (const Option& option : options.all()) {
    if (option.kind != Option::Kind::kArgument) found.push_back(option.name);
    if (option.kind == Option::Kind::kFlag) found.push_back("no-" + option.name);
  }
  found.insert(found.end(), {"help", "help-all"});
  return found;
}

}  // namespace kiai::cli
