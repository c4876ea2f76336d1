// The threads behind an AnalysisPool, and the queue of jobs that they take turns over. Where no
// thread can be started, whoever waits for a job does the pool's work meanwhile.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <thread>

#include "search/pool/analysis.h"
#include "search/pool/job.h"

namespace kiai::search {

class AnalysisWorkers {
 public:
  AnalysisWorkers(backend::Model model, PoolLayout layout);
  ~AnalysisWorkers();

  const backend::Model& model() const { return model_; }
  PoolLayout layout() const;
  void set_layout(PoolLayout layout);
  std::int64_t evaluations() const { return evaluations_; }

  // `job` has begun, and is not in the queue.
  void run(AnalysisJob& job, std::function<void()> on_done);
  // Whether the job has left the queue. If it failed, it is cleared and the failure thrown, once.
  bool wait_for(AnalysisJob& job, double seconds);
  // Asks the job to end as soon as it has a root, or with `at_once` even without.
  void end(AnalysisJob& job, bool at_once);

 private:
  struct Entry {
    AnalysisJob* job = nullptr;
    std::function<void()> on_done;
    int workers = 0;           // That are gathering, evaluating or applying for it.
    std::uint64_t rounds = 0;  // That advanced it.
    bool is_stalled = false;   // All it can do now is wait for those workers.
    bool wants_end = false;
    bool is_closing = false;  // No more workers may take it.
    std::exception_ptr failure;
  };
  using Queue = std::list<Entry>;

  // One job's part in one thread's batch.
  struct Assignment {
    Queue::iterator entry;
    std::uint64_t rounds_before = 0;
    bool is_only_job = false;
    bool has_advanced = false;
  };
  class Worker;

  Queue::iterator find(Queue& queue, const AnalysisJob& job);
  bool is_running(const AnalysisJob& job);
  void work_on_this_thread(const AnalysisJob& job, double seconds);
  // Takes the job that has waited longest. With `others`, it must be another on the same board, and
  // none is waited for.
  std::optional<Assignment> take(const std::stop_token& stop, std::span<const Assignment> others);
  void give_back(std::span<const Assignment> assignments, const std::exception_ptr& failure);
  void close_if_ended(Queue::iterator entry);

  backend::Model model_;
  std::atomic<std::int64_t> evaluations_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_ended_;
  Queue queue_;
  Queue failed_;

  mutable std::mutex layout_mutex_;
  PoolLayout layout_;
  std::optional<DelegationThread> delegate_;
  std::vector<std::jthread> threads_;
  std::unique_ptr<Worker> callers_worker_;  // Only where there are no threads.
};

}  // namespace kiai::search
