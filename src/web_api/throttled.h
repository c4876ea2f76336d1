// A value that is worked out again only when enough time has passed. However many people look, and
// however large a run grows, that keeps its cost to a fixed share of one core. Safe from any
// thread.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/os/system.h"
#include "base/stopwatch.h"

namespace kiai::web_api {

template <class T>
class Throttled {
 public:
  static constexpr double kShareOfCore = 0.005;
  static constexpr double kShortestSeconds = 0.5;

  // Only one `compute` runs at a time.
  template <class Compute>
  std::shared_ptr<const T> get(Compute compute) {
    const std::scoped_lock lock(mutex_);
    if (value_ && age_.seconds() < lifetime_) return value_;
    const double before = thread_seconds();
    value_ = std::make_shared<const T>(compute());
    lifetime_ = std::max(kShortestSeconds, (thread_seconds() - before) / kShareOfCore);
    age_ = {};
    return value_;
  }

  // The next `get` works it out again.
  void expire() {
    const std::scoped_lock lock(mutex_);
    value_.reset();
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const T> value_;
  Stopwatch age_;
  double lifetime_ = 0;
};

}  // namespace kiai::web_api
