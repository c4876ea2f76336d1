#include "backend/factory.h"

#include <fmt/core.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/reference/reference_backend.h"
#include "base/log.h"

namespace kiai {

std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const Graph*>& graphs) {
  const bool wants_int8 = config.precision == Precision::kInt8;
  if (wants_int8 && config.kind != BackendKind::kAuto && config.kind != BackendKind::kCuda) {
    throw UsageError("--precision int8 needs the CUDA back end");
  }
  if (config.kind == BackendKind::kReference) return make_reference_backend();
  if (config.kind == BackendKind::kCpu) return make_cpu_backend(config.cpu_threads);
  const bool asks_for_cuda = config.kind == BackendKind::kCuda ||
                             config.kernels != CudaKernels::kAuto || wants_int8 ||
                             config.gpus != BackendConfig().gpus;
  try {
    std::unique_ptr<Backend> cuda = make_cuda_backend(config);
    for (const Graph* graph : graphs) require_cuda_support(*graph);
    return cuda;
  } catch (const NoCudaDevice&) {
    if (asks_for_cuda) throw;
  } catch (const Error& error) {
    if (asks_for_cuda) throw;
    log_line(fmt::format("Using the CPU, because {}", error.what()));
  }
  return make_cpu_backend(config.cpu_threads);
}

}  // namespace kiai
