// The chain for every card from Turing on. A block takes one tile, and its warps both copy and
// multiply.
#include "backend/cuda/kernels/chain_cells.cuh"
#include "backend/cuda/kernels/conv_args.h"

namespace kiai::backend::cuda::fused {
namespace {

// See ChainCells.
template <int Width>
class MmaProducts {
 public:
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

  template <int N>
  __device__ void multiply(float (&sums)[N]) {
    std::uint32_t cells =
        ptx::shared_address(operand() + lane() / 8 % 2 * Width + lane() / 16 * 8 + lane() % 8);
#pragma unroll 1
    for (int first = 0; first < Width / kSliceDepth; first += slices_in_stage(N)) {
      const std::uint32_t stage = next_stage();
#pragma unroll
      for (int slice = 0; slice < slices_in_stage(N); ++slice, cells += 16 * sizeof(Unit)) {
        std::uint32_t fragment[4];
        ptx::load_matrices(fragment, cells);
        multiply_slice(sums, fragment, stage, slice);
      }
    }
  }

  template <int N>
  __device__ void multiply_chunk(float (&sums)[N]) {
    multiply(sums);
  }

  template <int N, int Slices>
  __device__ void multiply(float (&sums)[N], const std::uint32_t (&fragments)[Slices][4]) {
#pragma unroll
    for (int first = 0; first < Slices; first += slices_in_stage(N)) {
      const std::uint32_t stage = next_stage();
#pragma unroll
      for (int slice = 0; slice < slices_in_stage(N); ++slice) {
        multiply_slice(sums, fragments[first + slice], stage, slice);
      }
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

  template <int N>
  __device__ static void multiply_slice(float (&sums)[N], const std::uint32_t (&fragment)[4],
                                        std::uint32_t stage, int slice) {
    const std::uint32_t weights =
        stage + (slice * ChainShape::slice_units(2 * N) + lane()) * sizeof(Unit);
#pragma unroll
    for (int column = 0; column < 2 * N; column += 16) {
      std::uint32_t b[4];
      ptx::load_matrices(b, weights + ChainShape::slice_units(column) * sizeof(Unit));
      ptx::mma(&sums[column / 2], fragment, b[0], b[1]);
      ptx::mma(&sums[column / 2 + 4], fragment, b[2], b[3]);
    }
  }

  __device__ void fill(int slot) {
    if (loaded_ < args_.steps()) {
      const Unit* from = args_.weights + args_.stage_of(loaded_++, blockIdx.y) * kStageUnits;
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

template <int Width>
__device__ void run_chain_with_mma(const ChainArgs& args) {
  MmaProducts<Width> products(args);
  ptx::wait_for_previous_kernel();
  if (args.leaves_room) ptx::let_next_kernel_start();
  const int cell = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * kChainWarpCells;
  ChainCells<Width, MmaProducts<Width>>(args, products, cell).run(args.strip.cells());
}

}  // namespace

#define KIAI_MMA_CHAIN(name, width)                                 \
  extern "C" __global__ void __launch_bounds__(32 * kMaxChainWarps) \
      name(const __grid_constant__ ChainArgs args) {                \
    run_chain_with_mma<width>(args);                                \
  }
KIAI_CHAIN_KERNELS(KIAI_MMA_CHAIN, mma)

}  // namespace kiai::backend::cuda::fused
