#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cluster/host_status.h"

namespace kiai {
namespace {

using Json = nlohmann::ordered_json;

class StatusCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory; the run may be in progress");
    options.add_flag("json", json_, "Print JSON, with every stored net");
  }

  void run(const Invocation& /*invocation*/) override {
    const RunIndex index(directory_, /*create=*/false);
    if (std::filesystem::exists(Ledger::file_in(directory_)))
      host_ = host_status(Ledger(directory_, /*create=*/false), index);
    json_ ? print_json(index) : print_text(index);
  }

 private:
  std::string path_of(const NetEntry& net) const { return (directory_ / net.file()).string(); }

  void print_json(const RunIndex& index) const {
    Json stored = Json::array();
    for (const NetEntry& net : index.nets()) {
      stored.push_back({{"number", net.number},
                        {"path", path_of(net)},
                        {"sha256", net.sha256},
                        {"seconds", net.seconds},
                        {"games", net.games},
                        {"rows", net.rows},
                        {"steps", net.steps},
                        {"elo", net.rating ? Json(net.rating->elo) : Json()},
                        {"elo_error", net.rating ? Json(net.rating->error) : Json()}});
    }
    const RunTotals totals = index.totals();
    const Json status{{"games", totals.games},
                      {"rows", totals.rows},
                      {"steps", totals.steps},
                      {"nets", totals.nets},
                      {"stored_bytes", index.stored_bytes()},
                      {"stored_nets", stored},
                      {"host", host_ ? Json::parse(to_message(*host_)) : Json()}};
    fmt::print("{}\n", status.dump(2, ' ', false, Json::error_handler_t::replace));
  }

  void print_text(const RunIndex& index) const {
    const RunTotals totals = index.totals();
    fmt::print("{} games, {} rows, {} steps, {} nets; {:.1f} MB of games and nets on disk\n\n",
               totals.games, totals.rows, totals.steps, totals.nets,
               static_cast<double>(index.stored_bytes()) / 1e6);
    fmt::print("{:>8} {:>8} {:>8} {:>12}  {}\n", "Time", "Games", "Steps", "Elo (95%)", "Net");
    for (const NetEntry& net : index.nets()) {
      if (!net.rating) continue;
      fmt::print("{:>8} {:>8} {:>8} {:>6.0f} ± {:>3.0f}  {}\n", format_duration(net.seconds),
                 net.games, net.steps, net.rating->elo, 1.96 * net.rating->error, path_of(net));
    }
    if (host_) print_workers(*host_);
  }

  static void print_workers(const HostStatus& host) {
    fmt::print("\n{} of {} workers are active.\n", host.active_workers, host.workers);
    for (const std::string& notice : host.notices) fmt::print("{}\n", notice);
    fmt::print("\n{:>12}  {:<12} {}\n", "Games", "Standing", "Worker");
    for (const Contributor& worker : host.contributors)
      fmt::print("{:>12}  {:<12} {}\n", worker.games, worker.standing, worker.name);
  }

  std::optional<HostStatus> host_;
  std::string directory_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace kiai
