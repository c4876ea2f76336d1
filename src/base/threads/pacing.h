// Sleeping, duty cycles and rate limits.
#pragma once

#include <algorithm>
#include <stop_token>
#include <thread>

#include "base/active_stopwatch.h"
#include "base/stopwatch.h"

namespace kiai {

// False if `stop` cut the pause short.
inline bool pause_for(double seconds, const std::stop_token& stop) {
  constexpr double kLongestNap = 0.05;
  for (const Stopwatch clock; !stop.stop_requested();) {
    const double left = seconds - clock.seconds();
    if (left <= 0) return true;
    std::this_thread::sleep_for(Seconds(std::min(left, kLongestNap)));
  }
  return false;
}

// Keeps a loop busy for only a share of the time.
class DutyCycle {
 public:
  explicit DutyCycle(double share) : share_(share) {}

  void rest_if_due(const std::stop_token& stop) {
    constexpr double kShortestShift = 0.02;
    if (share_ >= 1 || shift_.seconds() < kShortestShift) return;
    pause_for(shift_.seconds() * (1 / share_ - 1), stop);
    shift_ = {};
  }

 private:
  double share_;
  ActiveStopwatch shift_;
};

// A credit that grows at a fixed rate up to a limit, where it starts.
class TokenBucket {
 public:
  TokenBucket(double rate, double limit) : rate_(rate), limit_(limit), credit_(limit) {}

  double credit() const { return std::min(credit_ + rate_ * since_.seconds(), limit_); }
  // The credit may become negative.
  void spend(double amount) {
    credit_ = credit() - amount;
    since_ = {};
  }
  bool try_spend(double amount) {
    const bool can_pay = credit() >= amount;
    if (can_pay) spend(amount);
    return can_pay;
  }

 private:
  double rate_;
  double limit_;
  double credit_;
  Stopwatch since_;
};

}  // namespace kiai
