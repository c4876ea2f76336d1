// Ratings from game results.
#pragma once

#include <cstdint>

namespace kiai::match {

// Standard errors in half of a 95% interval.
inline constexpr double kNormalQuantile = 1.96;

struct GameTally {
  int wins = 0;
  int losses = 0;
  int draws = 0;

  int games() const { return wins + losses + draws; }
  double points() const { return wins + draws / 2.0; }
  // `outcome` is +1, -1 or 0.
  void add(float outcome) { ++(outcome > 0 ? wins : outcome < 0 ? losses : draws); }
  void add(const GameTally& more) {
    wins += more.wins;
    losses += more.losses;
    draws += more.draws;
  }

  bool operator==(const GameTally&) const = default;
};

// The share of the points that a player who leads by `elo` takes.
double expected_score(double elo);

struct EloEstimate {
  double elo = 0;
  double error = 0;  // One standard error.
  double low = 0;    // A 95% interval.
  double high = 0;
};

// Always finite, even for no games or a clean sweep.
EloEstimate estimate_elo(const GameTally& tally);

// How far the games are from a lead of `elo`, beyond what their luck explains at 95%: the two add
// in squares to the whole gap. It is 0 if that lead could have given them.
double unexplained_elo(const GameTally& tally, double elo);

// Wald's sequential test of one Elo difference against a larger one, with 5% errors either way.
struct Sprt {
  enum class Verdict : std::uint8_t { kUndecided, kElo0, kElo1 };
  static constexpr double kBound = 2.944439;  // ln(0.95 / 0.05)

  double elo0 = 0;
  double elo1 = 0;

  // A draw counts as half a win and half a loss, which errs towards playing on.
  double log_likelihood_ratio(const GameTally& tally) const;
  Verdict verdict(const GameTally& tally) const;
};

}  // namespace kiai::match
