#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "base/os/system.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "data/import/exchange.h"
#include "data/import/leela_games.h"

namespace kiai::cli {
namespace {

void report_exchange(const data::ExchangeTotals& totals, const std::string& folder, bool as_json) {
  end_progress();
  if (as_json) {
    const nlohmann::ordered_json counts{{"games", totals.games},
                                        {"positions", totals.positions},
                                        {"skipped_games", totals.skipped_games},
                                        {"damaged_files", totals.damaged_files},
                                        {"repeated_games", totals.repeated_games}};
    fmt::print("{}\n", counts.dump());
  } else {
    fmt::print("Wrote {} games with {} positions to {}. Skipped games: {}. Damaged files: {}.\n",
               totals.games, totals.positions, terminal_text(folder), totals.skipped_games,
               totals.damaged_files);
    if (totals.repeated_games > 0) {
      fmt::print("Games left out because the folder has them already: {}.\n",
                 totals.repeated_games);
    }
  }
  if (interrupted()) throw Error("interrupted before the last file");
  if (totals.games + totals.repeated_games == 0)
    throw Error("there was no game that could be used");
}

class DataImportCommand final : public Command {
 public:
  void declare(Options& options) override {
    const auto add_path = [this](std::string_view text) {
      return !paths_.emplace_back(text).empty();
    };
    options.add({"PATHS...", Option::Kind::kArgument, "a file or a folder",
                 "The files and folders to read, and last the folder to store the games in",
                 add_path, [] { return std::string(); }});
    go::declare_rules(options, rules_);
    declare_encoding(options, encoding_);
    options.add_flag("json", json_, "Print the counts as JSON");
  }

  void run(const Invocation& invocation) override {
    if (paths_.size() < 2) {
      throw UsageError("name the folder to write to as well, as in: kiai data import games/ data/");
    }
    const Path folder = paths_.back();
    paths_.pop_back();
    catch_interrupts();
    report_exchange(
        data::import_games(paths_, folder, {rules_, invocation.given.contains("komi"), encoding_}),
        folder.string(), json_);
  }

 private:
  std::vector<Path> paths_;
  std::string encoding_;
  go::Rules rules_{.komi = data::kLeelaKomi};
  bool json_ = false;
};

class DataExportCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("SOURCE", source_,
                         "A run directory, a folder of stored games, or one such file");
    options.add_argument("DIR", folder_, "The folder to add the files to");
    options.add_choice("format", format_, {"sgf", "leela"},
                       "SGF games, or Leela Zero's training data");
    options.add_flag("json", json_, "Print the counts as JSON");
  }

  void run(const Invocation& /*invocation*/) override {
    catch_interrupts();
    report_exchange(data::export_games(source_, folder_, format_), folder_, json_);
  }

 private:
  std::string source_;
  std::string folder_;
  data::GameFormat format_ = data::GameFormat::kSgf;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_data_import_command() {
  return std::make_unique<DataImportCommand>();
}

std::unique_ptr<Command> make_data_export_command() {
  return std::make_unique<DataExportCommand>();
}

}  // namespace kiai::cli
