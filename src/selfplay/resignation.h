// Resigning in self-play, as in AlphaGo Zero (Silver et al., 2017). Some games are played out
// regardless, to learn how low the win rate of a player who does not lose can fall; that sets the
// threshold for the others.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "base/random.h"
#include "go/rules/position.h"

namespace kiai {
class Options;
}

namespace kiai::selfplay {

struct ResignParams {
  float below = 0;  // The highest threshold; 0 for no resigning.
  float no_resign_share = 0.1F;
  float false_share = 0.05F;  // 1 for a fixed threshold.

  void declare(Options& options);
  void check() const;
};

struct ResignSummary {
  float threshold = 0;  // A win rate; 0 while nobody resigns.
  std::int64_t games_checked = 0;
  // Of the recent checked games that began under a threshold, those that it would have given up
  // wrongly.
  float false_share = 0;

  std::string sentence() const;
};

// Shared by all games, from any thread. A game calls it at its start and at its end.
class ResignThreshold {
 public:
  static constexpr int kWindow = 500;
  static constexpr int kLeastChecks = 40;

  explicit ResignThreshold(const ResignParams& params);

  const ResignParams& params() const { return params_; }
  ResignSummary summary() const;

  // A game that began under `threshold` was played out, and a player who did not lose it had a win
  // rate as low as `lowest`.
  void add_check(float threshold, float lowest);

 private:
  struct Check {
    float threshold;
    float lowest;
  };

  float fitted_threshold() const;

  const ResignParams params_;
  mutable std::mutex mutex_;
  std::deque<Check> checks_;
  ResignSummary summary_;
};

// Follows one game.
class ResignWatch {
 public:
  ResignWatch(ResignThreshold& shared, Random& random);

  // Takes a search's value for the player to move.
  void observe(const go::Position& position, float value);
  std::optional<go::Color> resigner() const { return resigner_; }
  // For a game that was played to its end.
  void finish(float black_lead) const;

 private:
  ResignThreshold* shared_;
  float threshold_ = 0;
  bool is_check_ = false;
  std::array<float, 2> lowest_{1, 1};  // Black's win rate, and White's.
  std::optional<go::Color> resigner_;
};

}  // namespace kiai::selfplay
