// Built with and without OpenCL's headers.
#include <fmt/format.h>

#include "backend/opencl/opencl_backend.h"

namespace kiai::backend {
namespace {

// On a processor, OpenCL is always slower than the CPU back end.
std::vector<int> opencl_gpus() {
  const std::vector<OpenClDeviceInfo> devices = opencl_devices();
  std::vector<int> numbers;
  for (int number = 0; number < std::ssize(devices); ++number) {
    if (devices[number].is_gpu) numbers.push_back(number);
  }
  return numbers;
}

std::unique_ptr<Backend> open_opencl_in_fp32(const BackendConfig& config, int device) {
  BackendConfig wide = config;
  wide.precision = Precision::kFp32;
  wide.tile.clear();  // It may be one for fp16 only.
  return make_opencl_backend(wide, device);
}

}  // namespace

void require_opencl_support(const net::Graph& graph) {
  constexpr int kWidestHead = 256;  // Each work-item holds a query and its result.
  if (graph.widest_head() <= kWidestHead) return;
  throw Error(fmt::format(
      "the OpenCL back end has no kernel for attention heads wider than {}, which --backend cpu "
      "runs",
      kWidestHead));
}

BackendEntry opencl_entry() {
  return {.name = "opencl",
          .title = "OpenCL",
          .open = make_opencl_backend,
          .open_in_fp32 = open_opencl_in_fp32,
          .precisions = {Precision::kFp16, Precision::kFp32},
          .options = {"gpus", "tile"},
          .require_support = require_opencl_support,
          .count_devices = [] { return static_cast<int>(opencl_devices().size()); },
          .devices_for_auto = opencl_gpus};
}

}  // namespace kiai::backend
