// What a command of the `kiai` program is. Each one has a small file beside this.
#pragma once

#include <memory>
#include <string>

#include "base/options/options.h"
#include "hosting/protocol/bus.h"

namespace kiai::train {
class LearnerFactory;
}

namespace kiai::cli {

struct Invocation {
  Settings given;  // The options that the user named, except lists.
  char** argv = nullptr;
  train::LearnerFactory* learners = nullptr;    // Null in `kiai`, which has no LibTorch.
  hosting::BusConnector connect_bus = nullptr;  // Likewise, and without libnats.
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;
  // Results go to stdout and all else to stderr. Fails by throwing.
  virtual void run(const Invocation& invocation) = 0;
};

std::unique_ptr<Command> make_train_command();
std::unique_ptr<Command> make_status_command();
std::unique_ptr<Command> make_ui_command();
std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_invite_command();
std::unique_ptr<Command> make_contribute_command();
std::unique_ptr<Command> make_purge_command();
std::unique_ptr<Command> make_rollback_command();
std::unique_ptr<Command> make_archive_command();
std::unique_ptr<Command> make_gtp_command();
std::unique_ptr<Command> make_analysis_command();
std::unique_ptr<Command> make_review_command();
std::unique_ptr<Command> make_benchmark_command();
std::unique_ptr<Command> make_book_command();
std::unique_ptr<Command> make_genconfig_command();
std::unique_ptr<Command> make_match_command();
std::unique_ptr<Command> make_experiment_command();
std::unique_ptr<Command> make_time_fit_command();
std::unique_ptr<Command> make_bench_net_command();
std::unique_ptr<Command> make_bench_sweep_command();
std::unique_ptr<Command> make_bench_search_command();
std::unique_ptr<Command> make_bench_selfplay_command();
std::unique_ptr<Command> make_bench_train_command();
std::unique_ptr<Command> make_bench_replay_command();
std::unique_ptr<Command> make_bench_serve_command();
std::unique_ptr<Command> make_net_info_command();
std::unique_ptr<Command> make_net_convert_command();
std::unique_ptr<Command> make_data_import_command();
std::unique_ptr<Command> make_data_export_command();
std::unique_ptr<Command> make_data_play_command();
std::unique_ptr<Command> make_tune_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_reference_command();

}  // namespace kiai::cli
