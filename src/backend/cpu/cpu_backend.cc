#include "backend/cpu/cpu_backend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "backend/cpu/runner.h"
#include "backend/wrappers/audit.h"
#include "backend/wrappers/overflow.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "base/text/text.h"
#include "base/threads/channel.h"
#include "base/threads/thread_group.h"

namespace kiai::backend {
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

struct CpuNet final : LoadedNet {
  CpuNet(const cpu::Kernels& kernels, const net::Graph& source)
      : LoadedNet(source), fp32(kernels, source) {}

  std::string_view kernels(go::BoardSize /*size*/, int /*boards*/) const override {
    return trusts_int8 ? int8->int8_unit->name : fp32.unit.name;
  }
  bool is_int8() const override { return trusts_int8; }

  cpu::PackedNet fp32;
  // Only with INT8.
  std::optional<cpu::PackedNet> int8;
  std::shared_ptr<const net::Graph> graph;
  Auditor* auditor = nullptr;
  mutable std::atomic<bool> trusts_int8 = false;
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
    auto own = std::dynamic_pointer_cast<const CpuNet>(net);
    if (const bool is_int8 = own->is_int8(); own != net_ || is_int8 != is_int8_) {
      net_ = nullptr;  // In case a runner cannot be made.
      for (auto& runner : runners_) {
        runner.emplace(is_int8 ? *own->int8 : own->fp32, shape().size, largest_group_);
      }
      net_ = std::move(own);
      is_int8_ = is_int8;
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

  void finish() override {
    wait_for_workers();
    if (is_int8_) audit_int8();
    require_no_overflow(*this);
  }

  void audit_int8() {
    if (!net_->auditor->has_failed_in_int8(net_->graph)) {
      return net_->auditor->observe(net_->graph, *this, /*is_int8=*/true);
    }
    if (net_->trusts_int8.exchange(false)) {
      log_line("Using fp32 from now on, because the CPU gave a wrong answer in INT8");
    }
    start(net_);
    wait_for_workers();
  }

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
  std::shared_ptr<const CpuNet> net_;  // The net that the runners refer to.
  bool is_int8_ = false;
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
  CpuBackend(const cpu::Kernels& kernels, const cpu::Int8Kernels* int8, int threads)
      : kernels_(kernels),
        int8_(int8),
        threads_(threads),
        pool_(threads > 1 ? std::make_unique<WorkerPool>(threads) : nullptr) {
    if (int8 != nullptr) auditor_.emplace("CPU");
  }

  BackendInfo info() const override {
    return {.name = "cpu", .device = kernels_.name, .wants_int8 = int8_ != nullptr};
  }

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Ranges& ranges) override {
    const auto net = std::make_shared<CpuNet>(kernels_, graph);
    if (int8_ == nullptr || ranges.empty()) return net;
    net->trusts_int8 = !net->int8.emplace(kernels_, graph, int8_, ranges).int8_weights.empty();
    net->graph = std::make_shared<net::Graph>(graph);
    net->auditor = &*auditor_;
    return net;
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CpuBatch>(shape, threads_, pool_.get());
  }

 private:
  const cpu::Kernels& kernels_;
  const cpu::Int8Kernels* int8_;
  int threads_;
  std::unique_ptr<WorkerPool> pool_;
  std::optional<Auditor> auditor_;
};

// Those that the config names, or else the best, if any.
template <class Set>
const Set* choose_among(const std::vector<const Set*>& usable, const BackendConfig& config) {
  for (const Set* set : usable) {
    if (to_lower(set->name) == to_lower(config.instructions)) return set;
  }
  return usable.empty() ? nullptr : usable.front();
}

}  // namespace

std::vector<std::string> cpu_instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Kernels* set : cpu::usable_kernels()) names.emplace_back(set->name);
  for (const cpu::Int8Kernels* set : cpu::usable_int8_kernels()) names.emplace_back(set->name);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const BackendConfig& config,
                                          const cpu::Int8Kernels* int8) {
  if (!config.instructions.empty() &&
      std::ranges::count(cpu_instruction_sets(), to_lower(config.instructions), to_lower) == 0) {
    throw UsageError(fmt::format("this processor has no instruction set '{}'; it has {}",
                                 config.instructions, fmt::join(cpu_instruction_sets(), ", ")));
  }
  if (config.precision == Precision::kInt8 && int8 == nullptr) {
    int8 = choose_among(cpu::usable_int8_kernels(), config);
    if (int8 == nullptr) log_line("Using fp32, because this processor has no 8-bit dot product");
  }
  return std::make_unique<CpuBackend>(*choose_among(cpu::usable_kernels(), config), int8,
                                      std::max(config.cpu_threads, 1));
}

double measure_cpu_peak(const BackendConfig& config) {
  constexpr int kTrials = 20;
  const cpu::Kernels& kernels = *choose_among(cpu::usable_kernels(), config);
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Stopwatch clock;
    const double operations = kernels.exercise();
    best = std::max(best, operations / clock.seconds());
  }
  return best;
}

}  // namespace kiai::backend
