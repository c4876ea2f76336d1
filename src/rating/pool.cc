#include "rating/pool.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "match/elo/pool_ratings.h"

namespace kiai::rating {
namespace {

constexpr double kNearScore = 0.15;  // 300 Elo behind.
// With three matches for each net, a match pulls the fit about a third of the way to its own
// result. So the others alone would have missed it by this multiple of the gap that is left.
constexpr double kGapLeavingOneOut = 1.5;

// A reference counts from the first net since which all that played it have come near. Earlier
// matches show no gap, only how often a far better net slips.
void drop_distant_references(TalliesByPair& tallies) {
  std::map<std::int64_t, std::int64_t> last_distant;
  for (const auto& [pair, tally] : tallies) {
    if (pair.second < 0 && !has_come_near(tally)) last_distant[pair.second] = pair.first;
  }
  std::erase_if(tallies, [&](const auto& entry) {
    const auto distant = last_distant.find(entry.first.second);
    return distant != last_distant.end() && entry.first.first <= distant->second;
  });
}

// One imagined draw for each pairing that links players for the first time, which keeps clean
// sweeps finite. A draw in every pairing would shrink the scale, by pulling on far pairs. Players
// whom a purge has cut off get a new pairing, without games, with the one before.
std::vector<double> link_by_imagined_draws(int players, std::vector<match::Pairing>& pairings) {
  std::vector<int> leaders(players);
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](int player) {
    while (leaders[player] != player) player = leaders[player] = leaders[leaders[player]];
    return player;
  };
  const auto join = [&](int one, int other) {
    const int leader = leader_of(other);
    return std::exchange(leaders[leader_of(one)], leader) != leader;
  };
  // Net by net, and its nearest opponent first.
  std::vector<double> imagined(pairings.size());
  std::vector<std::size_t> order(pairings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::size_t i) { return std::pair(pairings[i].first, -pairings[i].second); });
  for (const std::size_t i : order)
    imagined[i] = join(pairings[i].first, pairings[i].second) ? 1 : 0;
  for (int player = 1; player < players; ++player) {
    if (!join(player, player - 1)) continue;
    pairings.push_back({player, player - 1});
    imagined.push_back(1);
  }
  return imagined;
}

// For each player, a standard error for not fitting on one scale with the others.
std::vector<double> misfit_errors(int players, std::span<const match::Pairing> pairings,
                                  const match::PoolRatings& ratings) {
  std::vector<double> own(players);
  std::vector<int> opponents(players);
  for (const auto& [first, second, tally] : pairings) {
    const double gap = match::unexplained_elo(tally, ratings.elo(first) - ratings.elo(second));
    for (const int player : {first, second}) {
      own[player] = std::max(own[player], kGapLeavingOneOut * gap / match::kNormalQuantile);
      ++opponents[player];
    }
  }
  // A rating is about the mean of what its opponents say, so it inherits a part of their errors.
  std::vector<double> errors = own;
  for (const auto& [first, second, tally] : pairings) {
    errors[first] = std::hypot(errors[first], own[second] / opponents[first]);
    errors[second] = std::hypot(errors[second], own[first] / opponents[second]);
  }
  return errors;
}

}  // namespace

TalliesByPair tallies_by_pair(const std::vector<data::RatingMatch>& matches) {
  TalliesByPair tallies;
  for (const data::RatingMatch& match : matches)
    tallies[{match.net, match.opponent}].add(tally_of(match));
  return tallies;
}

bool has_come_near(const match::GameTally& tally) {
  return tally.games() > 0 && tally.points() >= kNearScore * tally.games();
}

data::PoolFit fit_pool(const RatingPool& pool) {
  TalliesByPair tallies = tallies_by_pair(pool.matches);
  std::erase_if(tallies, [](const auto& entry) { return entry.second.games() == 0; });
  drop_distant_references(tallies);
  std::set<std::int64_t> numbers;
  for (const data::NetEntry& net : pool.nets) numbers.insert(net.number);
  for (const auto& [pair, tally] : tallies) numbers.insert({pair.first, pair.second});
  if (numbers.empty()) return {};

  const bool starts_at_zero = numbers.contains(0) || pool.nets.empty();
  const std::int64_t anchor = starts_at_zero ? *numbers.lower_bound(0) : pool.nets.front().number;
  const data::Rating base = starts_at_zero ? data::Rating() : *pool.nets.front().rating;
  std::map<std::int64_t, int> players{{anchor, 0}};
  for (const std::int64_t number : numbers) players.emplace(number, players.size());
  const auto count = static_cast<int>(players.size());

  std::vector<match::Pairing> pairings;
  for (const auto& [pair, tally] : tallies)
    pairings.push_back({players[pair.first], players[pair.second], tally});
  const std::vector<double> imagined = link_by_imagined_draws(count, pairings);
  const match::PoolRatings ratings(count, pairings, imagined);

  const std::vector<double> misfits = misfit_errors(count, pairings, ratings);

  data::PoolFit fit;
  const std::vector<double> errors = ratings.errors();
  const int newest = players[*numbers.rbegin()];
  for (const auto& [number, player] : players) {
    const double error = std::hypot(base.error, errors[player], player > 0 ? misfits[player] : 0);
    fit.ratings[number] = {base.elo + ratings.elo(player), error};
    if (number >= 0) continue;
    const match::EloDifference lead = ratings.difference(std::array{newest}, std::array{player});
    fit.leads[number] = {lead.elo, std::hypot(lead.margin / match::kNormalQuantile,
                                              std::max(misfits[newest], misfits[player]))};
  }
  return fit;
}

}  // namespace kiai::rating
