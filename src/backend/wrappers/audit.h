// Checks of a device against the reference back end, so that a faulty one is named and not trusted.
// They compare raw outputs, and so catch wrong answers rather than small errors.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// Runs two tiny nets, which takes milliseconds. Throws if an answer is wrong.
void audit_at_start(Backend& backend);

// Repeats a position now and then on a thread of its own, which takes about 2% of one core.
class Auditor {
 public:
  explicit Auditor(std::string device);

  // `batch` holds the device's answers from `graph`. Throws if any earlier sample in fp16 was
  // wrong. Any thread may call it.
  void observe(const std::shared_ptr<const net::Graph>& graph, const Batch& batch,
               bool is_int8 = false);
  // For that the net may be to blame, so it does not count against the card.
  bool has_failed_in_int8(const std::shared_ptr<const net::Graph>& graph);

  std::int64_t samples_passed() const { return samples_passed_; }

 private:
  struct Sample {
    std::shared_ptr<const net::Graph> graph;
    go::BoardSize size;
    std::vector<std::uint32_t> points;
    std::vector<float> globals;
    std::vector<float> outputs;
    bool is_int8;
  };

  void check(Sample& sample, const std::stop_token& stop);
  void work(const std::stop_token& stop);

  std::string device_;
  std::atomic<bool> wants_sample_ = true;
  std::atomic<bool> has_failed_ = false;
  std::atomic<std::int64_t> samples_passed_ = 0;
  std::mutex mutex_;
  std::condition_variable_any has_sample_;
  std::optional<Sample> sample_;
  std::vector<std::shared_ptr<const net::Graph>> failed_in_int8_;
  std::jthread thread_;  // Last, so that it ends before the rest.
};

}  // namespace kiai::backend
