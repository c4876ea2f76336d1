// Ratings of many players at once, and differences between groups of them.
#pragma once

#include <span>
#include <vector>

#include "match/elo/elo.h"
#include "match/elo/graph_laplacian.h"

namespace kiai::match {

struct Pairing {
  int first = 0;
  int second = 0;
  GameTally tally;  // The first's.
};

struct EloDifference {
  double elo = 0;
  double margin = 0;  // Half of a 95% interval.
};

// The Bradley-Terry model, fitted by maximum likelihood. A draw is half a win and half a loss.
class PoolRatings {
 public:
  // The pairings must connect all players. Each player gets about one imagined draw, shared among
  // its opponents, so that a clean sweep has a finite rating.
  PoolRatings(int players, std::span<const Pairing> pairings);
  // With that many imagined draws in each pairing. Those that have some must connect all players.
  PoolRatings(int players, std::span<const Pairing> pairings, std::span<const double> imagined);

  // Above player 0.
  double elo(int player) const { return elo_[player]; }
  // The standard error of each.
  std::vector<double> errors() const;
  double mean_elo(std::span<const int> group) const;

  // The mean of one group less that of another. A group's members are samples of one method, such
  // as the seeds of a recipe, so the margin covers their spread (by Welch's t) as well as the luck
  // of the games. A group of one is taken as fixed.
  EloDifference difference(std::span<const int> group, std::span<const int> other) const;

 private:
  struct Spread;

  Spread spread_of(std::span<const int> group) const;
  double mean_covariance(std::span<const int> group, std::span<const int> other) const;

  std::vector<double> elo_;
  GraphLaplacian information_{1, {}};
};

}  // namespace kiai::match
