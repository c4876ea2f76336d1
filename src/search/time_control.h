// One player's clock, and how much of it a move may take.
#pragma once

#include <limits>
#include <optional>

namespace kiai {

// Main time, then periods in each of which some stones must be played. Times are in seconds.
struct TimeControl {
  double main_time = 0;
  double period_time = 0;
  int period_stones = 0;
  bool is_japanese = false;  // One stone a period, and the clock counts periods instead of stones.

  // GTP writes "no limit" as a period without stones; some clients send all zeros.
  bool is_unlimited() const { return period_time > 0 ? period_stones == 0 : main_time == 0; }
};

class Clock {
 public:
  // Unlimited until told what is left.
  Clock() = default;
  explicit Clock(const TimeControl& control) : control_(control) { restart(); }

  void restart();

  // As in GTP's time_left: `stones` is 0 in main time.
  void set_left(double seconds, int stones);
  // Counts one move, for controllers that never say what is left.
  void spend(double seconds);

  // Seconds to think, if the player expects `moves_left` more moves and each loses `lag` on its
  // way. May be infinite.
  double budget(int moves_left, double lag) const;

 private:
  static constexpr double kForever = std::numeric_limits<double>::infinity();

  bool has_periods() const {
    return control_ && control_->period_stones > 0 && control_->period_time > 0;
  }

  std::optional<TimeControl> control_;
  double seconds_left_ = kForever;
  int stones_left_ = 0;
};

}  // namespace kiai
