#include "backend/wrappers/fault_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "backend/wrappers/spot_check.h"
#include "base/log.h"

namespace kiai::backend {
namespace {

// Whether a value is no number, or is so large that it would become infinite when decoded.
bool has_overflow(std::span<const float> outputs) {
  // Scores are scaled and then squared. A trained net stays below a few thousand.
  constexpr float kLargestOutput = 1e15F;
  // With no early exit, the compiler vectorises the loop.
  int faults = 0;
  for (const float value : outputs) {
    faults |= static_cast<int>(!(std::fabs(value) <= kLargestOutput));
  }
  return faults != 0;
}

SpotChecker::Alarm make_alarm() { return std::make_shared<std::atomic<bool>>(false); }

// What the nets and batches of one device share. Any thread may use it.
class CheckedDevice {
 public:
  CheckedDevice(std::unique_ptr<Backend> device, FaultChecks wanted)
      : backend(std::move(device)),
        info(backend->info()),
        checks(std::move(wanted)),
        opened_(checks.fallbacks.size()),
        has_failed_(checks.fallbacks.size()) {
    if (checks.compares_with_reference || info.wants_int8) spot_checker.emplace();
  }

  // Null if it has failed before.
  Backend* open_fallback(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    if (has_failed_[index]) return nullptr;
    if (!opened_[index]) {
      log_line(fmt::format(
          "The {} gave an answer that is no number: either this net overflows {} or the device is "
          "faulty. Such positions are redone in fp32 on the {}, which is slower",
          info.device, name_of(info.usual_precision()), checks.fallbacks[index].place));
      opened_[index] = checks.fallbacks[index].open();
    }
    return opened_[index].get();
  }

  void give_up_on_fallback(std::size_t index, const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (has_failed_[index]) return;
    has_failed_[index] = true;
    log_line(fmt::format("Positions cannot be redone on the {}, because {}",
                         checks.fallbacks[index].place, error.what()));
  }

  const std::unique_ptr<Backend> backend;
  const BackendInfo info;
  const FaultChecks checks;
  const SpotChecker::Alarm is_faulty = make_alarm();
  std::optional<SpotChecker> spot_checker;

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Backend>> opened_;  // By fallback.
  std::vector<bool> has_failed_;                  // By fallback.
};

class CheckedNet final : public LoadedNet {
 public:
  CheckedNet(CheckedDevice& device, const net::Graph& source, const Int8Fit& fit)
      : LoadedNet(source),
        device_(device),
        loaded_(device.backend->load_int8(source, fit)),
        graph_(loaded_->graph()),
        on_fallbacks_(device.checks.fallbacks.size()) {
    const bool needs_graph = device.checks.compares_with_reference || loaded_->is_int8() ||
                             !device.checks.fallbacks.empty();
    if (needs_graph && !graph_) graph_ = std::make_shared<net::Graph>(source);
  }

  std::string_view kernels(go::BoardSize size, int boards) const override {
    return on_device()->kernels(size, boards);
  }
  bool is_int8() const override { return on_device()->is_int8(); }
  std::shared_ptr<const net::Graph> graph() const override { return graph_; }

  // The same, without the cost of counting a reference.
  const std::shared_ptr<const net::Graph>& kept_graph() const { return graph_; }
  const NetHandle& on_device() const { return has_left_int8_ ? after_int8_ : loaded_; }

  const NetHandle& on_fallback(std::size_t index, Backend& fallback) const {
    const std::scoped_lock lock(mutex_);
    if (!on_fallbacks_[index]) on_fallbacks_[index] = fallback.load(*graph_);
    return on_fallbacks_[index];
  }

  // The net may be to blame for a wrong answer in INT8, so that does not count against the device.
  const SpotChecker::Alarm& is_wrong_in_int8() const { return is_wrong_in_int8_; }

  void leave_int8() const {
    const std::scoped_lock lock(mutex_);
    if (has_left_int8_) return;
    after_int8_ = device_.backend->load(*graph_);
    has_left_int8_ = true;
    log_line(fmt::format("Using {} from now on, because this net gave a wrong answer in INT8",
                         name_of(device_.info.usual_precision())));
  }

 private:
  CheckedDevice& device_;
  NetHandle loaded_;
  std::shared_ptr<const net::Graph> graph_;  // Null if no check needs it.
  SpotChecker::Alarm is_wrong_in_int8_ = make_alarm();
  mutable std::mutex mutex_;  // Held while one of the handles below is loaded.
  mutable std::vector<NetHandle> on_fallbacks_;
  mutable NetHandle after_int8_;
  mutable std::atomic<bool> has_left_int8_ = false;
};

class CheckedBatch final : public WrappedBatch {
 public:
  CheckedBatch(CheckedDevice& device, const BatchShape& shape)
      : WrappedBatch(device.backend->make_batch(shape)),
        device_(device),
        on_fallbacks_(device.checks.fallbacks.size()) {}

 private:
  void start(const NetHandle& net) override {
    net_ = &dynamic_cast<const CheckedNet&>(*net);
    submit_to_device();
  }

  void submit_to_device() {
    const NetHandle& net = net_->on_device();
    is_int8_ = net->is_int8();
    submit_inner(net);
  }

  void finish() override {
    wait_for_inner();
    if (*device_.is_faulty) throw wrong_answers_from(device_.info.device);
    if (is_int8_ && (*net_->is_wrong_in_int8() || has_overflow(outputs()))) {
      net_->leave_int8();
      submit_to_device();
      wait_for_inner();
    }
    if (!is_int8_ && has_overflow(outputs())) redo_bad_rows();
    if (device_.spot_checker && (is_int8_ || device_.checks.compares_with_reference)) {
      device_.spot_checker->offer(net_->kept_graph(), *this, is_int8_,
                                  is_int8_ ? net_->is_wrong_in_int8() : device_.is_faulty);
    }
  }

  void redo_bad_rows() {
    for (std::size_t index = 0; index < on_fallbacks_.size(); ++index) {
      try {
        if (Backend* fallback = device_.open_fallback(index)) redo_bad_rows_on(*fallback, index);
      } catch (const Error& error) {
        // A card may well lack the memory for a second copy of the net.
        if (index + 1 == on_fallbacks_.size()) throw;
        device_.give_up_on_fallback(index, error);
      }
      if (!has_overflow(outputs())) return;
    }
    throw Error(
        "the net's outputs overflow, so it cannot play; its weights are damaged or have diverged. "
        "Use another net");
  }

  void redo_bad_rows_on(Backend& fallback, std::size_t index) {
    std::unique_ptr<Batch>& redone = on_fallbacks_[index];
    if (!redone) redone = fallback.make_batch(shape());
    redone->clear();
    std::vector<int> rows;
    for (int row = 0; row < size(); ++row) {
      if (!has_overflow(output(row))) continue;
      rows.push_back(row);
      copy_input(input(row), redone->add());
    }
    redone->submit(net_->on_fallback(index, fallback));
    redone->wait();
    for (int i = 0; i < redone->size(); ++i) {
      std::ranges::copy(redone->output(i), output_row(rows[i]).begin());
    }
  }

  CheckedDevice& device_;
  const CheckedNet* net_ = nullptr;  // Valid while it is in flight.
  bool is_int8_ = false;
  std::vector<std::unique_ptr<Batch>> on_fallbacks_;  // Each is null until it is needed.
};

class CheckedBackend final : public Backend {
 public:
  CheckedBackend(std::unique_ptr<Backend> backend, FaultChecks checks)
      : device_(std::move(backend), std::move(checks)) {}

  BackendInfo info() const override { return device_.backend->info(); }
  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }
  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    return std::make_shared<CheckedNet>(device_, graph, fit);
  }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<CheckedBatch>(device_, shape);
  }

 private:
  CheckedDevice device_;
};

}  // namespace

std::unique_ptr<Backend> with_fault_checks(std::unique_ptr<Backend> device, FaultChecks checks) {
  if (checks.compares_with_reference) run_self_test(*device);
  return std::make_unique<CheckedBackend>(std::move(device), std::move(checks));
}

}  // namespace kiai::backend
