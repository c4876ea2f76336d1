#include "backend/factory.h"

#include <fmt/format.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/measure/speed.h"
#include "backend/opencl/opencl_backend.h"
#include "backend/reference/reference_backend.h"
#include "base/log.h"
#include "base/os/system.h"

namespace kiai::backend {
namespace {

using Graphs = std::vector<const net::Graph*>;

// Which back ends can honour the options that are set.
class Demands {
 public:
  explicit Demands(const BackendConfig& config) {
    using enum BackendKind;
    const BackendConfig usual;
    const Precision precision = config.precision;
    note(config.kernels != usual.kernels, "--kernels", {kCuda}, "CUDA");
    note(config.shared_kilobytes != usual.shared_kilobytes, "--shared-kb", {kCuda}, "CUDA");
    note(precision == Precision::kInt8, "--precision int8", {kCuda, kCpu}, "CUDA or CPU");
    note(precision == Precision::kFp16, "--precision fp16", {kCuda, kOpenCl}, "CUDA or OpenCL");
    note(precision == Precision::kFp32, "--precision fp32", {kOpenCl, kCpu, kReference},
         "OpenCL or CPU");
    note(config.gpus != usual.gpus, "--gpus", {kCuda, kOpenCl}, "CUDA or OpenCL");
    note(!config.tile.empty(), "--tile", {kCuda, kOpenCl}, "CUDA or OpenCL");
    note(!config.instructions.empty(), "--instructions", {kCpu}, "CPU");
  }

  bool allow(BackendKind kind) const { return !objections_.contains(kind); }
  void require(BackendKind kind) const {
    if (!allow(kind)) throw UsageError(objections_.at(kind));
  }

 private:
  void note(bool is_set, std::string_view option, const std::vector<BackendKind>& able,
            std::string_view their_names) {
    using enum BackendKind;
    for (const BackendKind kind : {kCuda, kOpenCl, kCpu, kReference}) {
      if (!is_set || std::ranges::count(able, kind) > 0) continue;
      objections_.emplace(kind, fmt::format("{} needs the {} back end", option, their_names));
    }
  }

  std::map<BackendKind, std::string> objections_;
};

std::unique_ptr<Backend> make_named(BackendKind kind, const BackendConfig& config,
                                    const Graphs& graphs) {
  if (kind == BackendKind::kReference) return make_reference_backend();
  if (kind == BackendKind::kCpu) return make_cpu_backend(config);
  const bool is_cuda = kind == BackendKind::kCuda;
  std::unique_ptr<Backend> backend = (is_cuda ? make_cuda_backend : make_opencl_backend)(config);
  for (const net::Graph* graph : graphs)
    (is_cuda ? require_cuda_support : require_opencl_support)(*graph);
  return backend;
}

// The search for a device under `auto`.
class Survey {
 public:
  Survey(const BackendConfig& config, const Graphs& graphs)
      : config_(config), graphs_(graphs), demands_(config) {}

  std::unique_ptr<Backend> choose() {
    attempt(BackendKind::kCuda, [&] { enter(BackendKind::kCuda, config_); });
    // Tensor cores leave all else far behind, so they need not race.
    if (contenders_.empty() || !has_tensor_cores(config_)) {
      attempt(BackendKind::kOpenCl, [&] { enter_opencl(); });
      attempt(BackendKind::kCpu, [&] { enter(BackendKind::kCpu, config_); });
    }
    if (contenders_.empty()) {
      if (faults_.empty() && absence_.empty()) demands_.require(BackendKind::kCuda);
      throw Error(faults_.empty() ? absence_ : faults_.front());
    }
    std::unique_ptr<Backend> best = fastest_of(std::move(contenders_), faults_);
    if (!best) throw Error(faults_.front());
    const BackendInfo info = best->info();
    const std::string winner = info.name == "cpu"      ? "CPU"
                               : info.name == "opencl" ? info.device + " through OpenCL"
                                                       : info.device;
    for (const std::string& fault : faults_) {
      log_line(fmt::format("Using the {}, because {}", winner, fault));
    }
    return best;
  }

 private:
  void attempt(BackendKind kind, const auto& action) {
    if (!demands_.allow(kind)) return;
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

  void enter(BackendKind kind, const BackendConfig& config) {
    const int copies = kind == BackendKind::kCpu ? usable_cores() : 1;
    contenders_.push_back({make_named(kind, config, graphs_), copies});
  }

  // On a CPU, OpenCL is always slower than our own kernels.
  void enter_opencl() {
    if (config_.names_gpus || !demands_.allow(BackendKind::kCpu)) {
      return enter(BackendKind::kOpenCl, config_);
    }
    const std::vector<OpenClDeviceInfo> devices = opencl_devices();
    BackendConfig one = config_;
    for (int number = 0; number < std::ssize(devices) && devices[number].is_gpu; ++number) {
      one.gpus = {number};
      attempt(BackendKind::kOpenCl, [&] { enter(BackendKind::kOpenCl, one); });
    }
  }

  const BackendConfig& config_;
  const Graphs& graphs_;
  Demands demands_;
  std::vector<Contender> contenders_;
  std::vector<std::string> faults_;  // Of devices that are there, and cannot be used.
  std::string absence_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const BackendConfig& config, const Graphs& graphs) {
  if (config.kind == BackendKind::kAuto) return Survey(config, graphs).choose();
  Demands(config).require(config.kind);
  return make_named(config.kind, config, graphs);
}

}  // namespace kiai::backend
