// A lock for sections of some microseconds that many threads want. Waking a thread that sleeps on
// a std::mutex takes longer than that, and the lock lies idle meanwhile. So a thread spins for it
// at first, and sleeps only once the wait has proved long.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/stopwatch.h"

namespace kiai {

// A wait that should be short. If it is not, it yields the core, and then naps.
class SpinWait {
 public:
  void pause();
  // As of a recent pause.
  double seconds() const { return seconds_; }

 private:
  Stopwatch clock_;
  double seconds_ = 0;
  unsigned pauses_ = 0;
};

class SpinLock {
 public:
  void lock() {
    if (!try_lock()) wait_and_lock();
  }
  void unlock() {
    if (state_.exchange(State::kFree) == State::kHeldWithSleepers) state_.notify_one();
  }

 private:
  // NOLINTNEXTLINE(performance-enum-size): the system sleeps on words of this size.
  enum class State : std::uint32_t { kFree, kHeld, kHeldWithSleepers };

  bool try_lock() {
    State free = State::kFree;
    return state_.compare_exchange_strong(free, State::kHeld, std::memory_order_acquire);
  }
  void wait_and_lock();

  alignas(64) std::atomic<State> state_ = State::kFree;
};

}  // namespace kiai
