#include "base/threads/spin_lock.h"

#include <thread>

namespace kiai {
namespace {

constexpr double kLongestSpin = 300e-6;

// The holder may be the other thread of this core.
void spare_the_core() {
#ifdef __x86_64__
  for (int i = 0; i < 8; ++i) __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace

void SpinWait::pause() {
  constexpr double kLongestYield = 10e-3;
  constexpr int kPausesPerLook = 16;  // The clock and the scheduler slow that other thread too.
  spare_the_core();
  if (++pauses_ % kPausesPerLook != 0) return;
  seconds_ = clock_.seconds();
  if (seconds_ > kLongestYield) {
    std::this_thread::sleep_for(Seconds(kLongestSpin));
  } else if (seconds_ > kLongestSpin) {
    std::this_thread::yield();
  }
}

void SpinLock::wait_and_lock() {
  for (SpinWait wait; wait.seconds() <= kLongestSpin; wait.pause()) {
    if (state_.load(std::memory_order_relaxed) == State::kFree && try_lock()) return;
  }
  // A thread that wakes cannot tell whether others still sleep, so it takes the lock as if they do.
  while (state_.exchange(State::kHeldWithSleepers) != State::kFree) {
    state_.wait(State::kHeldWithSleepers);
  }
}

}  // namespace kiai
