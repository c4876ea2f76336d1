#include "backend/factory.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/cpu/cpu_backend.h"
#include "backend/measure/speed.h"
#include "backend/wrappers/fault_checks.h"
#include "backend/wrappers/multi_device.h"
#include "backend/wrappers/self_play_int8.h"
#include "base/log.h"
#include "base/os/system.h"

namespace kiai::backend {
namespace {

using Graphs = std::vector<const net::Graph*>;

const BackendEntry& named_entry(const BackendConfig& config) {
  const BackendEntry& entry = entry_of(config.kind);
  if (const auto objection = entry.objection_to(config)) throw UsageError(*objection);
  return entry;
}

std::unique_ptr<Backend> open_checked(const BackendEntry& entry, const BackendConfig& config,
                                      int number) {
  std::unique_ptr<Backend> device = entry.open(config, number);
  FaultChecks checks{.compares_with_reference = !entry.runs_on_host};
  const bool is_fp16 = device->info().is_fp16;
  if (is_fp16 && entry.open_in_fp32 != nullptr) {
    checks.fallbacks.push_back(
        {"same device", [&entry, config, number] { return entry.open_in_fp32(config, number); }});
  }
  if (is_fp16 || !entry.runs_on_host) {
    checks.fallbacks.push_back({"CPU", [] { return make_cpu_backend(); }});
  }
  return with_fault_checks(std::move(device), std::move(checks));
}

std::unique_ptr<Backend> open_devices(const BackendEntry& entry, const BackendConfig& config,
                                      const std::vector<int>& numbers, const Graphs& graphs) {
  std::vector<std::unique_ptr<Backend>> devices;
  devices.reserve(numbers.size());
  for (const int number : numbers) devices.push_back(open_checked(entry, config, number));
  for (const net::Graph* graph : graphs) entry.require_support(*graph);
  return combine_devices(std::move(devices));
}

class AutoChoice {
 public:
  AutoChoice(const BackendConfig& config, const Graphs& graphs)
      : config_(config), graphs_(graphs) {}

  std::unique_ptr<Backend> choose() {
    for (const BackendEntry& entry : backend_table()) {
      if (entry.devices_for_auto == nullptr || entry.objection_to(config_)) continue;
      note_failure_of([&] { open_candidates(entry); });
      if (has_clear_winner_) break;
    }
    std::unique_ptr<Backend> best = fastest_of(std::move(candidates_), faults_);
    if (!best) explain_failure();
    const BackendInfo info = best->info();
    for (const std::string& fault : faults_) {
      log_line(fmt::format("Using --backend {} ({}), because {}", info.name, info.device, fault));
    }
    return best;
  }

 private:
  void open_candidates(const BackendEntry& entry) {
    // Where an option rules out the CPU, even a device that is slower than the CPU is of use.
    if (!config_.named_gpus.empty() || entry_of(BackendKind::kCpu).objection_to(config_)) {
      return open_candidate(entry, config_.gpus());
    }
    for (const int number : entry.devices_for_auto()) {
      note_failure_of([&] { open_candidate(entry, {number}); });
    }
  }

  void open_candidate(const BackendEntry& entry, const std::vector<int>& numbers) {
    std::unique_ptr<Backend> backend = open_devices(entry, config_, numbers, graphs_);
    if (std::ranges::all_of(numbers, entry.needs_no_timing)) {
      has_clear_winner_ = true;
      candidates_.clear();
    }
    candidates_.push_back({std::move(backend), entry.runs_on_host ? usable_cores() : 1});
  }

  void note_failure_of(const auto& action) {
    try {
      action();
    } catch (const NoDevice& error) {
      if (absence_.empty()) absence_ = error.what();
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      faults_.emplace_back(error.what());
    }
  }

  [[noreturn]] void explain_failure() const {
    if (!faults_.empty()) throw Error(faults_.front());
    if (!absence_.empty()) throw Error(absence_);
    throw UsageError(backend_table().front().objection_to(config_).value_or(
        "these options need a back end that `auto` does not try; name it with --backend"));
  }

  const BackendConfig& config_;
  const Graphs& graphs_;
  std::vector<TimedBackend> candidates_;
  bool has_clear_winner_ = false;
  std::vector<std::string> faults_;  // Of devices that are there but cannot be used.
  std::string absence_;              // Why the first back end that has no device has none.
};

}  // namespace

std::unique_ptr<Backend> make_backend(const BackendConfig& config, const Graphs& graphs) {
  std::unique_ptr<Backend> backend =
      config.kind == BackendKind::kAuto
          ? AutoChoice(config, graphs).choose()
          : open_devices(named_entry(config), config, config.gpus(), graphs);
  const BackendInfo info = backend->info();
  const bool gains_from_int8 =
      config.precision == Precision::kAuto && info.name == entry_of(BackendKind::kCuda).name;
  if (config.is_for_self_play && (info.wants_int8 || gains_from_int8)) {
    return with_self_play_int8(std::move(backend));
  }
  return backend;
}

std::unique_ptr<Backend> make_unchecked_backend(const BackendConfig& config) {
  return named_entry(config).open(config, config.gpus().front());
}

}  // namespace kiai::backend
