// What a command of the `kiai` program is. To add one, write its file, declare its factory below,
// and give it an entry in catalog.cc.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/options/options.h"

namespace kiai::hosting {
class Bus;
struct BusConfig;
using BusConnector = std::unique_ptr<Bus> (*)(const BusConfig& config,
                                              const std::function<void()>& between_tries);
}  // namespace kiai::hosting

namespace kiai::train {
class LearnerFactory;
}

namespace kiai::cli {

// The options that a command line names, before their values are parsed.
struct GivenOptions {
  std::map<std::string, std::vector<std::string>> values;

  bool contains(const std::string& name) const { return values.contains(name); }
  // Sets those that `options` declares, in the order of their declaration.
  void apply_to(const Options& options) const;
};

struct Invocation {
  GivenOptions given;
  char** argv = nullptr;
  // Only kiai-train has these two, and the second only if it was built with libnats.
  train::LearnerFactory* learners = nullptr;
  hosting::BusConnector connect_bus = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;
  // Sets the `declared` options. A command overrides this to put other sources, such as a config
  // file, below the command line.
  virtual void configure(const Options& declared, const GivenOptions& given) {
    given.apply_to(declared);
  }
  // Results go to stdout and all else to stderr. Fails by throwing.
  virtual void run(const Invocation& invocation) = 0;
};

// Declares `encoding`, for commands that read game records.
void declare_encoding(Options& options, std::string& encoding);

// In commands/ and bench/, which every build has.
std::unique_ptr<Command> make_gtp_command();
std::unique_ptr<Command> make_analysis_command();
std::unique_ptr<Command> make_review_command();
std::unique_ptr<Command> make_life_command();
std::unique_ptr<Command> make_benchmark_command();
std::unique_ptr<Command> make_genconfig_command();
std::unique_ptr<Command> make_match_command();
std::unique_ptr<Command> make_book_command();
std::unique_ptr<Command> make_time_fit_command();
std::unique_ptr<Command> make_bench_net_command();
std::unique_ptr<Command> make_bench_sweep_command();
std::unique_ptr<Command> make_bench_search_command();
std::unique_ptr<Command> make_net_list_command();
std::unique_ptr<Command> make_net_default_command();
std::unique_ptr<Command> make_net_info_command();
std::unique_ptr<Command> make_net_convert_command();
std::unique_ptr<Command> make_tune_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_reference_command();

// In download/, training/ and hosting/, which the engine-only build leaves out.
std::unique_ptr<Command> make_net_get_command();
std::unique_ptr<Command> make_train_command();
std::unique_ptr<Command> make_status_command();
std::unique_ptr<Command> make_ui_command();
std::unique_ptr<Command> make_experiment_command();
std::unique_ptr<Command> make_data_import_command();
std::unique_ptr<Command> make_data_export_command();
std::unique_ptr<Command> make_data_play_command();
std::unique_ptr<Command> make_bench_selfplay_command();
std::unique_ptr<Command> make_bench_train_command();
std::unique_ptr<Command> make_bench_replay_command();
std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_invite_command();
std::unique_ptr<Command> make_contribute_command();
std::unique_ptr<Command> make_purge_command();
std::unique_ptr<Command> make_rollback_command();
std::unique_ptr<Command> make_backup_command();
std::unique_ptr<Command> make_archive_command();
std::unique_ptr<Command> make_bench_serve_command();

}  // namespace kiai::cli
