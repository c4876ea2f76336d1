// One matrix of a chain, for every card from Turing on. See matmul_args.h.
#include "backend/cuda/kernels/transformer/matmul_args.h"
#include "backend/cuda/kernels/transformer/warp_cells.cuh"
#include "backend/cuda/kernels/warp_products.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// A block's columns of the weights, as slices, and then their floats.
template <int Columns>
class MatmulMemory {
 public:
  __device__ explicit MatmulMemory(const MatmulArgs& args) : args_(args) {}

  __device__ static int first_column() { return blockIdx.x * Columns; }
  // The values, which are the last third of the columns, stay as they are.
  __device__ bool turns() const { return args_.frequencies && first_column() < 2 * args_.depth; }

  __device__ void start_loading() const {
    start_loading_weights();
    if (turns()) start_loading_floats(0, args_.frequencies + first_column() % args_.depth);
    if (args_.normed) {
      start_loading_floats(0, args_.norm.scale + first_column());
      start_loading_floats(1, args_.norm.bias + first_column());
    }
    ptx::commit_copies();
  }

  // Where this lane points ldmatrix, and copies to.
  __device__ static std::uint32_t weights(int slice, int column) {
    const int unit = slice * ChainShape::slice_units(Columns) + ChainShape::slice_units(column);
    return ptx::shared_address(ptx::shared_memory()) + (unit + threadIdx.x % 32) * sizeof(Unit);
  }

  __device__ const float* floats(int run) const {
    return reinterpret_cast<const float*>(ptx::shared_memory()) + Columns * (args_.depth / 2 + run);
  }

 private:
  __device__ void start_loading_weights() const {
    const StreamMatrix& matrix = args_.weights;
    const Divisor by_piece_slices = Divisor::of(matrix.piece_slices);
#pragma unroll 1
    for (int column = 0; column < Columns; column += kChannelGroup) {
      const unsigned whole_column = first_column() + column;
      const Unit* first = matrix.first + whole_column / matrix.piece_columns * matrix.piece_stride +
                          ChainShape::slice_units(whole_column % matrix.piece_columns) +
                          threadIdx.x % 32;
#pragma unroll 2
      for (int slice = threadIdx.x / 32; slice < args_.depth / kSliceDepth;
           slice += blockDim.x / 32) {
        const int whole_slice = args_.first_input / kSliceDepth + slice;
        const int piece = by_piece_slices.divide(whole_slice);
        const Unit* from = first + piece * matrix.piece_stride +
                           (whole_slice - piece * matrix.piece_slices) *
                               ChainShape::slice_units(matrix.piece_columns);
        ptx::start_copy(weights(slice, column), from);
        ptx::start_copy(weights(slice, column + 16), from + ChainShape::slice_units(16));
      }
    }
  }

  __device__ void start_loading_floats(int run, const float* from) const {
    const int first = 4 * threadIdx.x;
    if (first < Columns) ptx::start_copy(ptx::shared_address(floats(run) + first), from + first);
  }

  const MatmulArgs& args_;
};

// One warp's way through its tiles. A step is one group of input channels.
template <SumPrecision Precision, int Fragments, int Columns>
class MatmulWarp {
 public:
  static constexpr int kTileCells = Fragments * kChainWarpCells;

  __device__ explicit MatmulWarp(const MatmulArgs& args) : args_(args), memory_(args) {}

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
    for (int m = 0; m < Fragments; ++m) finish(sums[m], &squares[2 * m], cells(m));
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

  __device__ void finish(float (&sums)[Columns / 2], const float* squares,
                         const WarpCells& cells) const {
    if (args_.divides_by_rms) {
      const auto factor = [&](int row) {
        return rsqrtf(__fdividef(ptx::sum_of_lanes<4>(squares[row]), args_.depth) + args_.epsilon);
      };
      const float factors[2] = {factor(0), factor(1)};
      for_each_unit(sums,
                    [&](Eight& unit, int row, int /*group*/) { unit.multiply(factors[row]); });
    }
    if constexpr (Columns > kChannelGroup) {
      if (args_.is_gated) {
        apply_gates(sums);
        return cells.store(reinterpret_cast<float(&)[Columns / 4]>(sums), args_.output,
                           Memory::first_column() / 2);
      }
    }
    if (memory_.turns()) {
      const Strip::Place places[2] = {cells.place(0), cells.place(1)};
      for_each_unit(sums, [&](Eight& unit, int row, int group) {
        unit.rotate(Eight::load(memory_.floats(0) + group * kChannelGroup + own_channel()),
                    places[row].x, places[row].y);
      });
    }
    if (args_.output) cells.store(sums, args_.output, Memory::first_column());
    if (!args_.normed) return;
    apply_norm({memory_.floats(0), memory_.floats(1), args_.norm.activation}, sums, 0);
    cells.store(sums, args_.normed, Memory::first_column());
  }

  const MatmulArgs& args_;
  Memory memory_;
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
KIAI_MATMUL_TILES(KIAI_MATMUL_TWINS)

}  // namespace kiai::backend::cuda::fused
