#include "backend/factory.h"

#include <fmt/core.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/reference/reference_backend.h"
#include "base/log.h"

namespace kiai {

std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const Graph*>& graphs) {
  if (config.kind == BackendKind::kReference) return make_reference_backend();
  if (config.kind == BackendKind::kCpu) return make_cpu_backend(config.cpu_threads);
  try {
    std::unique_ptr<Backend> cuda = make_cuda_backend(config);
    for (const Graph* graph : graphs) require_cuda_support(*graph, config);
    return cuda;
  } catch (const NoCudaDevice&) {
    // Only worth a word to someone who asked for CUDA, or for some of its kernels.
    if (config.kind == BackendKind::kCuda || config.fuses()) throw;
  } catch (const Error& error) {
    if (config.kind == BackendKind::kCuda) throw;
    log_line(fmt::format("Using the CPU, because {}", error.what()));
  }
  return make_cpu_backend(config.cpu_threads);
}

}  // namespace kiai
