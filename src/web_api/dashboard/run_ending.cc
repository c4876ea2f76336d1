#include "web_api/dashboard/run_ending.h"

namespace kiai::web_api {

std::string RunEnding::wait() {
  std::unique_lock lock(mutex_);
  const std::int64_t caller = ++callers_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return ending_ || callers_ >= caller + kMostWaiting; });
  return ending_.value_or("null");
}

void RunEnding::announce(const std::function<std::string()>& describe) {
  const std::scoped_lock lock(mutex_);
  try {
    ending_ = callers_ > 0 ? describe() : "null";
  } catch (const std::exception&) {
    ending_ = "null";  // The run cannot be read, and the server must stop all the same.
  }
  changed_.notify_all();
}

}  // namespace kiai::web_api
