#include "backend/factory.h"

#include <fmt/core.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/reference/reference_backend.h"
#include "base/log.h"
#include "base/options.h"

namespace kiai {

void BackendConfig::declare(Options& options) {
  options.add_choice("backend", kind, {"auto", "cuda", "cpu", "reference"}, "What runs the net");
  options.add_choice("kernels", kernels, {"auto", "layered"},
                     "CUDA kernels; layered forces the mma.sync path that GeForce cards use");
}

std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const Graph*>& graphs) {
  if (config.kind == BackendKind::kReference) return make_reference_backend();
  if (config.kind == BackendKind::kCpu) return make_cpu_backend(config.cpu_threads);
  try {
    std::unique_ptr<Backend> cuda = make_cuda_backend(config.kernels == CudaKernels::kAuto);
    for (const Graph* graph : graphs) require_cuda_support(*graph);
    return cuda;
  } catch (const NoCudaDevice&) {
    if (config.kind == BackendKind::kCuda) throw;
  } catch (const Error& error) {
    if (config.kind == BackendKind::kCuda) throw;
    log_line(fmt::format("Using the CPU, because {}", error.what()));
  }
  return make_cpu_backend(config.cpu_threads);
}

}  // namespace kiai
