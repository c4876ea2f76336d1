#include "search/time_control.h"

#include <algorithm>

namespace kiai {
namespace {

// Games outlast their forecasts, so the end is never taken to be nearer than this.
constexpr int kFewestMovesLeft = 15;

}  // namespace

void Clock::restart() {
  seconds_left_ = control_ && !control_->is_unlimited() ? control_->main_time : kForever;
  stones_left_ = 0;
}

void Clock::set_left(double seconds, int stones) {
  if (control_ && control_->is_unlimited()) return;
  seconds_left_ = std::max(seconds, 0.0);
  stones_left_ = control_ && control_->is_japanese ? std::min(stones, 1) : stones;
}

void Clock::spend(double seconds) {
  seconds_left_ -= seconds;
  if (!has_periods()) {
    stones_left_ = std::max(stones_left_ - 1, 0);
    return;
  }
  if (stones_left_ == 0) {
    if (seconds_left_ > 0) return;
    seconds_left_ += control_->period_time;
    stones_left_ = control_->period_stones;
  }
  if (--stones_left_ > 0) return;
  seconds_left_ = control_->period_time;
  stones_left_ = control_->period_stones;
}

double Clock::budget(int moves_left, double lag) const {
  double share =
      seconds_left_ / (stones_left_ > 0 ? stones_left_ : std::max(moves_left, kFewestMovesLeft));
  // Running out of main time only starts a period, so a period's pace is safe on top of it.
  if (stones_left_ == 0 && has_periods()) share += control_->period_time / control_->period_stones;
  return std::max(share - lag, 0.0);
}

}  // namespace kiai
