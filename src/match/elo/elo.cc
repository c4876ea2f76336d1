#include "match/elo/elo.h"

#include <cmath>
#include <numbers>

namespace kiai::match {
namespace {

constexpr double kEloPerLogOdds = 400 / std::numbers::ln10;

double elo_of_score(double score) { return kEloPerLogOdds * std::log(score / (1 - score)); }

}  // namespace

double expected_score(double elo) { return 1 / (1 + std::exp(-elo / kEloPerLogOdds)); }

EloEstimate estimate_elo(const GameTally& tally) {
  // One imagined game, half won and half lost, keeps the odds finite and the variance above zero.
  const double games = tally.games() + 1;
  const double wins = tally.wins + 0.5;
  const double score = (wins + tally.draws / 2.0) / games;
  const double variance = (wins + tally.draws / 4.0) / games - score * score;

  const double elo = elo_of_score(score);
  const double error = kEloPerLogOdds * std::sqrt(variance / games) / (score * (1 - score));
  return {elo, error, elo - kNormalQuantile * error, elo + kNormalQuantile * error};
}

// What luck explains is taken from Wilson's score interval. After a clean sweep that has no bound
// on the winner's side.
double unexplained_elo(const GameTally& tally, double elo) {
  if (tally.games() == 0) return 0;
  const double score = tally.points() / tally.games();
  const double expected = expected_score(elo);
  const double pull = kNormalQuantile * kNormalQuantile / tally.games();
  if (std::pow(score - expected, 2) <= pull * expected * (1 - expected)) return 0;

  const double reach = std::sqrt(pull * score * (1 - score) + pull * pull / 4);
  const double bound = (score + pull / 2 + std::copysign(reach, expected - score)) / (1 + pull);
  const double shown = estimate_elo(tally).elo;
  const double luck = elo_of_score(bound) - shown;
  return std::sqrt(std::max(std::pow(elo - shown, 2) - luck * luck, 0.0));
}

double Sprt::log_likelihood_ratio(const GameTally& tally) const {
  const double per_win = std::log(expected_score(elo1) / expected_score(elo0));
  const double per_loss = std::log(expected_score(-elo1) / expected_score(-elo0));
  return tally.wins * per_win + tally.losses * per_loss + tally.draws * (per_win + per_loss) / 2;
}

Sprt::Verdict Sprt::verdict(const GameTally& tally) const {
  const double ratio = log_likelihood_ratio(tally);
  if (std::fabs(ratio) < kBound) return Verdict::kUndecided;
  return ratio > 0 ? Verdict::kElo1 : Verdict::kElo0;
}

}  // namespace kiai::match
