// The attention between two chains, for every card from Turing on.
#include "backend/cuda/kernels/transformer/chain_attention.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// More than a block has. As a launch bound, it leaves registers for the matmuls before and after.
constexpr int kPartsThreadBound = 640;

// One warp's queries with one group of the keys. The warps of the first group gather the rest.
class PartQueries : public Queries<1> {
 public:
  using Queries::Queries;

  __device__ void attend_to_group(int group) {
    int key = group * kGroupKeys;
    const int end = min(strip_.area(), key + kGroupKeys);
    if (key >= end) return;
    move_bases(key, -INFINITY);
#pragma unroll 1
    for (; key + kKeys <= end; key += kKeys) add_keys<kKeys>(key);
    if (key < end) add_last_keys(key);
  }

  // It overwrites the keys and values.
  __device__ void share(int group) const {
#pragma unroll
    for (int i = 0; i < kSums; ++i) shared_float(group, i) = sums_[0][i];
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      shared_float(group, kSums + row) = minus_bases_[row];
      shared_float(group, kSums + kRows + row) = totals_[row];
    }
  }

  // Both parts shrink to the higher of their bases.
  __device__ void gather(int group) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const float rise = minus_bases_[row] - shared_float(group, kSums + row);
      const float own = exp2f(-fmaxf(rise, 0));
      const float other = exp2f(fminf(rise, 0));
      minus_bases_[row] -= fmaxf(rise, 0);
      totals_[row] = own * totals_[row] + other * shared_float(group, kSums + kRows + row);
#pragma unroll
      for (int i = 0; i < kSums / 2; ++i) {
        const int sum = i / 2 * 4 + row * 2 + i % 2;
        sums_[0][sum] = own * sums_[0][sum] + other * shared_float(group, sum);
      }
    }
  }

 private:
  static constexpr int kSums = kChainHeadWidth / 2;
  static constexpr int kFloats = kSums + 2 * kRows;
  static_assert(sizeof(float) * kFloats * kKeyGroups * kGroupKeys <= kChainAttentionSharedBytes);

  __device__ static float& shared_float(int group, int i) {
    return reinterpret_cast<float*>(
        ptx::shared_memory())[(group * kFloats + i) * kGroupKeys + threadIdx.x % kGroupKeys];
  }
};

}  // namespace

// For a board or two. A warp that is alone on its scheduler mostly waits, so here each group of
// keys has warps of its own.
extern "C" __global__ void __launch_bounds__(kPartsThreadBound, 1)
    chain_attention_parts(const __grid_constant__ ChainAttentionArgs args) {
  const Head head(args);
  const int group = threadIdx.x / kGroupKeys;
  const int fragment = blockIdx.y * kChainAttentionWarps + threadIdx.x / 32 % kChainAttentionWarps;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  HeadMemory::start_loading<kKeyGroups * kGroupKeys>(args.strip, head.board, head.keys,
                                                     head.values);
  PartQueries queries(args.strip, head.board, head.queries, fragment * PartQueries::kQueries);
  HeadMemory::await(kKeyGroups - 1);
  queries.attend_to_group(group);
  __syncthreads();
  if (group > 0) queries.share(group);
  __syncthreads();
  if (group > 0) return;
#pragma unroll
  for (int other = 1; other < kKeyGroups; ++other) {
    if (other * kGroupKeys < args.strip.area()) queries.gather(other);
  }
  queries.write(head.output, args.deals_channels);
}

#define KIAI_MMA_ATTENTION_KERNEL(name, fragments)                           \
  extern "C" __global__ void __launch_bounds__(32 * kChainAttentionWarps, 3) \
      name(const __grid_constant__ ChainAttentionArgs args) {                \
    attend_to_head<HeadMemory, Queries<(fragments)>>(args);                  \
  }
KIAI_CHAIN_ATTENTION_KERNELS(KIAI_MMA_ATTENTION_KERNEL)

}  // namespace kiai::backend::cuda::fused
