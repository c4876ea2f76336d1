// How a matmul of either family begins and ends. See matmul_args.h.
#pragma once

#include "backend/cuda/kernels/transformer/matmul_args.h"
#include "backend/cuda/kernels/transformer/warp_cells.cuh"

namespace kiai::backend::cuda::fused {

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

  __device__ static std::uint32_t start() { return ptx::shared_address(ptx::shared_memory()); }

  // Where this lane points ldmatrix, and copies to.
  __device__ static std::uint32_t weights(int slice, int column) {
    const int unit = slice * ChainShape::slice_units(Columns) + ChainShape::slice_units(column);
    return start() + (unit + threadIdx.x % 32) * sizeof(Unit);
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

// `squares` has this lane's share of the squared inputs of its two rows.
template <int Columns>
__device__ void finish_matmul(const MatmulArgs& args, float (&sums)[Columns / 2],
                              const float* squares, const WarpCells& cells) {
  using Memory = MatmulMemory<Columns>;
  const Memory memory(args);
  if (args.divides_by_rms) {
    const auto factor = [&](int row) {
      return rsqrtf(__fdividef(ptx::sum_of_lanes<4>(squares[row]), args.depth) + args.epsilon);
    };
    const float factors[2] = {factor(0), factor(1)};
    for_each_unit(sums, [&](Eight& unit, int row, int /*group*/) { unit.multiply(factors[row]); });
  }
  if constexpr (Columns > kChannelGroup) {
    if (args.is_gated) {
      apply_gates(sums);
      return cells.store(reinterpret_cast<float(&)[Columns / 4]>(sums), args.output,
                         Memory::first_column() / 2);
    }
  }
  if (memory.turns()) {
    const Strip::Place places[2] = {cells.place(0), cells.place(1)};
    for_each_unit(sums, [&](Eight& unit, int row, int group) {
      unit.rotate(Eight::load(memory.floats(0) + group * kChannelGroup + own_channel()),
                  places[row].x, places[row].y);
    });
  }
  if (args.output) cells.store(sums, args.output, Memory::first_column());
  if (!args.normed) return;
  apply_norm({memory.floats(0), memory.floats(1), args.norm.activation}, sums, 0);
  cells.store(sums, args.normed, Memory::first_column());
}

}  // namespace kiai::backend::cuda::fused
