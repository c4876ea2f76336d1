// Compares a device's answers with the reference back end's, so that a faulty device is named and
// not trusted. The tolerance is wide: this catches wrong answers, not small errors.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

Error wrong_answers_from(std::string_view device);

// Runs two tiny nets, which takes milliseconds. Throws if an answer is wrong.
void run_self_test(Backend& backend);
// The same with a tiny transformer.
void run_transformer_self_test(Backend& backend);

// Evaluates a position again now and then, on a thread of its own that takes about 2% of one core.
// Leela Zero checks its GPU against the CPU in the same way.
class SpotChecker {
 public:
  using Alarm = std::shared_ptr<std::atomic<bool>>;

  SpotChecker();

  // `batch` holds answers from `graph`. If the checker is idle it copies one row, and later sets
  // `alarm` if that row is wrong. Any thread may call it, and it never waits for a check.
  void offer(const std::shared_ptr<const net::Graph>& graph, const Batch& batch, bool is_int8,
             const Alarm& alarm);

  std::int64_t samples_checked() const { return samples_checked_; }

 private:
  struct Sample {
    std::shared_ptr<const net::Graph> graph;
    go::BoardSize size;
    std::vector<std::uint32_t> points;
    std::vector<float> globals;
    std::vector<float> outputs;
    bool is_int8;
    Alarm alarm;
  };

  void check(Sample& sample, const std::stop_token& stop);
  void work(const std::stop_token& stop);

  std::atomic<bool> wants_sample_ = true;
  std::atomic<std::int64_t> samples_checked_ = 0;
  std::mutex mutex_;
  std::condition_variable_any has_sample_;
  std::optional<Sample> sample_;
  std::jthread thread_;  // Last, so that it ends before the rest.
};

}  // namespace kiai::backend
