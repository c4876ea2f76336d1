// One player's clock, and how much of it a move may take. Times are in seconds.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace kiai::search {

inline constexpr double kForever = std::numeric_limits<double>::infinity();

struct TimeControl {
  enum class Kind : std::uint8_t { kNone, kAbsolute, kByoYomi, kCanadian, kFischer };

  Kind kind = Kind::kNone;
  double main_time = 0;
  double period_time = 0;
  int count = 0;  // Byo-yomi's periods, or the stones of a Canadian period.
  // Fischer's: what each move adds, the most that the clock holds, and the most that a move takes.
  double increment = 0;
  double clock_cap = kForever;
  double move_cap = kForever;

  // GTP's time_settings, where a period without stones means no limit, as do all zeros.
  static TimeControl from_gtp(double main_time, double period_time, int stones);

  bool has_overtime() const { return kind == Kind::kByoYomi || kind == Kind::kCanadian; }
  bool operator==(const TimeControl&) const = default;
};

// The arguments of kgs-time_settings and kata-time_settings, such as "byoyomi 600 30 5". Parsing
// ignores case, and throws with the accepted forms.
TimeControl parse_time_control(std::string_view text);
std::string format_time_control(const TimeControl& control);

// As in GTP's time_left. `count` is 0 in main time, and in overtime the periods left in byo-yomi
// or the stones due in a Canadian period.
struct TimeLeft {
  double seconds = kForever;
  int count = 0;

  bool operator==(const TimeLeft&) const = default;
};

// How long to think about one move: free <= usual <= maximum.
struct Allowance {
  double free = kForever;  // Stopping sooner saves nothing for later moves.
  double usual = kForever;
  double maximum = kForever;
};

class Clock {
 public:
  // Unlimited, until `set_left` shows that there is a clock.
  Clock() = default;
  explicit Clock(const TimeControl& control) : control_(control), is_guessed_(false) { restart(); }

  const TimeControl& control() const { return control_; }
  TimeLeft left() const { return left_; }

  void restart();
  // Takes the arguments of time_left.
  void set_left(double seconds, int count);
  // Counts one move. False if it came too late; the clock then goes on from what it has left.
  bool spend(double seconds);

  // A lag allowance that would take most of a move's time in overtime is cut to half of that.
  double believed_lag(double lag) const;
  // For a player who expects `moves_left` more moves, each charged `lag` beyond its thinking, and
  // whose thinking may go on for `overrun` after it is told to stop.
  Allowance allowance(int moves_left, double lag, double overrun = 0) const;

 private:
  TimeLeft fresh_overtime() const { return {control_.period_time, control_.count}; }
  bool spend_overtime(double seconds);
  Allowance overtime_allowance(double loss) const;

  TimeControl control_;
  bool is_guessed_ = true;
  TimeLeft left_;
};

}  // namespace kiai::search
