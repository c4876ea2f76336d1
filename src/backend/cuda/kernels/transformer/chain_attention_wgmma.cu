// The attention between two chains, for Hopper. Whole steps of keys go through wgmma, which leaves
// the warps free for the exponentials. Its sums lie as those of mma.sync do, so that still serves
// what one warp must do alone: moving its bases, and the last keys.
#include "backend/cuda/kernels/hopper_ptx.cuh"
#include "backend/cuda/kernels/transformer/chain_attention.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// Fills a HeadMemory with the copy engine. Without a border, each plane takes one copy.
class BulkHeadMemory {
 public:
  __device__ static void start_loading(const Strip& strip, int board, const Unit* keys,
                                       const Unit* values) {
    constexpr int kPlanes = HeadMemory::kPlanes;
    if (threadIdx.x == 0) {
      ptx::init_barrier(barrier(), 1);
      ptx::fence_async_proxy();
      ptx::expect_bytes(barrier(), 2 * kPlanes * strip.area() * sizeof(Unit));
    }
    // The last step reads up to 15 keys past the board.
    if (const int key = strip.area() + threadIdx.x % 16; key < kMostKeys) {
      reinterpret_cast<Unit*>(ptx::shared_memory())[threadIdx.x / 16 * kMostKeys + key] = {};
    }
    __syncthreads();
    const int run = strip.pitch == strip.width ? strip.area() : strip.width;
    const int plane = threadIdx.x / 16;
    const Unit* from = (plane < kPlanes ? keys : values) + plane % kPlanes * strip.plane;
#pragma unroll 1
    for (int point = threadIdx.x % 16 * run; point < strip.area(); point += 16 * run) {
      ptx::start_bulk_copy(HeadMemory::address(plane, point), from + strip.cell_of(board, point),
                           run * sizeof(Unit), barrier());
    }
  }

  __device__ static void await() { ptx::wait_barrier(barrier(), 0); }

 private:
  static_assert(32 * kChainAttentionWarps == 16 * 2 * HeadMemory::kPlanes);

  __device__ static std::uint32_t barrier() {
    return HeadMemory::address(2 * HeadMemory::kPlanes, 0);
  }
};

class WgmmaQueries : public Queries<1> {
 public:
  using Queries::Queries;

  __device__ void attend(bool awaits_keys) {
    if (awaits_keys) BulkHeadMemory::await();
    move_bases(0, -INFINITY);
    const int whole_keys = strip_.area() / kKeys * kKeys;
    if (whole_keys > 0) add_whole_steps(whole_keys);
    add_last_keys(whole_keys);
  }

 private:
  using Scores = float[1][kKeys / 2];
  using Weights = std::uint32_t[kKeys / 16][4];

  // One step's values and the next step's scores share a wait.
  __device__ void add_whole_steps(int end) {
    Scores scores;
    Weights weights;
    start_from_bases(scores);
    ptx::wgmma_begin();
    start_scores(scores, 0);
    finish(scores);
    int key = 0;
#pragma unroll 1
    for (; key + kKeys < end; key += kKeys) {
      make_weights(weights, scores, key);
      start_from_bases(scores);
      ptx::wgmma_begin();
      start_values(weights, key);
      start_scores(scores, key + kKeys);
      finish(scores);
    }
    make_weights(weights, scores, key);
    ptx::wgmma_begin();
    start_values(weights, key);
    finish(scores);
  }

  __device__ void start_from_bases(Scores& scores) const {
#pragma unroll
    for (int i = 0; i < kKeys / 2; ++i) scores[0][i] = minus_bases_[i / 2 % 2];
    ptx::pin_registers(scores[0]);
  }

  __device__ void make_weights(Weights& weights, Scores& scores, int first_key) {
    weigh<kKeys>(scores, first_key);
#pragma unroll
    for (int k = 0; k < kKeys / 16; ++k) {
      ptx::pack_operand(weights[k], &scores[0][8 * k]);
      ptx::pin_registers(weights[k]);
    }
    ptx::pin_registers(sums_[0]);
  }

  __device__ void start_scores(Scores& scores, int first_key) const {
    const ptx::Matrix keys = ptx::Matrix::at(HeadMemory::address(0, first_key), kMostKeys);
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      ptx::wgmma(scores[0], queries_[0][k], (keys + 2 * k * kMostKeys).descriptor());
    }
  }

  __device__ void start_values(const Weights& weights, int first_key) {
    const ptx::Matrix values =
        ptx::Matrix::at(HeadMemory::address(kPlanes, first_key), 8, kMostKeys);
#pragma unroll
    for (int k = 0; k < kKeys / 16; ++k) {
      ptx::wgmma_transposed(sums_[0], weights[k], (values + 16 * k).descriptor());
    }
  }

  __device__ void finish(Scores& scores) {
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    ptx::pin_registers(scores[0]);
    ptx::pin_registers(sums_[0]);
  }
};

}  // namespace

extern "C" __global__ void __launch_bounds__(32 * kChainAttentionWarps, 4)
    chain_attention_wgmma(const __grid_constant__ ChainAttentionArgs args) {
  attend_to_head<BulkHeadMemory, WgmmaQueries>(args);
}

}  // namespace kiai::backend::cuda::fused
