#include "backend/cpu/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "backend/cpu/runner.h"
#include "base/channel.h"
#include "base/thread_group.h"

namespace kiai {
namespace {

class WorkerPool {
 public:
  explicit WorkerPool(int threads) {
    for (int i = 0; i < threads; ++i) {
      threads_.start([this](const std::stop_token& /*stop*/) {
        while (const auto job = jobs_.pop()) (*job)();
      });
    }
  }
  ~WorkerPool() { jobs_.close(); }

  void post(std::function<void()> job) { jobs_.push(std::move(job)); }

 private:
  Channel<std::function<void()>> jobs_{1024};
  ThreadGroup threads_;
};

class CpuBatch final : public HostBatch {
 public:
  CpuBatch(const BatchShape& shape, int threads, WorkerPool* pool)
      : HostBatch(shape),
        pool_(pool),
        runners_(std::min(threads, shape.capacity)),
        largest_group_(std::min(cpu::Runner::best_group(shape.size), shape.capacity)) {}
  ~CpuBatch() override { wait_for_workers(); }

 private:
  void start(const NetHandle& net) override {
    if (net != net_) {
      net_ = nullptr;  // In case a runner cannot be made.
      for (auto& runner : runners_) {
        runner.emplace(dynamic_cast<const cpu::PackedNet&>(*net), shape().size, largest_group_);
      }
      net_ = net;
    }
    const int threads = static_cast<int>(runners_.size());
    next_position_ = 0;
    group_ = std::clamp(size() / threads, 1, largest_group_);
    if (pool_ == nullptr) return drain(*runners_.front());

    const int workers = std::min(size(), threads);
    busy_workers_ = workers;
    for (int i = 0; i < workers; ++i) {
      pool_->post([this, i] {
        drain(*runners_[i]);
        const std::scoped_lock lock(mutex_);
        if (--busy_workers_ == 0) idle_.notify_one();
      });
    }
  }

  void finish() override { wait_for_workers(); }

  void drain(cpu::Runner& runner) {
    for (int first = 0; (first = next_position_.fetch_add(group_)) < size();) {
      const int count = std::min(group_, size() - first);
      for (int i = 0; i < count; ++i) runner.set_input(i, input(first + i));
      runner.run(count);
      for (int i = 0; i < count; ++i) runner.copy_output(i, output_row(first + i));
    }
  }

  void wait_for_workers() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [&] { return busy_workers_ == 0; });
  }

  WorkerPool* pool_;
  NetHandle net_;  // The net that the runners refer to.
  std::vector<std::optional<cpu::Runner>> runners_;
  int largest_group_;
  int group_ = 1;  // Positions that a thread takes at a time.
  std::atomic<int> next_position_ = 0;
  std::mutex mutex_;
  std::condition_variable idle_;
  int busy_workers_ = 0;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads)
      : threads_(threads), pool_(threads > 1 ? std::make_unique<WorkerPool>(threads) : nullptr) {}

  BackendInfo info() const override { return {.name = "cpu", .device = kernels_.name}; }
  NetHandle load(const Graph& graph) override {
    return std::make_shared<cpu::PackedNet>(kernels_, graph);
  }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CpuBatch>(shape, threads_, pool_.get());
  }

 private:
  const cpu::Kernels& kernels_ = cpu::best_kernels();
  int threads_;
  std::unique_ptr<WorkerPool> pool_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(std::max(threads, 1));
}

}  // namespace kiai
