#include "base/spin_lock.h"

#include <thread>

#include "base/stopwatch.h"

namespace kiai {
namespace {

// The holder may be the other thread of this core.
void spare_the_core() {
#ifdef __x86_64__
  for (int i = 0; i < 4; ++i) __builtin_ia32_pause();
#endif
}

}  // namespace

void SpinLock::wait_and_lock() {
  constexpr double kLongestSpin = 300e-6;
  constexpr double kLongestYield = 10e-3;
  const Stopwatch clock;
  while (is_held_.load(std::memory_order_relaxed) || !try_lock()) {
    const double waited = clock.seconds();
    if (waited > kLongestYield) {
      std::this_thread::sleep_for(Seconds(kLongestSpin));
    } else if (waited > kLongestSpin) {
      std::this_thread::yield();
    } else {
      spare_the_core();
    }
  }
}

}  // namespace kiai
