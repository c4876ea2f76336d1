#include "match/elo/pool_ratings.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"

namespace kiai::match {
namespace {

constexpr double kLogOddsPerElo = std::numbers::ln10 / 400;

// Of the log-likelihood, by Elo.
struct Derivatives {
  std::vector<double> gradient;
  std::vector<GraphLaplacian::Edge> information;
};

Derivatives derivatives_at(const std::vector<double>& elo, std::span<const Pairing> pairings,
                           std::span<const double> imagined) {
  Derivatives at{std::vector<double>(elo.size())};
  for (std::size_t i = 0; i < pairings.size(); ++i) {
    const auto& [first, second, tally] = pairings[i];
    const double games = tally.games() + imagined[i];
    const double share = expected_score(elo[first] - elo[second]);
    const double surplus = tally.points() + imagined[i] / 2 - games * share;
    at.gradient[first] += kLogOddsPerElo * surplus;
    at.gradient[second] -= kLogOddsPerElo * surplus;
    at.information.push_back(
        {first, second, kLogOddsPerElo * kLogOddsPerElo * games * share * (1 - share)});
  }
  return at;
}

}  // namespace

// Variances of a group's mean.
struct PoolRatings::Spread {
  double observed = 0;    // As its members' scatter shows it.
  double from_games = 0;  // The part of that which the luck of the games is expected to make.
  double freedom = 1;
};

PoolRatings::PoolRatings(int players, std::span<const Pairing> pairings)
    : PoolRatings(players, pairings, std::vector(pairings.size(), 1.0 / std::max(players - 1, 1))) {
}

// Newton's method, with player 0 held at zero.
PoolRatings::PoolRatings(int players, std::span<const Pairing> pairings,
                         std::span<const double> imagined)
    : elo_(players) {
  constexpr int kMostIterations = 1000;
  // A pairing's likelihood is close to a parabola over about this much of its difference.
  constexpr double kLongestStep = 200;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    Derivatives at = derivatives_at(elo_, pairings, imagined);
    information_ = GraphLaplacian(players, at.information);
    const std::vector<double> step = information_.solve(std::move(at.gradient));
    double longest = 0;
    for (const Pairing& pairing : pairings)
      longest = std::max(longest, std::fabs(step[pairing.first] - step[pairing.second]));
    if (longest < 1e-4) return;
    for (int i = 0; i < players; ++i) elo_[i] += step[i] * std::min(1.0, kLongestStep / longest);
  }
  throw Error("the players cannot be rated: the fit does not settle; play more games");
}

std::vector<double> PoolRatings::errors() const {
  std::vector<double> errors = information_.diagonal_of_inverse();
  for (double& error : errors) error = std::sqrt(error);
  return errors;
}

double PoolRatings::mean_elo(std::span<const int> group) const {
  double sum = 0;
  for (const int player : group) sum += elo_[player];
  return sum / static_cast<double>(group.size());
}

double PoolRatings::mean_covariance(std::span<const int> group, std::span<const int> other) const {
  std::vector<double> members(elo_.size());
  for (const int player : group) ++members[player];
  const std::vector<double> covariances = information_.solve(std::move(members));
  double sum = 0;
  for (const int player : other) sum += covariances[player];
  return sum / static_cast<double>(group.size() * other.size());
}

PoolRatings::Spread PoolRatings::spread_of(std::span<const int> group) const {
  if (group.size() < 2) return {};
  const auto count = static_cast<double>(group.size());
  const double mean = mean_elo(group);
  const double shared = mean_covariance(group, group);
  Spread spread{.freedom = count - 1};
  for (const int player : group) {
    spread.observed += std::pow(elo_[player] - mean, 2) / (count * spread.freedom);
    const double variance = mean_covariance({&player, 1}, {&player, 1});
    spread.from_games += (variance - shared) / (count * spread.freedom);
  }
  return spread;
}

EloDifference PoolRatings::difference(std::span<const int> group,
                                      std::span<const int> other) const {
  const double by_games =
      std::max(0.0, mean_covariance(group, group) + mean_covariance(other, other) -
                        2 * mean_covariance(group, other));
  const Spread a = spread_of(group);
  const Spread b = spread_of(other);
  const double observed = a.observed + b.observed;
  double scatter = 0;
  if (observed > 0) {
    // The Welch-Satterthwaite degrees of freedom.
    const double freedom =
        observed * observed /
        (a.observed * a.observed / a.freedom + b.observed * b.observed / b.freedom);
    scatter = quantile(boost::math::students_t(freedom), 0.975) * std::sqrt(observed);
  }
  // Luck that moves a whole group, as against a distant anchor, does not show in its scatter.
  const double unseen = std::max(by_games - a.from_games - b.from_games, 0.0);
  // A few seeds may agree by chance, but never better than the games can tell.
  const double margin = std::max(std::hypot(scatter, kNormalQuantile * std::sqrt(unseen)),
                                 kNormalQuantile * std::sqrt(by_games));
  return {mean_elo(group) - mean_elo(other), margin};
}

}  // namespace kiai::match
