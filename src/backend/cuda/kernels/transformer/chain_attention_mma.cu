// The attention between two chains, for every card from Turing on.
#include "backend/cuda/kernels/transformer/chain_attention.cuh"

namespace kiai::backend::cuda::fused {

#define KIAI_MMA_ATTENTION_KERNEL(name, fragments)                           \
  extern "C" __global__ void __launch_bounds__(32 * kChainAttentionWarps, 3) \
      name(const __grid_constant__ ChainAttentionArgs args) {                \
    attend_to_head<HeadMemory, Queries<(fragments)>>(args);                  \
  }
KIAI_CHAIN_ATTENTION_KERNELS(KIAI_MMA_ATTENTION_KERNEL)

}  // namespace kiai::backend::cuda::fused
