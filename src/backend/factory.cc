#include "backend/factory.h"

#include <fmt/core.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/reference/reference_backend.h"
#include "base/log.h"

namespace kiai {
namespace {

// One that only CUDA can honour, if any is set.
std::string_view cuda_option_in(const BackendConfig& config) {
  const BackendConfig usual;
  if (config.precision == Precision::kInt8) return "--precision int8";
  if (config.kernels != usual.kernels) return "--kernels";
  if (config.gpus != usual.gpus) return "--gpus";
  if (config.shared_kilobytes != usual.shared_kilobytes) return "--shared-kb";
  return config.tile.empty() ? "" : "--tile";
}

}  // namespace

std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const Graph*>& graphs) {
  const std::string_view cuda_option = cuda_option_in(config);
  if (!cuda_option.empty() && config.kind != BackendKind::kAuto &&
      config.kind != BackendKind::kCuda) {
    throw UsageError(fmt::format("{} needs the CUDA back end", cuda_option));
  }
  if (config.kind == BackendKind::kReference) return make_reference_backend();
  if (config.kind == BackendKind::kCpu) return make_cpu_backend(config.cpu_threads);
  const bool asks_for_cuda = config.kind == BackendKind::kCuda || !cuda_option.empty();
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
