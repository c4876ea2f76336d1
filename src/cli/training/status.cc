#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "cli/command.h"
#include "data/run/run_history.h"
#include "hosting/host_status.h"
#include "rating/ladder.h"

namespace kiai::cli {
namespace {

using Json = nlohmann::ordered_json;

// What the run has made and no longer holds, because of `disk-mb` or because it was moved away.
data::RunTotals deleted_from(const data::RunIndex& index) {
  data::RunTotals deleted = index.totals();
  const std::int64_t games = deleted.games;
  for (const data::ChunkEntry& chunk : index.chunks()) {
    // A live run may have added to its files since the totals were read.
    if (chunk.first_game < games) deleted.games -= chunk.games;
  }
  deleted.nets -= std::ranges::count_if(
      index.nets(), [&](const data::NetEntry& net) { return net.number < deleted.nets; });
  return deleted;
}

Json references_of(const data::RunIndex& index) {
  Json listed = Json::array();
  for (const data::ReferenceEntry& reference : index.references()) {
    const auto if_rated = [&](double value) { return reference.rating ? Json(value) : Json(); };
    const data::Rating rating = reference.rating.value_or(data::Rating());
    listed.push_back({{"number", reference.number},
                      {"name", reference.name},
                      {"sha256", reference.sha256},
                      {"elo", if_rated(rating.elo)},
                      {"elo_error", if_rated(rating.error)},
                      {"lead", if_rated(reference.lead.elo)},
                      {"lead_error", if_rated(reference.lead.error)}});
  }
  return listed;
}

Json matches_of(const data::RunIndex& index) {
  Json listed = Json::array();
  for (const data::RatingMatch& match : index.matches()) {
    listed.push_back({{"net", match.net},
                      {"opponent", match.opponent},
                      {"visits", match.visits > 0 ? Json(match.visits) : Json()},
                      {"wins", match.wins},
                      {"losses", match.losses},
                      {"draws", match.draws}});
  }
  return listed;
}

class StatusCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.add_argument("DIR", directory_, "The run's directory; the run may be in progress");
    options.add_flag("json", json_, "Print JSON, with every stored net and rating match");
  }

  void run(const Invocation& /*invocation*/) override {
    const data::RunIndex index(directory_, /*create=*/false);
    host_ = hosting::read_host_status(directory_, index);
    json_ ? print_json(index) : print_text(index);
  }

 private:
  std::string path_of(const data::NetEntry& net) const {
    return (directory_ / net.file()).string();
  }

  data::NamedLosses newest_losses() const {
    const data::History history = data::read_history(Path(directory_) / data::kHistoryName);
    const auto newest = std::find_if(history.points.rbegin(), history.points.rend(),
                                     [](const auto& point) { return !point.losses.empty(); });
    return newest == history.points.rend() ? data::NamedLosses() : newest->losses;
  }

  void print_json(const data::RunIndex& index) const {
    Json stored = Json::array();
    for (const data::NetEntry& net : index.nets()) {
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
    const data::RunTotals totals = index.totals();
    const data::RunTotals deleted = deleted_from(index);
    Json losses = Json::object();
    for (const auto& [name, value] : newest_losses()) losses[name] = value;
    const Json status{{"games", totals.games},
                      {"rows", totals.rows},
                      {"steps", totals.steps},
                      {"nets", totals.nets},
                      {"deleted_games", deleted.games},
                      {"deleted_nets", deleted.nets},
                      {"stored_bytes", index.stored_bytes()},
                      {"losses", losses},
                      {"stored_nets", stored},
                      {"references", references_of(index)},
                      {"matches", matches_of(index)},
                      {"host", host_ ? Json::parse(hosting::to_message(*host_)) : Json()}};
    fmt::print("{}\n", status.dump(2, ' ', false, Json::error_handler_t::replace));
  }

  void print_text(const data::RunIndex& index) const {
    const data::RunTotals totals = index.totals();
    fmt::print("{} games, {} rows, {} steps, {} nets; {:.1f} MB of games and nets on disk\n",
               totals.games, totals.rows, totals.steps, totals.nets,
               static_cast<double>(index.stored_bytes()) / 1e6);
    if (const data::RunTotals deleted = deleted_from(index); deleted.games + deleted.nets > 0) {
      fmt::print("Of those, {} games and {} nets have been deleted or moved away.\n", deleted.games,
                 deleted.nets);
    }
    if (const data::NamedLosses losses = newest_losses(); !losses.empty()) {
      fmt::print("Losses: {}\n", terminal_text(data::format_losses(losses)));
    }
    fmt::print("\n{:>8} {:>8} {:>8} {:>12}  {}\n", "Time", "Games", "Steps", "Elo (95%)", "Net");
    for (const data::NetEntry& net : index.rated_nets()) {
      fmt::print("{:>8} {:>8} {:>8} {:>6.0f} ± {:>3.0f}  {}\n", format_duration(net.seconds),
                 net.games, net.steps, net.rating->elo, match::kNormalQuantile * net.rating->error,
                 terminal_text(path_of(net)));
    }
    for (const data::ReferenceEntry& reference : index.references()) {
      if (!reference.rating) continue;
      fmt::print("{:>33.0f} ± {:>3.0f}  {}\n", reference.rating->elo,
                 match::kNormalQuantile * reference.rating->error, reference.name);
    }
    for (const std::string& sentence : rating::RatingLadder(index).comparisons())
      fmt::print("{}\n", sentence);
    if (host_) print_workers(*host_);
  }

  void print_workers(const hosting::HostStatus& host) const {
    if (hosting::is_hosted_now(directory_)) {
      fmt::print("\n{} of {} workers are active.\n", host.active_workers, host.workers);
    } else {
      fmt::print("\nThe run is not being hosted.\n");
    }
    for (const auto& [worker, games] :
         hosting::purged_games(hosting::Ledger(directory_, /*create=*/false)))
      fmt::print("{} of the run's games came from {} and were purged.\n", games, worker);
    for (const std::string& notice : host.notices) fmt::print("{}\n", terminal_text(notice));
    fmt::print("\n{:>12}  {:<12} {}\n", "Games", "Standing", "Worker");
    for (const hosting::Contributor& worker : host.contributors)
      fmt::print("{:>12}  {:<12} {}\n", worker.games, worker.standing, worker.name);
  }

  std::optional<hosting::HostStatus> host_;
  std::string directory_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status_command() { return std::make_unique<StatusCommand>(); }

}  // namespace kiai::cli
