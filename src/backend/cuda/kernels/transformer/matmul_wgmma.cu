// One matrix of a chain, for Hopper and a few boards. See matmul_args.h.
//
// A warp is then alone on its scheduler, and its time goes to single instructions and to trips to
// the cache. So it loads a whole round of channels at once, with no test in between. Inputs stay in
// registers, so the four warps of a product need not have neighbouring cells.
#include "backend/cuda/kernels/hopper_ptx.cuh"
#include "backend/cuda/kernels/transformer/matmul_ends.cuh"

namespace kiai::backend::cuda::fused {
namespace {

template <int Columns, int RoundDepth>
class WgmmaMatmulTile {
 public:
  // A warp past the strip reads the same few units throughout, and drops the results.
  __device__ WgmmaMatmulTile(const MatmulArgs& args, int first_cell)
      : args_(args), first_cell_(first_cell), input_(args.input) {
    if (first_cell >= args.strip.cells()) return;
    input_ += (args.first_input / kUnitChannels + lane() / 8) * args.strip.plane + first_cell +
              lane() % 8;
    step_units_ = 4 * args.strip.plane;
  }

  __device__ void run() {
    load_round();
    const WarpCells cells(args_.strip, first_cell_);
    if (args_.skip) cells.load(sums_, args_.skip, MatmulMemory<Columns>::first_column());
    ptx::Matrix weights = ptx::Matrix::at(MatmulMemory<Columns>::start(), 8, 16);
#pragma unroll 1
    for (int left = args_.depth - RoundDepth;; left -= RoundDepth) {
      Operands operands;
      take_operands(operands);
      if (kLoadsAhead && left > 0) load_round();
      if (args_.divides_by_rms) add_squares(operands);
      multiply(operands, weights);
      if (left == 0) break;
      if (!kLoadsAhead) load_round();
      weights = weights + kSlices * ChainShape::slice_units(Columns);
    }
    const float squares[2] = {own_square(0), own_square(1)};
    finish_matmul<Columns>(args_, sums_, squares, cells);
  }

 private:
  static constexpr int kSlices = RoundDepth / kSliceDepth;
  // Whether there are registers for two rounds.
  static constexpr bool kLoadsAhead = Columns == kChannelGroup;
  using Operands = std::uint32_t[kSlices][4];

  __device__ static int lane() { return threadIdx.x % 32; }

  __device__ void load_round() {
#pragma unroll
    for (int step = 0; step < kSlices / 2; ++step, input_ += step_units_) {
      units_[step][0] = input_[0];
      units_[step][1] = input_[8];
    }
  }

  // Loads are quickest if eight neighbouring lanes share a plane, but an operand has a cell in four
  // neighbouring lanes.
  __device__ void take_operands(Operands& operands) const {
#pragma unroll
    for (int step = 0; step < kSlices / 2; ++step) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          operands[2 * step + i / 2][i % 2 * 2 + row] =
              __shfl_sync(ptx::kAllLanes, units_[step][row].pairs[i], lane() % 4 * 8 + lane() / 4);
        }
      }
    }
#pragma unroll
    for (auto& slice : operands) ptx::pin_registers(slice);
  }

  // The inputs times their own transpose have the squares on the diagonal, in an eighth of the
  // instructions.
  __device__ void add_squares(const Operands& operands) {
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      const std::uint32_t(&rows)[4] = operands[slice];
#pragma unroll
      for (int row = 0; row < 2; ++row) ptx::mma(squared_[row], rows, rows[row], rows[2 + row]);
    }
  }

  __device__ float own_square(int row) const {
    if (lane() % 4 != lane() / 8) return 0;
    return lane() / 4 % 2 == 0 ? squared_[row][2 * row] : squared_[row][2 * row + 1];
  }

  __device__ void multiply(const Operands& operands, ptx::Matrix weights) {
    ptx::pin_registers(sums_);
    ptx::wgmma_begin();
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      ptx::wgmma(sums_, operands[slice],
                 (weights + slice * ChainShape::slice_units(Columns)).descriptor());
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums_);
  }

  const MatmulArgs& args_;
  int first_cell_;
  const Unit* input_;  // This lane's first unit of the next round.
  std::ptrdiff_t step_units_ = 0;
  Unit units_[kSlices / 2][2] = {};
  float sums_[Columns / 2] = {};
  float squared_[2][4] = {};
};

template <int Columns, int RoundDepth>
__device__ void run_matmul_with_wgmma(const MatmulArgs& args) {
  // Weights do not depend on the kernel before, so they load while it still runs.
  MatmulMemory<Columns>(args).start_loading();
  const int warp = __shfl_sync(ptx::kAllLanes, threadIdx.x / 32, 0);
  const int warp_stride = gridDim.y * kChainWarpCells;
  // A warp goes on as long as the first of its group.
  const int end = args.strip.cells() + warp % kChainGroupWarps * warp_stride;
  ptx::wait_for_copies<0>();
  ptx::fence_async_proxy();
  __syncthreads();
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
#pragma unroll 1
  for (int cell = warp * warp_stride + blockIdx.y * kChainWarpCells; cell < end;
       cell += blockDim.x / 32 * warp_stride) {
    WgmmaMatmulTile<Columns, RoundDepth>(args, cell).run();
  }
}

}  // namespace

#define KIAI_WGMMA_MATMUL(name, columns, round_depth)                  \
  extern "C" __global__ void __launch_bounds__(32 * kMaxChainWarps, 1) \
      name(const __grid_constant__ MatmulArgs args) {                  \
    run_matmul_with_wgmma<columns, round_depth>(args);                 \
  }
KIAI_WGMMA_MATMULS(KIAI_WGMMA_MATMUL)

}  // namespace kiai::backend::cuda::fused
