#include <fmt/format.h>

#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/kernels/attention_args.h"

namespace kiai::backend {

void require_cuda_support(const net::Graph& graph) {
  if (graph.widest_head() <= cuda::fused::kWidestHead) return;
  throw Error(fmt::format(
      "the CUDA back end has no kernel for attention heads wider than {}, which --backend cpu runs",
      cuda::fused::kWidestHead));
}

}  // namespace kiai::backend
