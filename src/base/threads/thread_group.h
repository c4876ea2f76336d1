// Threads that stop together and report their failures to the thread that owns them.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace kiai {

class ThreadGroup {
 public:
  ThreadGroup() = default;
  // Stops and joins, dropping any failure.
  ~ThreadGroup();

  // If `work` throws, the whole group is asked to stop.
  void start(std::function<void(const std::stop_token&)> work);

  void request_stop() { stop_.request_stop(); }

  // Waits for every thread, then throws the first failure.
  void join();

  // Throws the first failure so far, without waiting.
  void check() const;

 private:
  std::stop_source stop_;
  mutable std::mutex mutex_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

}  // namespace kiai
