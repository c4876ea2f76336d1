// The ratings of a run's nets, fitted to all of their matches at once.
#pragma once

#include <map>
#include <vector>

#include "data/run/run_index.h"
#include "match/elo/elo.h"

namespace kiai::rating {

struct RatingPool {
  std::vector<data::NetEntry> nets;  // Those that are rated, oldest first.
  std::vector<data::ReferenceEntry> references;
  std::vector<data::RatingMatch> matches;  // In the order of play.
};

inline match::GameTally tally_of(const data::RatingMatch& match) {
  return {match.wins, match.losses, match.draws};
}

// All the games of one net against one opponent, by their two numbers.
using TalliesByPair = std::map<std::pair<std::int64_t, std::int64_t>, match::GameTally>;
TalliesByPair tallies_by_pair(const std::vector<data::RatingMatch>& matches);

// Whether a net with that result is near enough to a reference for the result to measure the gap.
bool has_come_near(const match::GameTally& tally);

// Rates each net that has a rating or a match, and each reference that the run has come near. Net 0
// stays at 0. In a run without it, the oldest rated net keeps its rating.
//
// An error has two parts. One is the luck of all the games, from the fit. The other grows where the
// matches of the net or of its opponents contradict the fit, because no single scale describes
// every set of nets: two that pass at once are equal, and yet fare very differently against a
// third.
data::PoolFit fit_pool(const RatingPool& pool);

}  // namespace kiai::rating
