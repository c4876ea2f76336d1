// The chain for every card from Turing on. A block takes one tile, and its warps both copy and
// multiply.
#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/transformer/chain_cells.cuh"
#include "backend/cuda/kernels/warp_products.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// See ChainCells.
template <SumPrecision Precision, int Width>
class MmaProducts {
 public:
  static constexpr int kQkvWarps = ChainShape{Width}.qkv_columns() / (2 * kChannelGroup);

  // Weights do not depend on the kernel before, so they load while it still runs.
  __device__ explicit MmaProducts(const ChainArgs& args) : args_(args) {
#pragma unroll 1
    for (int slot = 0; slot < args.stages - 1; ++slot) fill(slot);
    slot_ = args.stages - 1;
  }

  __device__ Unit* operand() const {
    return shared_units() + args_.stages * kStageUnits +
           threadIdx.x / 32 * ChainShape{Width}.operand_units();
  }
  __device__ static void begin_operand() { __syncwarp(); }
  __device__ static void end_operand() { __syncwarp(); }

  // The barrier before each stage also makes a neighbour's operand visible.
  template <int Warps, int N>
  __device__ void multiply_pooled(float (&sums)[Warps][N]) {
    constexpr int kOperandUnits = ChainShape{Width}.operand_units();
    const std::uint32_t cells =
        ptx::shared_address(operand() - threadIdx.x / 32 % Warps * kOperandUnits +
                            lane() / 8 % 2 * Width + lane() / 16 * 8 + lane() % 8);
#pragma unroll 1
    for (int first = 0; first < Width / kSliceDepth; first += slices_in_stage(Warps * N)) {
      multiply_stage(sums, [&](std::uint32_t(&fragment)[4], int slice, int warp) {
        ptx::load_matrices(fragment,
                           cells + (warp * kOperandUnits + 16 * (first + slice)) * sizeof(Unit));
      });
    }
  }

  template <int N>
  __device__ void multiply(float (&sums)[N]) {
    multiply_pooled(reinterpret_cast<float(&)[1][N]>(sums));
  }

  template <int N>
  __device__ void multiply_chunk(float (&sums)[N]) {
    multiply(sums);
  }

  template <int N, int Slices>
  __device__ void multiply(float (&sums)[N], const std::uint32_t (&fragments)[Slices][4]) {
#pragma unroll
    for (int first = 0; first < Slices; first += slices_in_stage(N)) {
      multiply_stage(reinterpret_cast<float(&)[1][N]>(sums),
                     [&](std::uint32_t(&fragment)[4], int slice, int /*warp*/) {
#pragma unroll
                       for (int i = 0; i < 4; ++i) fragment[i] = fragments[first + slice][i];
                     });
    }
  }

 private:
  static constexpr int kStageUnits = ChainShape{Width}.stage_units();
  // Those of the smallest block, so that the loop of copies has a constant length.
  static constexpr int kCopyingThreads = 32 * kChainGroupWarps;
  static_assert(kStageUnits % kCopyingThreads == 0);

  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ static Unit* shared_units() { return reinterpret_cast<Unit*>(ptx::shared_memory()); }
  __device__ static constexpr int slices_in_stage(int sums) {
    return kStageUnits / ChainShape::slice_units(2 * sums);
  }

  // get_left(fragment, slice, warp) gives one warp's cells for one of the next stage's slices.
  template <int Warps, int N, class GetLeft>
  __device__ void multiply_stage(float (&sums)[Warps][N], GetLeft get_left) {
    constexpr int kInStage = slices_in_stage(Warps * N);
    constexpr int kSlices = slices_at_once(Precision, kInStage);
    const int first_column = threadIdx.x / 32 % Warps * 2 * N;
    const std::uint32_t weights =
        next_stage() + (ChainShape::slice_units(first_column) + lane()) * sizeof(Unit);
#pragma unroll
    for (int first = 0; first < kInStage; first += kSlices) {
      std::uint32_t rows[kSlices][Warps][4];
#pragma unroll
      for (int i = 0; i < kSlices * Warps; ++i)
        get_left(rows[i / Warps][i % Warps], first + i / Warps, i % Warps);
      multiply_slices<Precision>(sums, rows, [&](int slice, int column) {
        return weights +
               ChainShape::slice_units((first + slice) * Warps * 2 * N + column) * sizeof(Unit);
      });
    }
  }

  __device__ void fill(int slot) {
    if (loaded_ < args_.steps) {
      const Unit* from = args_.weights + loaded_++ * kStageUnits;
      const std::uint32_t to = ptx::shared_address(shared_units() + slot * kStageUnits);
      if (threadIdx.x < kCopyingThreads) {
#pragma unroll
        for (int i = 0; i < kStageUnits; i += kCopyingThreads) {
          ptx::start_copy(to + (i + threadIdx.x) * sizeof(Unit), from + threadIdx.x + i);
        }
      }
    }
    ptx::commit_copies();
  }

  // Waits for the next stage, and refills the one before it.
  __device__ std::uint32_t next_stage() {
    ptx::wait_for_copies_but<kMaxMmaStages - 2>(args_.stages - 2);
    __syncthreads();
    fill(slot_);
    slot_ = slot_ + 1 == args_.stages ? 0 : slot_ + 1;
    return ptx::shared_address(shared_units() + slot_ * kStageUnits);
  }

  const ChainArgs& args_;
  int loaded_ = 0;
  int slot_ = 0;  // Of the stage in use.
};

template <SumPrecision Precision, int Width>
__device__ void run_chain_with_mma(const ChainArgs& args) {
  MmaProducts<Precision, Width> products(args);
  ptx::wait_for_previous_kernel();
  if (args.leaves_room) ptx::let_next_kernel_start();
  const int cell = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * kChainWarpCells;
  ChainCells<Width, MmaProducts<Precision, Width>>(args, products, cell).run(args.strip.cells());
}

}  // namespace

#define KIAI_MMA_CHAIN(name, precision, width)                      \
  extern "C" __global__ void __launch_bounds__(32 * kMaxChainWarps) \
      name(const __grid_constant__ ChainArgs args) {                \
    run_chain_with_mma<SumPrecision::precision, width>(args);       \
  }
#define KIAI_MMA_CHAIN_TWINS(name, width) \
  KIAI_MMA_CHAIN(name, kFp32, width) KIAI_MMA_CHAIN(name##_fp16, kFp16, width)
KIAI_CHAIN_KERNELS(KIAI_MMA_CHAIN_TWINS, mma)

}  // namespace kiai::backend::cuda::fused
