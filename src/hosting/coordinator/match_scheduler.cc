#include "hosting/coordinator/match_scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/numeric.h"
#include "hosting/protocol/job_settings.h"
#include "rating/reference_nets.h"

namespace kiai::hosting {
namespace {

constexpr int kGatePanels = 3;
constexpr const char* kPooledNote = "matches_are_pooled";

// Empty if the index does not list it.
std::string listed_hash(const data::RunIndex& index, std::int64_t number) {
  for (const data::ReferenceEntry& reference : index.references()) {
    if (reference.number == number) return reference.sha256;
  }
  return index.net(number).value_or(data::NetEntry()).sha256;
}

bool is_listed(const data::RunIndex& index, const rating::LadderMatch::Side& side) {
  return listed_hash(index, side.number) == side.sha256;
}

bool can_be_fetched(const data::RunIndex& index, const Champion& champion) {
  const std::optional<data::NetEntry> net = index.net(champion.number);
  return net && net->sha256 == champion.sha256 && index.has_file(*net);
}

}  // namespace

Champion MatchScheduler::champion() const {
  Champion champion;
  ledger_.run(
      "SELECT number, sha256 FROM champions WHERE ended IS NULL ORDER BY number DESC LIMIT 1", {},
      [&](const data::Database::Row& row) { champion = {row.integer(0), row.text(1)}; });
  return champion;
}

std::optional<double> MatchScheduler::seconds_out_of_play(const std::string& sha256) const {
  std::optional<double> seconds;
  ledger_.run("SELECT ifnull(? - ended, 0) FROM champions WHERE sha256 = ? ORDER BY 1 DESC",
              {wall_seconds(), sha256},
              [&](const data::Database::Row& row) { seconds = row.real(0); });
  return seconds;
}

void MatchScheduler::set_champion(const data::NetEntry& net) const {
  const Champion current = champion();
  if (net.number == current.number && net.sha256 == current.sha256) return;
  ledger_.run("UPDATE champions SET ended = ? WHERE number = ?", {wall_seconds(), current.number});
  // A copy of a live run may use a number again. Workers may still send games of the net that had
  // it, so that row stays, under a negative number.
  ledger_.run(
      "UPDATE champions SET number = (SELECT min(min(number), 0) - 1 FROM champions) "
      "WHERE number = ? AND sha256 != ?",
      {net.number, net.sha256});
  ledger_.run("REPLACE INTO champions VALUES (?, ?, NULL)", {net.number, net.sha256});
}

std::vector<MatchScheduler::Match> MatchScheduler::select(const char* clause) const {
  std::vector<Match> matches;
  const std::string sql = fmt::format(
      "SELECT id, net, net_sha256, opponent, opponent_sha256, panels, panel_games, "
      "opened, state FROM matches {}",
      clause);
  ledger_.run(sql.c_str(), {}, [&](const data::Database::Row& row) {
    matches.push_back({row.integer(0),
                       {row.integer(1), row.text(2)},
                       {row.integer(3), row.text(4)},
                       static_cast<int>(row.integer(5)),
                       static_cast<int>(row.integer(6)),
                       row.real(7),
                       row.text(8)});
  });
  return matches;
}

std::optional<MatchScheduler::Match> MatchScheduler::open_match() const {
  const std::vector<Match> last = select("ORDER BY id DESC LIMIT 1");
  return !last.empty() && last[0].state == "open" ? std::optional(last[0]) : std::nullopt;
}

bool MatchScheduler::is_gating() const {
  const std::optional<Match> match = open_match();
  return match && match->panels > 1;
}

match::GameTally MatchScheduler::tally(std::int64_t match, int panel) const {
  match::GameTally sum;
  ledger_.run(
      "SELECT total(wins), total(losses), total(draws) FROM jobs WHERE match = ?1 "
      "AND state = 'done' AND (?2 < 0 OR panel = ?2)",
      {match, panel}, [&](const data::Database::Row& row) {
        sum = {static_cast<int>(row.integer(0)), static_cast<int>(row.integer(1)),
               static_cast<int>(row.integer(2))};
      });
  return sum;
}

std::optional<bool> MatchScheduler::verdict(const Match& match, int panel,
                                            rating::GateParams gate) const {
  const match::GameTally played = tally(match.id, panel);
  // A job that came back late, after another took its place, gives a panel more games than planned.
  gate.games = std::max(match.panel_games, played.games());
  if (match.panels > 1) return gate.verdict(played);
  return played.games() == gate.games ? std::optional(true) : std::nullopt;
}

// A job that ran late may still come back, so it keeps its games.
int MatchScheduler::games_left_for_strangers(const Match& match) const {
  if (match.panels > 1) return 0;
  return match.panel_games / 2 -
         static_cast<int>(ledger_.integer("SELECT total(games) FROM jobs JOIN strangers ON name = "
                                          "worker WHERE match = ? AND state != 'void'",
                                          {match.id}));
}

Job MatchScheduler::issue(const Identity& worker, int most_games, const Plan& plan,
                          const Lease& lease) const {
  const std::optional<Match> match = open_match();
  if (!match) return {};
  if (worker.is_stranger) most_games = std::min(most_games, games_left_for_strangers(*match));
  const std::int64_t own_panel =
      ledger_.integer("SELECT panel + 1 FROM jobs WHERE match = ? AND worker = ?",
                      {match->id, worker.name}) -
      1;

  int neediest = 0;
  std::int64_t need = 0;
  for (int panel = 0; panel < match->panels; ++panel) {
    if (own_panel >= 0 && panel != own_panel) continue;
    const std::int64_t unassigned =
        match->panel_games - ledger_.integer(
                                 "SELECT total(games) FROM jobs WHERE match = ? AND panel = ? "
                                 "AND (state = 'done' OR (state = 'out' AND issued > ?))",
                                 {match->id, panel, wall_seconds() - lease.rating_job_seconds()});
    if (unassigned <= need || verdict(*match, panel, plan.gate)) continue;
    neediest = panel;
    need = unassigned;
  }
  // In pairs, so that each net has Black as often.
  const int games =
      static_cast<int>(std::min<std::int64_t>({need, most_games, Call::kMostRatingGames})) / 2 * 2;
  return games > 0
             ? JobStore(ledger_).issue_rating(worker.name, plan.terms, match->id, neediest, games)
             : Job();
}

bool MatchScheduler::is_out(std::int64_t job) const {
  return ledger_.text("SELECT state FROM jobs WHERE id = ?", {job}) == "out";
}

bool MatchScheduler::record(std::int64_t job, const std::string& build,
                            const match::GameTally& tally) const {
  return ledger_.integer(
             "UPDATE jobs SET state = 'done', build = ?, wins = ?, losses = ?, draws = ? "
             "WHERE id = ? AND state = 'out' RETURNING 1",
             {build, tally.wins, tally.losses, tally.draws, job}) != 0;
}

std::string MatchScheduler::conclusion(const Match& match, const data::RunIndex& index,
                                       const Plan& plan, const HostSettings& settings) const {
  int passes = 0;
  int failures = 0;
  for (int panel = 0; panel < match.panels; ++panel) {
    if (const std::optional<bool> passed = verdict(match, panel, plan.gate))
      ++(*passed ? passes : failures);
  }
  const double patience =
      std::max(60 * settings.stale_minutes, 3 * settings.lease.rating_job_seconds());
  // After a rollback or the last net, there is nothing left for a gate to decide.
  const bool is_overtaken =
      match.panels > 1 &&
      (plan.is_over || match.net.number < index.mark(data::RunIndex::Mark::kUngatedNet));
  if (is_overtaken || !is_listed(index, match.net) || !is_listed(index, match.opponent))
    return "abandoned";
  if (2 * passes > match.panels) return match.panels > 1 ? "promoted" : "rated";
  if (2 * failures > match.panels) return "rejected";
  // Slow workers may take any time, as long as jobs keep being finished.
  const auto last_done = static_cast<double>(ledger_.integer(
      "SELECT max(issued) FROM jobs WHERE match = ? AND state = 'done'", {match.id}));
  return wall_seconds() - std::max(match.opened, last_done) > patience ? "abandoned" : "";
}

data::RatingMatch MatchScheduler::result_of(const Match& match, int visits) const {
  const match::GameTally played = tally(match.id);
  return {match.net.number, match.opponent.number, visits,  played.wins,
          played.losses,    played.draws,          match.id};
}

void MatchScheduler::rate_all(const data::RunIndex& index) const {
  const int visits = ledger_.plan().value_or(Plan()).terms.rating_visits;
  const bool is_first_time = ledger_.note(kPooledNote).empty();
  std::vector<data::RatingMatch> results;
  for (const Match& match : select("WHERE state NOT IN ('open', 'abandoned') ORDER BY id")) {
    if (!is_listed(index, match.net) || !is_listed(index, match.opponent)) continue;
    if (is_first_time) index.forget_implied_match(match.net.number);
    results.push_back(result_of(match, visits));
  }
  rating::RatingLadder(index).record(results);
  ledger_.set_note(kPooledNote, "yes");
}

void MatchScheduler::pool_earlier_matches(const data::RunIndex& index) const {
  if (ledger_.note(kPooledNote).empty()) rate_all(index);
}

std::optional<rating::LadderMatch> MatchScheduler::due_match(const data::RunIndex& index,
                                                             const Plan& plan) const {
  const selfplay::SelfPlayParams params = params_of(plan.terms);
  return rating::RatingLadder(index).next({.games = plan.rating_games,
                                           .visits = plan.terms.rating_visits,
                                           .simulations = plan.simulations,
                                           .gate = plan.gate,
                                           .goal_seconds = plan.goal_seconds,
                                           .is_over = plan.is_over},
                                          rating::reference_nets_for(params.size, params.rules),
                                          champion().number);
}

bool MatchScheduler::is_idle(const data::RunIndex& index, const Plan& plan) const {
  return !open_match() && !due_match(index, plan);
}

void MatchScheduler::open(const rating::LadderMatch& match) const {
  const int panels = match.is_gate ? kGatePanels : 1;
  ledger_.run(
      "INSERT INTO matches (net, opponent, net_sha256, opponent_sha256, panels, "
      "panel_games, opened) VALUES (?, ?, ?, ?, ?, ?, ?)",
      {match.net.number, match.opponent.number, match.net.sha256, match.opponent.sha256, panels,
       2 * ceil_div(match.games, 2 * panels), wall_seconds()});
}

void MatchScheduler::advance(const data::RunIndex& index, const Plan& plan,
                             const HostSettings& settings) const {
  const std::optional<data::NetEntry> newest = index.newest_net();
  if (!newest) return;
  if (plan.gate.rule == rating::GateParams::Rule::kNone ||
      (!can_be_fetched(index, champion()) && index.has_file(*newest)))
    set_champion(*newest);
  if (const std::optional<data::NetEntry> restored =
          index.net(index.mark(data::RunIndex::Mark::kUngatedNet));
      restored && restored->number > champion().number)
    set_champion(*restored);
  pool_earlier_matches(index);

  const std::optional<Match> match = open_match();
  if (!match) {
    if (const std::optional<rating::LadderMatch> due = due_match(index, plan)) open(*due);
    return;
  }
  const std::string state = conclusion(*match, index, plan, settings);
  if (state.empty()) return;
  if (state != "abandoned")
    rating::RatingLadder(index).record(std::array{result_of(*match, plan.terms.rating_visits)});
  if (const std::optional<data::NetEntry> winner = index.net(match->net.number);
      winner && state == "promoted" && winner->number > champion().number)
    set_champion(*winner);
  ledger_.run("UPDATE matches SET state = ? WHERE id = ?", {state, match->id});
}

std::vector<MatchStatus> MatchScheduler::newest(int count) const {
  std::vector<MatchStatus> listed;
  for (const Match& match : select(fmt::format("ORDER BY id DESC LIMIT {}", count).c_str())) {
    listed.push_back({match.net.number, match.opponent.number, tally(match.id), match.state});
  }
  return listed;
}

}  // namespace kiai::hosting
