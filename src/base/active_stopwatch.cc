#include "base/active_stopwatch.h"

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "base/stopwatch.h"

namespace kiai {
namespace {

// No signal announces every kind of suspension. So a thread reads the clock ten times a second,
// and a much longer gap between two readings means that the process did not run.
class ActiveClock {
 public:
  double read() {
    const std::scoped_lock lock(mutex_);
    return advance();
  }

 private:
  static constexpr Seconds kReadingInterval{0.1};
  static constexpr double kShortestSuspension = 0.75;

  double advance() {
    const double now = wall_.seconds();
    const double gap = now - std::exchange(last_reading_, now);
    if (gap < kShortestSuspension) active_ += gap;
    return active_;
  }

  void keep_reading(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      stopped_.wait_for(lock, stop, kReadingInterval, [] { return false; });
      advance();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  Stopwatch wall_;
  double last_reading_ = 0;
  double active_ = 0;
  std::jthread reader_{[this](const std::stop_token& stop) { keep_reading(stop); }};
};

}  // namespace

double active_seconds() {
  static ActiveClock clock;
  return clock.read();
}

}  // namespace kiai
