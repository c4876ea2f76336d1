#include "cli/catalog.h"

#include <array>

namespace kiai::cli {
namespace {

constexpr auto kCatalog = std::to_array<CommandEntry>({
    {"", "train", "Start or resume a self-play training run", make_train_command},
    {"", "status", "Show a run's games, steps and ratings", make_status_command},
    {"", "ui", "Open the web app: watch a run, play, and review games", make_ui_command},
    {"", "gtp", "Play as a GTP engine; KataGo's and Leela Zero's flags work too", make_gtp_command},
    {"", "analysis", "Answer KataGo's JSON analysis protocol", make_analysis_command},
    {"", "review", "Find the mistakes in games, and write an annotated SGF and a report of each",
     make_review_command},
    {"", "benchmark", "Time the engine's search, as KataGo's benchmark does",
     make_benchmark_command},
    {"", "genconfig", "Write a config file in KataGo's format", make_genconfig_command},
    {"", "match", "Play two nets or GTP engines against each other", make_match_command},
    {"", "book", "Write a folder of openings that a net finds even", make_book_command},
    {"", "experiment", "Train variants of a recipe at equal cost, and rate them in one pool",
     make_experiment_command},
    {"", "serve", "Host a training run for volunteers or a cluster; it takes the options of train",
     make_serve_command},
    {"", "invite", "Print an invite to a hosted run, or revoke one", make_invite_command},
    {"", "contribute", "Play games for a hosted run", make_contribute_command},
    {"", "purge", "Remove all that a worker or a build sent from a hosted run", make_purge_command},
    {"", "rollback", "Take a hosted run back to earlier weights", make_rollback_command},
    {"", "archive", "Write a run's nets and games as a static site", make_archive_command},
    {"time", "fit", "Fit a time predictor to visit logs, and print it", make_time_fit_command},
    {"bench", "net", "Time a net, and measure its error against the reference back end",
     make_bench_net_command},
    {"bench", "sweep", "Time a net at each batch size", make_bench_sweep_command},
    {"bench", "search", "Time one search", make_bench_search_command},
    {"bench", "selfplay", "Time self-play, from first move to disk", make_bench_selfplay_command},
    {"bench", "train", "Time training steps", make_bench_train_command},
    {"bench", "replay", "Time a step with 5 and 5,000 groups, and with a small and a large memory",
     make_bench_replay_command},
    {"bench", "serve", "Time a host under the uploads of many simulated workers",
     make_bench_serve_command},
    {"net", "info", "Describe a net of any format", make_net_info_command},
    {"net", "convert", "Write any net in the format of kiai, or as ONNX", make_net_convert_command},
    {"data", "import", "Turn SGF games and Leela Zero training data into chunks",
     make_data_import_command},
    {"data", "export", "Write chunks as SGF or as Leela Zero training data",
     make_data_export_command},
    {"data", "play", "Write the self-play games of any net as chunks", make_data_play_command},
    {"", "tune", "Find and keep the fastest OpenCL kernels for a GPU; kiai plays well without",
     make_tune_command},
    {"", "doctor", "Show which devices work, and why the others do not", make_doctor_command},
    {"", "reference", "Print every command and option", make_reference_command},
});

}  // namespace

std::span<const CommandEntry> command_catalog() { return kCatalog; }

std::string_view group_summary(std::string_view group) {
  if (group == "net") return "Describe and convert nets";
  if (group == "data") return "Import, export and make games to train on";
  return group == "time" ? "Fit the time predictor" : "Measure speed and accuracy";
}

}  // namespace kiai::cli
