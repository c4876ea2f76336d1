// What a user may choose about the back end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiai {
class Options;
}

namespace kiai::backend {

enum class BackendKind : std::uint8_t { kAuto, kCuda, kOpenCl, kCpu, kReference };

enum class CudaKernels : std::uint8_t {
  kAuto,    // The fastest for the card, the net and the batch.
  kOnChip,  // The whole net in one kernel if it fits, and otherwise kWgmma.
  // The two families that run any net, layer by layer.
  kMma,
  kWgmma,
};

enum class Precision : std::uint8_t { kAuto, kFp32, kFp16, kInt8 };

struct BackendConfig {
  BackendKind kind = BackendKind::kAuto;
  CudaKernels kernels = CudaKernels::kAuto;
  int cpu_threads = 1;  // That share one batch. With 1, each caller computes its own.
  std::vector<int> gpus{0};
  bool names_gpus = false;  // Otherwise `auto` may take another OpenCL device than the first.
  Precision precision = Precision::kAuto;
  int shared_kilobytes = 1024;  // The most that a fused kernel's block may take.
  std::string tile;             // A convolution kernel to use wherever it fits.
  std::string instructions;     // The CPU's, by name; empty for the best.

  // Declares `backend`, `kernels` and `gpus`.
  void declare(Options& options);
  void declare_gpus(Options& options);
  // For commands that load their nets as Models.
  void declare_precision(Options& options);
  // Declares what only a benchmark needs: `shared-kb`, `tile` and `instructions`.
  void declare_limits(Options& options);
};

}  // namespace kiai::backend
