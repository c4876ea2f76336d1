// Hands a run's last state to the pages that are open when its program ends. Polling would miss it,
// so each page keeps one request waiting until then (long polling). Safe from any thread.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

namespace kiai::web_api {

class RunEnding {
 public:
  // Each holds one of the server's threads, and one of a browser's six connections to it.
  static constexpr int kMostWaiting = 4;

  // Blocks until `announce`, and returns its JSON. Returns "null" sooner if newer callers need
  // its place: there is no telling whether its page is still open.
  std::string wait();

  // Calls `describe` only if a page has ever waited.
  void announce(const std::function<std::string()>& describe);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t callers_ = 0;
  std::optional<std::string> ending_;
};

}  // namespace kiai::web_api
