// What a user may choose about the back end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/table.h"

namespace kiai {
class Options;
}

namespace kiai::backend {

enum class CudaKernels : std::uint8_t {
  kAuto,    // The fastest for the card, the net and the batch.
  kOnChip,  // The whole net in one kernel if it fits, and otherwise kWgmma.
  // The two families that run any net, layer by layer.
  kMma,
  kWgmma,
  // kMma with that precision of sums, and not the faster one.
  kMmaFp32,
  kMmaFp16,
  kTower,  // As kOnChip, for kiai's residual nets, but on any board and also in INT8.
};

struct BackendConfig {
  BackendKind kind = BackendKind::kAuto;
  CudaKernels kernels = CudaKernels::kAuto;
  int cpu_threads = 1;          // That share one batch. With 1, each caller computes its own.
  std::vector<int> named_gpus;  // Empty for `auto`.
  Precision precision = Precision::kAuto;
  int shared_kilobytes = 1024;  // The most that a fused kernel's block may take.
  std::string tile;             // A convolution kernel to use wherever it fits.
  std::string instructions;     // The CPU's, by name; empty for the best.
  // Many batches will be in flight, and Backend::load will often bring a new net. With CUDA, `auto`
  // precision is then INT8 where that is close enough; see wrappers/self_play_int8.h.
  bool is_for_self_play = false;

  // The devices of a back end that is named: the first, unless the user chose others.
  std::vector<int> gpus() const { return named_gpus.empty() ? std::vector{0} : named_gpus; }

  // Declares `backend`, `kernels` and `gpus`.
  void declare(Options& options);
  void declare_gpus(Options& options);
  // For commands that load their nets as Models.
  void declare_precision(Options& options);
  // Declares what only a benchmark needs: `shared-kb`, `tile` and `instructions`.
  void declare_limits(Options& options);
};

}  // namespace kiai::backend
