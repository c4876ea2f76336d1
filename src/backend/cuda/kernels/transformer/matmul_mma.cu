// One matrix of a chain, for every card from Turing on. See matmul_args.h.
#include "backend/cuda/kernels/transformer/matmul_ends.cuh"
#include "backend/cuda/kernels/warp_products.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// One warp's way through its tiles. A step is one group of input channels.
template <SumPrecision Precision, int Fragments, int Columns>
class MatmulWarp {
 public:
  static constexpr int kTileCells = Fragments * kChainWarpCells;

  __device__ explicit MatmulWarp(const MatmulArgs& args) : args_(args) {}

  // The last tile reads on past the strip, for cells whose results it drops.
  __device__ void start_loading(int first_cell) {
    if (first_cell >= args_.strip.cells()) return;
    input_ = args_.input + (args_.first_input / kUnitChannels + threadIdx.x % 4) * plane() +
             first_cell + threadIdx.x % 32 / 4;
#pragma unroll
    for (int buffer = 0; buffer < 2; ++buffer) fill(buffer, buffer * kBufferSteps);
  }

  __device__ void run(int first_cell, int next_cell) {
    float sums[Fragments][Columns / 2] = {};
    float squares[2 * Fragments] = {};
    const auto cells = [&](int m) {
      return WarpCells(args_.strip, first_cell + m * kChainWarpCells);
    };
    if (args_.skip) {
#pragma unroll
      for (int m = 0; m < Fragments; ++m)
        cells(m).load(sums[m], args_.skip, Memory::first_column());
    }
    multiply(sums, squares);
    start_loading(next_cell);
#pragma unroll
    for (int m = 0; m < Fragments; ++m)
      finish_matmul<Columns>(args_, sums[m], &squares[2 * m], cells(m));
  }

 private:
  using Memory = MatmulMemory<Columns>;
  // Two buffers of inputs take turns, and have the registers that the sums leave.
  static constexpr int kBufferSteps = Fragments > 1 ? 2 : Columns > 32 ? 4 : 6;

  __device__ int plane() const { return static_cast<int>(args_.strip.plane); }
  __device__ int steps() const { return args_.depth / kChannelGroup; }

  __device__ void fill(int buffer, int first_step) {
#pragma unroll
    for (int i = 0; i < kBufferSteps; ++i) {
      if (first_step + i >= steps()) return;
#pragma unroll
      for (int row = 0; row < 2 * Fragments; ++row) {
        buffers_[buffer][i][row] = input_[4 * (first_step + i) * plane() + 8 * row];
      }
    }
  }

  __device__ void multiply(float (&sums)[Fragments][Columns / 2], float (&squares)[2 * Fragments]) {
#pragma unroll 1
    for (int first = 0; first < steps(); first += 2 * kBufferSteps) {
#pragma unroll
      for (int buffer = 0; buffer < 2; ++buffer) {
#pragma unroll
        for (int i = 0; i < kBufferSteps; ++i) {
          const int step = first + buffer * kBufferSteps + i;
          if (step < steps()) multiply_step(sums, squares, buffers_[buffer][i], step);
        }
        fill(buffer, first + (buffer + 2) * kBufferSteps);
      }
    }
  }

  __device__ void multiply_step(float (&sums)[Fragments][Columns / 2],
                                float (&squares)[2 * Fragments], const Unit (&units)[2 * Fragments],
                                int step) const {
    std::uint32_t rows[2][Fragments][4];
#pragma unroll
    for (int row = 0; row < 2 * Fragments; ++row) {
#pragma unroll
      for (int i = 0; i < 4; ++i) rows[i / 2][row / 2][i % 2 * 2 + row % 2] = units[row].pairs[i];
    }
    multiply_slices<Precision>(sums, rows, [&](int slice, int column) {
      return Memory::weights(2 * step + slice, column);
    });
    if (!args_.divides_by_rms) return;
#pragma unroll
    for (int row = 0; row < 2 * Fragments; ++row) {
      const Eight unit = Eight::load(&units[row]);
      squares[row] += unit.dot(unit);
    }
  }

  const MatmulArgs& args_;
  const Unit* input_ = nullptr;  // This lane's first unit of the tile that is loading.
  Unit buffers_[2][kBufferSteps][2 * Fragments] = {};
};

template <SumPrecision Precision, int Fragments, int Columns>
__device__ void run_matmul(const MatmulArgs& args) {
  using Warp = MatmulWarp<Precision, Fragments, Columns>;
  // Weights do not depend on the kernel before, so they load while it still runs.
  MatmulMemory<Columns>(args).start_loading();
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();

  const int stride = blockDim.x / 32 * gridDim.y * Warp::kTileCells;
  int cell = (threadIdx.x / 32 * gridDim.y + blockIdx.y) * Warp::kTileCells;
  Warp warp(args);
  warp.start_loading(cell);
  ptx::wait_for_copies<0>();
  __syncthreads();
#pragma unroll 1
  for (; cell < args.strip.cells(); cell += stride) warp.run(cell, cell + stride);
}

}  // namespace

#define KIAI_MATMUL_KERNEL(name, precision, warps, fragments, columns) \
  extern "C" __global__ void __launch_bounds__(32 * (warps), 1)        \
      name(const __grid_constant__ MatmulArgs args) {                  \
    run_matmul<SumPrecision::precision, fragments, columns>(args);     \
  }
#define KIAI_MATMUL_TWINS(name, ...)           \
  KIAI_MATMUL_KERNEL(name, kFp32, __VA_ARGS__) \
  KIAI_MATMUL_KERNEL(name##_fp16, kFp16, __VA_ARGS__)
KIAI_MMA_MATMULS(KIAI_MATMUL_TWINS)

}  // namespace kiai::backend::cuda::fused
