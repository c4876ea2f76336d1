#include <fmt/core.h>

#include <algorithm>

#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/kernels/attention_args.h"

namespace kiai {

void require_cuda_support(const Graph& graph) {
  for (const Op& op : graph.ops()) {
    const auto* attention = std::get_if<Attention>(&op);
    if (attention != nullptr &&
        std::max(attention->key_width, attention->value_width) > cuda::fused::kWidestHead) {
      throw Error(fmt::format(
          "the CUDA back end has no kernel for attention heads wider than {}, which --backend cpu "
          "runs",
          cuda::fused::kWidestHead));
    }
  }
}

}  // namespace kiai
