// A lock for sections of some microseconds that many threads want. Waking a thread that sleeps on
// a std::mutex takes longer than that, and the lock lies idle meanwhile.
#pragma once

#include <atomic>

namespace kiai {

class SpinLock {
 public:
  void lock() {
    if (!try_lock()) wait_and_lock();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  bool try_lock() { return !is_held_.exchange(true, std::memory_order_acquire); }
  // Falls back on naps if the holder takes long.
  void wait_and_lock();

  alignas(64) std::atomic<bool> is_held_ = false;
};

}  // namespace kiai
