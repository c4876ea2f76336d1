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
  CpuNet(const net::Graph& source, const cpu::Kernels& kernels, const cpu::Int8Kernels* int8,
         const Int8Ranges& ranges)
      : LoadedNet(source), packed(kernels, source, int8, ranges) {}

  std::string_view kernels(go::BoardSize /*size*/, int /*boards*/) const override {
    return is_int8() ? packed.int8_unit->name : packed.unit.name;
  }
  bool is_int8() const override { return !packed.int8_weights.empty(); }

  cpu::PackedNet packed;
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
      const cpu::PackedNet& packed = dynamic_cast<const CpuNet&>(*net).packed;
      for (auto& runner : runners_) runner.emplace(packed, shape().size, largest_group_);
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
  CpuBackend(const cpu::Kernels& kernels, const cpu::Int8Kernels* int8, int threads)
      : kernels_(kernels),
        int8_(int8),
        threads_(threads),
        pool_(threads > 1 ? std::make_unique<WorkerPool>(threads) : nullptr) {}

  BackendInfo info() const override {
    return {.name = "cpu", .device = kernels_.name, .wants_int8 = int8_ != nullptr};
  }

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    return std::make_shared<CpuNet>(graph, kernels_, int8_,
                                    int8_ != nullptr ? fit.ranges : Int8Ranges());
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CpuBatch>(shape, threads_, pool_.get());
  }

 private:
  const cpu::Kernels& kernels_;
  const cpu::Int8Kernels* int8_;
  int threads_;
  std::unique_ptr<WorkerPool> pool_;
};

// The kernels that the config names, or else the fastest. Null if there are none.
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

BackendEntry cpu_entry() {
  return {
      .name = "cpu",
      .title = "CPU",
      .open = [](const BackendConfig& config, int /*device*/) { return make_cpu_backend(config); },
      .precisions = {Precision::kFp32, Precision::kInt8},
      .options = {"instructions"},
      .runs_on_host = true,
      .devices_for_auto = [] { return std::vector{0}; }};
}

double measure_cpu_peak(const BackendConfig& config) {
  constexpr int kTrials = 20;
  const cpu::Kernels& kernels = *choose_among(cpu::usable_kernels(), config);
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Stopwatch clock;
    const double operations = kernels.multiply_adds_only();
    best = std::max(best, operations / clock.seconds());
  }
  return best;
}

}  // namespace kiai::backend
