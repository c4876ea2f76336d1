#include "search/clock/time_control.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai::search {
namespace {

using ClockKind = TimeControl::Kind;

// Games last longer than forecast, so the end is never taken to be nearer than this.
constexpr int kFewestMovesLeft = 15;
// Without overtime, time for the lag of this many further moves is held back.
constexpr int kSpareMoves = 30;
// The stated lag is often far above the true one, so it never holds back all of the time.
constexpr double kLeastUsableShare = 0.1;
// A hard move may take this many times the usual.
constexpr double kLongestThought = 3;

// Drops overtime that has no time or no moves. A game without any time has no clock.
TimeControl simplified(const TimeControl& control) {
  const bool has_periods = control.period_time > 0 && control.count > 0;
  if (has_periods || control.increment > 0 || control.move_cap < kForever) return control;
  return {control.main_time > 0 ? ClockKind::kAbsolute : ClockKind::kNone, control.main_time};
}

[[noreturn]] void reject_time_control(std::string_view text) {
  throw UsageError(fmt::format(
      "'{}' is no time control; give none, absolute MAIN, byoyomi MAIN PERIOD PERIODS, canadian "
      "MAIN PERIOD STONES, fischer MAIN INCREMENT or fischer-capped MAIN INCREMENT CLOCK_CAP "
      "MOVE_CAP, in seconds",
      text));
}

double overtime_per_move(const TimeControl& control) {
  return control.period_time / (control.kind == ClockKind::kCanadian ? control.count : 1);
}

Allowance allowance_within(double limit, double free, double usual) {
  const double maximum = std::max(std::min(kLongestThought * std::max(usual, free), limit), 0.0);
  free = std::clamp(free, 0.0, maximum);
  return {free, std::clamp(usual, free, maximum), maximum};
}

}  // namespace

TimeControl TimeControl::from_gtp(double main_time, double period_time, int stones) {
  if (period_time > 0 && stones == 0) return {};
  return simplified({Kind::kCanadian, main_time, period_time, stones});
}

TimeControl parse_time_control(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  const auto is = [&](std::string_view kind, std::size_t numbers) {
    return words.size() == 1 + numbers && to_lower(words[0]) == kind;
  };
  const auto number = [&](int index, double lowest = 0) {
    const std::optional<double> value = parse_number<double>(words[index]);
    if (!value || *value < lowest) reject_time_control(text);
    return *value;
  };
  const auto count = [&](int index) {
    if (number(index) != std::floor(number(index))) reject_time_control(text);
    return static_cast<int>(std::min(number(index), 1e9));
  };
  const auto cap = [&](int index) {
    return number(index, -kForever) < 0 ? kForever : number(index);
  };

  if (is("none", 0)) return {};
  if (is("absolute", 1)) return simplified({ClockKind::kAbsolute, number(1)});
  if (is("byoyomi", 3)) return simplified({ClockKind::kByoYomi, number(1), number(2), count(3)});
  if (is("canadian", 3)) return simplified({ClockKind::kCanadian, number(1), number(2), count(3)});
  if (is("fischer", 2)) return simplified({ClockKind::kFischer, number(1), 0, 0, number(2)});
  if (!is("fischer-capped", 4)) reject_time_control(text);
  return simplified({ClockKind::kFischer, number(1), 0, 0, number(2), cap(3), cap(4)});
}

std::string format_time_control(const TimeControl& control) {
  if (control.kind == ClockKind::kNone) return "none";
  if (control.kind == ClockKind::kAbsolute) return fmt::format("absolute {}", control.main_time);
  if (control.has_overtime()) {
    return fmt::format("{} {} {} {}", control.kind == ClockKind::kByoYomi ? "byoyomi" : "canadian",
                       control.main_time, control.period_time, control.count);
  }
  if (control.clock_cap == kForever && control.move_cap == kForever) {
    return fmt::format("fischer {} {}", control.main_time, control.increment);
  }
  const auto cap = [](double seconds) { return seconds < kForever ? seconds : -1; };
  return fmt::format("fischer-capped {} {} {} {}", control.main_time, control.increment,
                     cap(control.clock_cap), cap(control.move_cap));
}

void Clock::restart() {
  if (is_guessed_) control_ = {};
  left_ = {};
  if (control_.kind != ClockKind::kNone) set_left(control_.main_time, 0);
}

void Clock::set_left(double seconds, int count) {
  seconds = std::max(seconds, 0.0);
  if (is_guessed_) {
    control_ = count > 0 ? TimeControl{ClockKind::kCanadian, 0, seconds, count}
                         : TimeControl{ClockKind::kAbsolute, seconds};
  }
  if (control_.kind == ClockKind::kNone) return;
  left_ = {seconds, control_.has_overtime() ? count : 0};
  // Without main time, a count of 0 can only be a controller's way to write a fresh period.
  if (control_.has_overtime() && count == 0 && (seconds == 0 || control_.main_time == 0)) {
    left_ = fresh_overtime();
  }
}

bool Clock::spend(double seconds) {
  if (left_.count > 0) return spend_overtime(seconds);
  const double rest = left_.seconds - seconds;
  if (rest < 0 && control_.has_overtime()) {
    left_ = fresh_overtime();
    return spend_overtime(-rest);
  }
  left_.seconds = std::min(std::max(rest, 0.0) + control_.increment, control_.clock_cap);
  return rest >= 0 && seconds <= control_.move_cap;
}

bool Clock::spend_overtime(double seconds) {
  const double rest = left_.seconds - seconds;
  if (control_.kind == ClockKind::kCanadian) {
    left_ = left_.count > 1 ? TimeLeft{std::max(rest, 0.0), left_.count - 1} : fresh_overtime();
    return rest >= 0;
  }
  const double periods = left_.count - std::ceil(std::max(-rest, 0.0) / control_.period_time);
  left_ = {control_.period_time, static_cast<int>(std::max(periods, 1.0))};
  return periods >= 1;
}

double Clock::believed_lag(double lag) const {
  return control_.has_overtime() ? std::min(lag, overtime_per_move(control_) / 2) : lag;
}

Allowance Clock::allowance(int moves_left, double lag, double overrun) const {
  if (control_.kind == ClockKind::kNone) return {};
  const double loss = believed_lag(lag) + overrun;
  if (left_.count > 0) return overtime_allowance(loss);
  const double time = left_.seconds;
  const int moves = std::max(moves_left, kFewestMovesLeft);
  if (control_.has_overtime()) {
    // Running out of main time only starts a period, so a period's pace is safe on top of it.
    const double pace = overtime_per_move(control_) - loss;
    return allowance_within(time + pace, 0, time / moves + pace);
  }
  const double gain = control_.increment - loss;
  const double held_back = std::max(-gain, 0.0) * (moves + kSpareMoves);
  const double usable = std::max(time - held_back, kLeastUsableShare * time);
  // As in overtime, the lag takes no more than half of an increment or of the cap on a move.
  const double least = std::min(control_.increment, time) / 2 - overrun;
  const double cap = control_.move_cap - std::min(lag, control_.move_cap / 2) - overrun;
  return allowance_within(std::min(std::max((time - loss) / 2, least), cap),
                          time + gain - control_.clock_cap,
                          std::max(usable / moves + std::max(gain, 0.0), least));
}

// Spare byo-yomi periods are never spent on purpose: they insure against a spike of lag.
Allowance Clock::overtime_allowance(double loss) const {
  const int stones = control_.kind == ClockKind::kCanadian ? left_.count : 1;
  const double pace = left_.seconds / stones - loss;
  // Each later stone of the period keeps at least half of its share.
  return allowance_within(pace * (stones + 1) / 2, stones == 1 ? pace : 0, pace);
}

}  // namespace kiai::search
