#include "rating/ladder_schedule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "base/numeric.h"

namespace kiai::rating {
namespace {

// Beyond this many Elo a match is a sweep, which measures nothing.
constexpr double kFarthestOpponent = 1000;
constexpr int kOpponentsOfANet = 4;
// Self-play gets at least this many visits for each visit that those matches take.
constexpr int kSelfPlayVisitsARatingVisit = 5;
constexpr int kSelfPlayVisitsWithLooseLinks = 3;  // The same for all matches of the run together.

// A reference costs more than the run's own nets, so it is played only after this much gain, or
// this many rated nets; and until the run is near it, only for a fraction of a match.
constexpr double kGainBetweenReferences = 400;
constexpr int kNetsBetweenReferences = 10;
constexpr int kProbesAMatch = 5;
// A young net that passes at once can win as White against a far better one, which at few visits
// passes too. So a net plays a reference only once its whole interval is this far above net 0.
constexpr double kLeadOfAGrownNet = 200;

// A gap that would take more matches than this is cheaper to measure through a net between. Without
// one, the two neighbours play up to the larger number.
constexpr int kMatchesWorthANetBetween = 6;
constexpr int kMostMatchesOfNeighbours = 32;

LadderMatch::Side side_of(const auto& entry) { return {entry.number, entry.sha256}; }

// In pairs, so that each net has Black as often.
int in_pairs(int games) { return round_up(std::max(games, 1), 2); }

// A run that trains only on imported games has no self-play whose time rating would take.
std::int64_t affordable_games(std::int64_t self_play_games, int visits_a_rating_visit,
                              const LadderPlan& plan) {
  if (self_play_games == 0) return std::numeric_limits<int>::max();
  return self_play_games * plan.simulations / visits_a_rating_visit / plan.visits;
}

bool is_rating_due(const data::NetEntry& newest, const data::NetEntry& rated,
                   const LadderPlan& plan) {
  // Ten nets a run, and more at its start, where a net soon wins every game against an old one. A
  // run of hours gets one every ten minutes, until that is under a twentieth of its age.
  const double age = newest.seconds;
  const double goal = plan.goal_seconds;
  const double interval = std::min(
      {std::max(std::min(goal / 40, 60.0), age / 3), goal / 10, std::max(600.0, age / 20)});
  return age - rated.seconds >= interval && std::fabs(goal - age) >= interval / 2 &&
         affordable_games(newest.games - rated.games, kSelfPlayVisitsARatingVisit, plan) >=
             std::int64_t{kOpponentsOfANet} * plan.games;
}

// Rated nets are never deleted, so a gate's matches too must thin out as the run ages.
bool is_gate_due(const data::NetEntry& newest, const data::NetEntry& rated) {
  return newest.seconds - rated.seconds >= newest.seconds / 50;
}

// The places in `nets` of the last one's opponents: the net before it, that of half its age, one
// between those two, and the first. The net before it tells which of them are within reach.
std::vector<std::size_t> opponents_of_last(const std::vector<data::NetEntry>& nets) {
  const std::size_t own = nets.size() - 1;
  const auto is_within_reach = [&](std::size_t place) {
    return nets[own - 1].rating->elo - nets[place].rating->elo <= kFarthestOpponent;
  };
  const auto off_halfway = [&](const data::NetEntry& net) {
    return std::fabs(net.seconds - nets[own].seconds / 2);
  };
  std::size_t far = std::ranges::min_element(nets, {}, off_halfway) - nets.begin();
  far = std::min(far, own - std::min<std::size_t>(own, 3));
  while (!is_within_reach(far)) ++far;
  // Nets that share their distant opponents keep the fit sparse.
  const auto rounded = [&](std::size_t place) {
    return place - place % std::max<std::size_t>(std::bit_floor(own - place) / 8, 1);
  };
  std::vector<std::size_t> places{own - 1, rounded((far + own) / 2), rounded(far)};
  if (is_within_reach(0)) places.push_back(0);
  return places;
}

// All the games that should have been played against the reference, by the newest rated net or the
// first. Unless the run began near the reference, it has to grow before it tries again.
LadderMatch match_against(const data::ReferenceEntry& reference, const RatingPool& pool,
                          const TalliesByPair& played, int games, bool is_last) {
  const data::NetEntry& first = pool.nets.front();
  const data::NetEntry& net = pool.nets.back();
  const auto [elo, error] = *net.rating;
  const int size = reference.rating ? games : in_pairs(games / kProbesAMatch);
  const auto start = played.find({first.number, reference.number});
  const bool began_near = start != played.end() && has_come_near(start->second);
  if (!began_near && elo - match::kNormalQuantile * error < kLeadOfAGrownNet)
    return {side_of(first), side_of(reference), start == played.end() ? size : 0};

  const auto has_just_played = [&](const data::NetEntry& earlier) {
    return played.contains({earlier.number, reference.number}) &&
           net.rating->elo - earlier.rating->elo < kGainBetweenReferences;
  };
  const auto recent = std::min<std::ptrdiff_t>(std::ssize(pool.nets), kNetsBetweenReferences);
  const bool is_due = is_last || played.contains({net.number, reference.number}) ||
                      std::none_of(pool.nets.end() - recent, pool.nets.end(), has_just_played);
  const bool is_far_above = reference.rating && elo - reference.rating->elo > kFarthestOpponent;
  return {side_of(net), side_of(reference), is_due && !is_far_above ? size : 0};
}

// A match that the newest rated net's rating still lacks.
std::optional<LadderMatch> unplayed_match(const RatingPool& pool, const TalliesByPair& played,
                                          int games, bool is_last) {
  if (pool.nets.size() < 2) return std::nullopt;
  const data::NetEntry& net = pool.nets.back();
  std::vector<LadderMatch> wanted;
  for (const std::size_t place : opponents_of_last(pool.nets))
    wanted.push_back({side_of(net), side_of(pool.nets[place]), games});
  for (const data::ReferenceEntry& reference : pool.references)
    wanted.push_back(match_against(reference, pool, played, games, is_last));
  for (LadderMatch& match : wanted) {
    const auto tally = played.find({match.net.number, match.opponent.number});
    if (tally != played.end()) match.games -= tally->second.games();
    if (match.games <= 0) continue;
    match.games = in_pairs(match.games);
    return match;
  }
  return std::nullopt;
}

// For each net but the first, how firmly it and all later nets are tied to all earlier ones, in
// even games. A game between distant nets is worth little, because its result is known beforehand.
std::vector<double> firmness_of_links(const std::vector<data::NetEntry>& nets,
                                      const TalliesByPair& played) {
  const auto find = [&](std::int64_t number) {
    const auto net = std::ranges::lower_bound(nets, number, {}, &data::NetEntry::number);
    return net != nets.end() && net->number == number ? net : nets.end();
  };
  std::vector<double> firmness(nets.size() + 1);
  for (const auto& [pair, tally] : played) {
    const auto net = find(pair.first);
    const auto opponent = find(pair.second);
    if (net == nets.end() || opponent == nets.end()) continue;
    const double score = match::expected_score(net->rating->elo - opponent->rating->elo);
    const double even_games = 4 * score * (1 - score) * tally.games();
    firmness[opponent - nets.begin() + 1] += even_games;
    firmness[net - nets.begin() + 1] -= even_games;
  }
  std::partial_sum(firmness.begin(), firmness.end(), firmness.begin());
  return firmness;
}

// The net halfway between two neighbours. Any there that has a rating was a dead end.
std::optional<data::NetEntry> untried_net_between(std::int64_t earlier, std::int64_t later,
                                                  const NetFinder& find_net) {
  while (earlier + 1 < later) {
    earlier = std::midpoint(earlier, later);
    if (auto net = find_net(earlier); net && !net->rating) return net;
  }
  return std::nullopt;
}

// A sweep sets no limit on a gap, and every later rating inherits that doubt. So each link of the
// ladder is made as firm as one even match, as far as self-play leaves visits for it.
std::optional<LadderMatch> match_for_loose_link(const RatingPool& pool, const TalliesByPair& played,
                                                const LadderPlan& plan, const NetFinder& find_net) {
  const int games = in_pairs(plan.games);
  std::int64_t spare =
      affordable_games(pool.nets.back().games, kSelfPlayVisitsWithLooseLinks, plan);
  for (const auto& [pair, tally] : played) spare -= tally.games();
  if (spare < games) return std::nullopt;

  const std::vector<double> firmness = firmness_of_links(pool.nets, played);
  std::optional<LadderMatch> next;
  int least_played = kMostMatchesOfNeighbours * games;
  for (std::size_t place = 1; place < pool.nets.size(); ++place) {
    if (firmness[place] >= games) continue;
    const data::NetEntry& net = pool.nets[place];
    const data::NetEntry& before = pool.nets[place - 1];
    const auto tally = played.find({net.number, before.number});
    const int so_far = tally == played.end() ? 0 : tally->second.games();
    if (firmness[place] * kMatchesWorthANetBetween < so_far &&
        net.rating->elo > before.rating->elo) {
      if (const auto between = untried_net_between(before.number, net.number, find_net))
        return LadderMatch{side_of(*between), side_of(before), games};
    }
    if (so_far >= least_played) continue;
    least_played = so_far;
    // A short match loses little to an interruption, and keeps no gate waiting.
    const bool is_doubled = so_far >= 2 * games && spare >= 2 * games;
    next = {side_of(net), side_of(before), is_doubled ? 2 * games : games};
  }
  return next;
}

// A net that was tried between two others, and did not clearly beat the earlier, bridges nothing.
// It may be a young one that passes too soon, whose games would bend the whole scale.
void drop_dead_ends(RatingPool& pool) {
  constexpr double kClearScore = 2.0 / 3;
  std::set<std::int64_t> seen;
  std::set<std::int64_t> dead_ends;
  for (const data::RatingMatch& match : pool.matches) {
    seen.insert(match.opponent);
    const bool is_between = seen.insert(match.net).second && match.net < *seen.rbegin();
    const match::GameTally tally = tally_of(match);
    if (is_between && tally.points() < kClearScore * tally.games()) dead_ends.insert(match.net);
  }
  dead_ends.erase(pool.nets.back().number);  // The files of the later nets may be gone.
  std::erase_if(pool.nets,
                [&](const data::NetEntry& net) { return dead_ends.contains(net.number); });
}

// A match that has lost all its games to a purge.
std::optional<LadderMatch> purged_match(const RatingPool& pool, const TalliesByPair& played,
                                        int games) {
  for (const auto& [pair, tally] : played) {
    if (tally.games() > 0) continue;
    const auto net = std::ranges::find(pool.nets, pair.first, &data::NetEntry::number);
    const auto opponent = std::ranges::find(pool.nets, pair.second, &data::NetEntry::number);
    if (net != pool.nets.end() && opponent != pool.nets.end())
      return LadderMatch{side_of(*net), side_of(*opponent), games};
  }
  return std::nullopt;
}

}  // namespace

std::optional<LadderMatch> next_match(RatingPool pool, const data::NetEntry& newest,
                                      const data::NetEntry& champion, const LadderPlan& plan,
                                      const NetFinder& find_net) {
  const TalliesByPair played = tallies_by_pair(pool.matches);
  drop_dead_ends(pool);
  const data::NetEntry& rated = pool.nets.back();
  const int games = in_pairs(plan.games);
  // No later net will play the last one, so it plays twice as many games itself.
  const int last_games = 2 * games;
  const bool is_last = plan.is_over && rated.number == newest.number;
  if (auto match = unplayed_match(pool, played, is_last ? last_games : games, is_last))
    return match;

  if (!newest.rating) {
    const bool is_gated = plan.gate.rule != GateParams::Rule::kNone &&
                          champion.number != newest.number && !plan.is_over;
    if (is_gated && is_gate_due(newest, rated))
      return LadderMatch{side_of(newest), side_of(champion), in_pairs(plan.gate.games), true};
    if (plan.is_over) return LadderMatch{side_of(newest), side_of(rated), last_games};
    if (!is_gated && is_rating_due(newest, rated, plan))
      return LadderMatch{side_of(newest), side_of(rated), games};
  }
  if (auto match = purged_match(pool, played, games)) return match;
  return match_for_loose_link(pool, played, plan, find_net);
}

}  // namespace kiai::rating
