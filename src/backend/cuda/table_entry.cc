// Built with and without nvcc.
#include <fmt/format.h>

#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/kernels/transformer/attention_args.h"

namespace kiai::backend {
namespace {

void require_cuda_support(const net::Graph& graph) {
  if (graph.widest_head() <= cuda::fused::kWidestHead) return;
  throw Error(fmt::format(
      "the CUDA back end has no kernel for attention heads wider than {}, which --backend cpu runs",
      cuda::fused::kWidestHead));
}

}  // namespace

BackendEntry cuda_entry() {
  return {.name = "cuda",
          .title = "CUDA",
          .open = make_cuda_backend,
          .open_in_fp32 = make_cuda_fp32_backend,
          .precisions = {Precision::kFp16, Precision::kInt8},
          .options = {"gpus", "kernels", "shared-kb", "tile"},
          .require_support = require_cuda_support,
          .count_devices = count_cuda_devices,
          .devices_for_auto = [] { return std::vector{0}; },
          .needs_no_timing = has_tensor_cores};
}

}  // namespace kiai::backend
