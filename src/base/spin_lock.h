// A lock for sections of some microseconds that many threads want. Waking a thread that sleeps on
// a std::mutex takes longer than that, and the lock lies idle meanwhile.
#pragma once

#include <atomic>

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
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  bool try_lock() { return !is_held_.exchange(true, std::memory_order_acquire); }
  void wait_and_lock();

  alignas(64) std::atomic<bool> is_held_ = false;
};

}  // namespace kiai
