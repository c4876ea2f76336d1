#include "play/pool_ratings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace kiai {
namespace {

using SquareMatrix = std::vector<std::vector<double>>;

constexpr double kLogOddsPerElo = std::numbers::ln10 / 400;
constexpr double kNormalQuantile = 1.96;

// Gauss-Jordan in place. The matrix is positive definite, so it needs no pivoting.
void invert(SquareMatrix& matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const double pivot = std::exchange(matrix[i][i], 1);
    if (pivot < 1e-15) throw Error("the players cannot be rated: some have not met the others");
    for (double& entry : matrix[i]) entry /= pivot;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      if (row == i) continue;
      const double factor = std::exchange(matrix[row][i], 0);
      for (std::size_t j = 0; j < matrix.size(); ++j) matrix[row][j] -= factor * matrix[i][j];
    }
  }
}

// Of the log-likelihood, by Elo.
struct Derivatives {
  std::vector<double> gradient;
  SquareMatrix information;
};

Derivatives derivatives_at(const std::vector<double>& elo, std::span<const Pairing> pairings) {
  const std::size_t players = elo.size();
  const double imagined = 1.0 / static_cast<double>(std::max<std::size_t>(players - 1, 1));
  Derivatives at{std::vector<double>(players), {players, std::vector<double>(players)}};
  for (const auto& [first, second, tally] : pairings) {
    const double games = tally.games() + imagined;
    const double share = expected_score(elo[first] - elo[second]);
    const double surplus = tally.wins + (tally.draws + imagined) / 2 - games * share;
    at.gradient[first] += kLogOddsPerElo * surplus;
    at.gradient[second] -= kLogOddsPerElo * surplus;
    const double weight = kLogOddsPerElo * kLogOddsPerElo * games * share * (1 - share);
    at.information[first][first] += weight;
    at.information[second][second] += weight;
    at.information[first][second] -= weight;
    at.information[second][first] -= weight;
  }
  return at;
}

// The 97.5% point of Student's t. Between the known points it is nearly linear in 1 / freedom.
double student_quantile(double freedom) {
  constexpr std::array kKnown{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
  constexpr double kLast = kKnown.size();
  if (freedom >= kLast) return std::lerp(kNormalQuantile, kKnown.back(), kLast / freedom);
  const int below = std::max(static_cast<int>(freedom), 1);
  return std::lerp(kKnown[below - 1], kKnown[below], (below + 1) * (1 - below / freedom));
}

}  // namespace

// Variances of a group's mean.
struct PoolRatings::Spread {
  double observed = 0;    // As its members' scatter shows it.
  double from_games = 0;  // The part of that which the luck of the games is expected to make.
  double freedom = 1;
};

// Newton's method, with player 0 held at zero.
PoolRatings::PoolRatings(int players, std::span<const Pairing> pairings) : elo_(players) {
  constexpr int kMostIterations = 200;
  constexpr double kLongestStep = 200;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    Derivatives at = derivatives_at(elo_, pairings);
    covariance_ = std::move(at.information);
    for (int i = 0; i < players; ++i) covariance_[0][i] = covariance_[i][0] = i == 0 ? 1 : 0;
    invert(covariance_);
    covariance_[0][0] = 0;

    std::vector<double> step(players);
    double longest = 0;
    for (int i = 0; i < players; ++i) {
      step[i] =
          std::inner_product(at.gradient.begin(), at.gradient.end(), covariance_[i].begin(), 0.0);
      longest = std::max(longest, std::fabs(step[i]));
    }
    if (longest < 1e-6) return;
    for (int i = 0; i < players; ++i) elo_[i] += step[i] * std::min(1.0, kLongestStep / longest);
  }
  throw Error("the players cannot be rated: the fit does not settle; play more games");
}

double PoolRatings::mean_elo(std::span<const int> group) const {
  double sum = 0;
  for (const int player : group) sum += elo_[player];
  return sum / static_cast<double>(group.size());
}

double PoolRatings::mean_covariance(std::span<const int> group, std::span<const int> other) const {
  double sum = 0;
  for (const int one : group) {
    for (const int another : other) sum += covariance_[one][another];
  }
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
    spread.from_games += (covariance_[player][player] - shared) / (count * spread.freedom);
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
    const double freedom =
        observed * observed /
        (a.observed * a.observed / a.freedom + b.observed * b.observed / b.freedom);
    scatter = student_quantile(freedom) * std::sqrt(observed);
  }
  // Luck that moves a whole group, as against a distant anchor, does not show in its scatter.
  const double unseen = std::max(by_games - a.from_games - b.from_games, 0.0);
  // A few seeds may agree by chance, but never better than the games can tell.
  const double margin = std::max(std::hypot(scatter, kNormalQuantile * std::sqrt(unseen)),
                                 kNormalQuantile * std::sqrt(by_games));
  return {mean_elo(group) - mean_elo(other), margin};
}

}  // namespace kiai
