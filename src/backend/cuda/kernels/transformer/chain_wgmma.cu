// The chain for Hopper. One or two groups of four warps take 64 cells each. The grid is persistent,
// so the stream of weights never stops between tiles.
#include <type_traits>

#include "backend/cuda/kernels/stage_ring.cuh"
#include "backend/cuda/kernels/transformer/chain_int8_cells.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// The shuffle tells the compiler that a value is the same across a warp. It also keeps it from
// working out every slice's descriptor ahead of the loops, in registers that the sums need.
__device__ std::uint32_t uniform(std::uint32_t value) {
  return __shfl_sync(ptx::kAllLanes, value, 0);
}
__device__ ptx::Matrix uniform(ptx::Matrix matrix) { return {uniform(matrix.low), matrix.high}; }

__device__ int chain_warp() { return uniform(threadIdx.x / 32); }
__device__ int chain_warps() { return blockDim.x / 32; }

// Hands stages back, and refills them. The widest trunk leaves no registers for warps that only
// load, so the last warp does that too: its group is the last to read each stage.
template <int StageUnits>
class WeightStream {
 public:
  // Weights do not depend on the kernel before, so they load while it still runs.
  __device__ explicit WeightStream(const ChainArgs& args)
      : args_(args), ring_(args.stages, StageUnits) {
    if (chain_warp() == chain_warps() - 1) {
      unsent_ = (args.tiles - blockIdx.x + gridDim.x - 1) / gridDim.x * args.steps;
      ring_.initialize(1, chain_warps());
    }
    __syncthreads();
#pragma unroll 1
    for (int slot = 0; slot < args.stages; ++slot) refill();
  }

  __device__ void release_oldest() {
    if (threadIdx.x % 32 == 0) ptx::arrive(ring_.consumed());
    refill();
  }

 private:
  __device__ void refill() {
    constexpr int kBytes = StageUnits * sizeof(Unit);
    if (unsent_ > 0) {
      const Unit* from = args_.weights + step_ * StageUnits;
      ring_.wait_until_free();
      if (ptx::is_elected()) {
        ptx::expect_bytes(ring_.arrived(), kBytes);
        ptx::start_bulk_copy(ring_.stage(), from, kBytes, ring_.arrived());
      }
      step_ = step_ + 1 == args_.steps ? 0 : step_ + 1;
      --unsent_;
    }
    ring_.advance();
  }

  const ChainArgs& args_;
  StageRing ring_;
  int step_ = 0;
  int unsent_ = 0;
};

// See ChainCells and Int8ChainCells.
template <int Width>
class WgmmaProducts {
 public:
  static constexpr int kQkvWarps = 1;

  __device__ explicit WgmmaProducts(const ChainArgs& args)
      : stream_(args),
        ring_(args.stages, kStageUnits),
        group_(chain_warp() / 4),
        first_operand_(kBarrierBytes / sizeof(Unit) + args.stages * kStageUnits +
                       4 * group_ * kOperandUnits),
        takes_turns_(chain_warps() > 4) {}

  __device__ Unit* operand() const {
    return group_operand() + threadIdx.x / 32 % 4 * kOperandUnits;
  }
  __device__ void begin_operand() const { ptx::sync_threads(1 + group_, 128); }
  __device__ void end_operand() const {
    ptx::fence_async_proxy();
    ptx::sync_threads(1 + group_, 128);
  }

  template <int N>
  __device__ void multiply(float (&sums)[N]) {
    start_with_operand(sums);
    finish(sums);
  }

  template <class Sum, int N>
  __device__ void multiply_chunk(Sum (&sums)[N]) {
    in_turn([&] { start_with_operand(sums); });
    finish(sums);
  }

  template <int N>
  __device__ void multiply_pooled(float (&sums)[1][N]) {
    multiply_chunk(sums[0]);
  }

  template <int N, int Slices>
  __device__ void multiply(float (&sums)[N], std::uint32_t (&fragments)[Slices][4]) {
    start_with_fragments(sums, fragments);
    finish(sums);
  }

  template <int N, int Slices>
  __device__ void start_chunk(int (&sums)[N], std::uint32_t (&fragments)[Slices][4]) {
    in_turn([&] { start_with_fragments(sums, fragments); });
  }

  template <class Sum, int N>
  __device__ void finish(Sum (&sums)[N]) {
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums);
    stream_.release_oldest();
  }

 private:
  static constexpr int kStageUnits = ChainShape{Width}.stage_units();
  static constexpr int kOperandUnits = ChainShape{Width}.operand_units();

  __device__ Unit* group_operand() const {
    return reinterpret_cast<Unit*>(ptx::shared_memory()) + first_operand_;
  }

  // Two groups take turns, so that one multiplies while the other works on its sums.
  template <class Start>
  __device__ void in_turn(Start start_product) {
    if (takes_turns_) ptx::wait_barrier(ring_.under_way(1 - group_), turn_ ^ group_ ^ 1);
    start_product();
    if (takes_turns_ && threadIdx.x % 32 == 0) ptx::arrive(ring_.under_way(group_));
    turn_ ^= 1;
  }

  template <class Sum, int N, int Slices>
  __device__ void start_with_fragments(Sum (&sums)[N], std::uint32_t (&fragments)[Slices][4]) {
#pragma unroll
    for (auto& fragment : fragments) ptx::pin_registers(fragment);
    start<Slices>(sums, [&](int slice) -> const auto& { return fragments[slice]; });
  }

  template <class Sum, int N>
  __device__ void start_with_operand(Sum (&sums)[N]) {
    constexpr int kDepth = std::is_same_v<Sum, int> ? kInt8SliceDepth : kSliceDepth;
    const ptx::Matrix cells =
        uniform(ptx::Matrix::at(ptx::shared_address(group_operand()), 8, Width));
    start<Width / kDepth>(sums, [&](int slice) { return (cells + 16 * slice).descriptor(); });
  }

  // Each stage is issued before the one before it ends, and the last is left running.
  template <int Slices, class Sum, int N, class Left>
  __device__ void start(Sum (&sums)[N], Left left) {
    constexpr int kSliceUnits = ChainShape::slice_units(2 * N);
    constexpr int kInStage = kStageUnits / kSliceUnits;
    constexpr int kPiece = N > 96 ? N / 2 : N;  // The sums of one instruction.
    static_assert(kStageUnits % kSliceUnits == 0);
    static_assert(std::is_same_v<Sum, int> || Slices % kInStage == 0);
    ptx::pin_registers(sums);
#pragma unroll
    for (int first = 0; first < Slices; first += kInStage) {
      const ptx::Matrix weights = uniform(ptx::Matrix::at(ring_.stage(), 8, 16));
      ring_.wait_until_full();
      ptx::wgmma_begin();
#pragma unroll
      for (int slice = 0; slice < kInStage && first + slice < Slices; ++slice) {
#pragma unroll
        for (int i = 0; i < N; i += kPiece) {
          ptx::wgmma(
              reinterpret_cast<Sum(&)[kPiece]>(sums[i]), left(first + slice),
              (weights + (slice * kSliceUnits + ChainShape::slice_units(2 * i))).descriptor());
        }
      }
      ptx::wgmma_commit();
      if (first > 0) {
        ptx::wgmma_wait<1>();
        stream_.release_oldest();
      }
      ring_.advance();
    }
  }

  WeightStream<kStageUnits> stream_;
  StageRing ring_;
  int group_;
  int first_operand_;
  bool takes_turns_;
  std::uint32_t turn_ = 0;
};

template <int Width>
__device__ void run_chain_with_wgmma(const ChainArgs& args) {
  WgmmaProducts<Width> products(args);
  ptx::wait_for_previous_kernel();
  if (args.leaves_room) ptx::let_next_kernel_start();
  const int tile_cells = chain_warps() * kChainWarpCells;
  for (int tile = blockIdx.x; tile < args.tiles; tile += gridDim.x) {
    const int cell = tile * tile_cells + chain_warp() * kChainWarpCells;
    ChainCells<Width, WgmmaProducts<Width>>(args, products, cell)
        .run(cell + gridDim.x * tile_cells);
  }
}

template <int Width>
__device__ void run_chain_in_int8(const Int8ChainArgs& args) {
  WgmmaProducts<Width> products(args.chain);
  ptx::wait_for_previous_kernel();
  if (args.chain.leaves_room) ptx::let_next_kernel_start();
  const int tile_cells = chain_warps() * kChainWarpCells;
  for (int tile = blockIdx.x; tile < args.chain.tiles; tile += gridDim.x) {
    const int cell = tile * tile_cells + chain_warp() * kChainWarpCells;
    Int8ChainCells<Width, WgmmaProducts<Width>>(args, products, cell)
        .run(tile == blockIdx.x, tile + gridDim.x >= args.chain.tiles,
             cell + gridDim.x * tile_cells);
  }
}

}  // namespace

#define KIAI_WGMMA_CHAIN(name, width)                                  \
  extern "C" __global__ void __launch_bounds__(32 * kMaxChainWarps, 1) \
      name(const __grid_constant__ ChainArgs args) {                   \
    run_chain_with_wgmma<width>(args);                                 \
  }
KIAI_CHAIN_KERNELS(KIAI_WGMMA_CHAIN, wgmma)

#define KIAI_INT8_CHAIN(name, width)                                   \
  extern "C" __global__ void __launch_bounds__(32 * kMaxChainWarps, 1) \
      name(const __grid_constant__ Int8ChainArgs args) {               \
    run_chain_in_int8<width>(args);                                    \
  }
KIAI_CHAIN_KERNELS(KIAI_INT8_CHAIN, wgmma_int8)

}  // namespace kiai::backend::cuda::fused
