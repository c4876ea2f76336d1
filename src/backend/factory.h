// Chooses a back end at run time.
#pragma once

#include <cstdint>
#include <memory>

#include "backend/backend.h"

namespace kiai {

class Options;

enum class BackendKind : std::uint8_t { kAuto, kCuda, kCpu, kReference };

enum class CudaKernels : std::uint8_t {
  kAuto,     // The whole net on chip where the card and the net allow it.
  kLayered,  // Always layer by layer with mma.sync, as on a GeForce card.
};

struct BackendConfig {
  BackendKind kind = BackendKind::kAuto;
  CudaKernels kernels = CudaKernels::kAuto;
  int cpu_threads = 1;  // That share one batch. With 1, each caller computes its own.

  // Declares `backend` and `kernels`.
  void declare(Options& options);
};

// kAuto takes the fastest that works and can run `graphs`; any other kind throws with the reason if
// it cannot.
std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const Graph*>& graphs = {});

}  // namespace kiai
