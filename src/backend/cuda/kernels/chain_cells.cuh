// One warp's 16 cells on their way through a chain. See chain_args.h.
//
// Sums are laid out as in conv_sums.cuh, with channels dealt to columns by column_of. `Products` is
// the kernel family's part:
//
//   operand()                  This warp's left operand in shared memory.
//   begin_operand()            Comes before each change of it,
//   end_operand()              and this after.
//   multiply(sums)             sums += operand * the next weights
//   multiply_chunk(sums)       The same for a chunk.
//   multiply(sums, fragments)  sums += fragments * the next weights
#pragma once

#include "backend/cuda/kernels/chain_args.h"
#include "backend/cuda/kernels/eight.cuh"

namespace kiai::backend::cuda::fused {

// x / (1 + exp(-x)), with one slow instruction where that form has two.
__device__ inline float silu(float x) {
  const float half = 0.5F * x;
  return fmaf(half, ptx::tanh(half), half);
}

template <int Width, class Products>
class ChainCells {
 public:
  __device__ ChainCells(const ChainArgs& args, Products& products, int first_cell)
      : args_(args), products_(products), first_cell_(first_cell) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      point_rows_ |= args.strip.is_point(args.strip.place_of(cell(row))) ? 1 << row : 0;
    }
  }

  // `next_cell` is where this warp goes on afterwards.
  __device__ void run(int next_cell) {
    if (args_.attended) start_loading_attended();
    load(trunk_, args_.input, 0);
    if (args_.attended) {
      ptx::wait_for_copies<0>();
      products_.end_operand();
      products_.multiply(trunk_);
      if (args_.bottleneck_chunks > 0) {
        prefetch(args_.outer_input, args_.bottleneck_chunks * kChunk, first_cell_);
      }
      feed_forward();
    }
    if (args_.bottleneck_chunks > 0) bottleneck();
    if (args_.output) store(trunk_, args_.output, args_.output_plane, blockIdx.y * Width);
    if (next_cell < args_.strip.cells() && args_.attended) {
      prefetch(args_.attended, Width, next_cell);
      prefetch(args_.input, Width, next_cell);
    }
    if (args_.qkv_chunks > 0) make_qkv();
  }

 private:
  static constexpr int kPlanes = Width / kUnitChannels;
  static constexpr int kChunk = ChainShape{Width}.chunk_columns();
  static constexpr int kQkvChunk = ChainShape{Width}.qkv_columns();

  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ int cell(int row) const { return first_cell_ + lane() / 4 + 8 * row; }
  __device__ bool is_point(int row) const { return (point_rows_ >> row & 1) != 0; }
  __device__ int plane() const { return static_cast<int>(args_.strip.plane); }

  // In each group of channels.
  __device__ static int own_channel() { return lane() % 4 * kUnitChannels; }

  // Calls visit(unit, row, group) for each of this lane's units in `sums`.
  template <int N, class Visit>
  __device__ static void for_each_unit(float (&sums)[N], Visit visit) {
#pragma unroll
    for (int group = 0; group < 2 * N / kChannelGroup; ++group) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        visit_unit(&sums[16 * group + 2 * row], [&](Eight& unit) { visit(unit, row, group); });
      }
    }
  }

  // A row that is no point reads the strip's first cell, so that no load waits for a branch.
  template <int N>
  __device__ void load(float (&sums)[N], const Unit* tensor, int first_channel) const {
    tensor += (first_channel / kUnitChannels + lane() % 4) * plane();
    const Unit* rows[2] = {tensor + (is_point(0) ? cell(0) : 0),
                           tensor + (is_point(1) ? cell(1) : 0)};
    for_each_unit(sums, [&](Eight& unit, int row, int group) {
      unit = Eight::load(rows[row] + 4 * group * plane());
    });
  }

  template <int N>
  __device__ void store(float (&sums)[N], Unit* tensor, int stride, int first_channel) const {
    tensor += (first_channel / kUnitChannels + lane() % 4) * stride + cell(0);
#pragma unroll
    for (int stored = 0; stored < 2; ++stored) {
      if (!is_point(stored)) continue;
      for_each_unit(sums, [&](const Eight& unit, int row, int group) {
        if (row == stored) unit.store(tensor + 4 * group * stride + 8 * row);
      });
    }
  }

  template <int N>
  __device__ static void apply(const ChainNorm& norm, float (&sums)[N], int first_channel) {
    for_each_unit(sums, [&](Eight& unit, int /*row*/, int group) {
      const int channel = first_channel + group * kChannelGroup + own_channel();
      unit.scale(norm.scale + channel, norm.bias + channel);
    });
    if (norm.activation != DeviceActivation::kSilu) return activate(norm.activation, sums);
#pragma unroll
    for (int i = 0; i < N; ++i) sums[i] = silu(sums[i]);
  }

  // Into the second-level cache, in lines of eight cells.
  __device__ void prefetch(const Unit* tensor, int channels, int first_cell) const {
#pragma unroll 1
    for (int i = lane() / 2; i < channels / kUnitChannels; i += 16) {
      ptx::prefetch(tensor + i * plane() + first_cell + lane() % 2 * 8);
    }
  }

  __device__ void start_loading_attended() {
    const int row = lane() % 16;
    const Unit* from = args_.attended + lane() / 16 * plane() + min(first_cell_ + row, plane() - 1);
    const Unit* to = products_.operand() + row / 8 * Width + lane() / 16 * 8 + row % 8;
    products_.begin_operand();
#pragma unroll 4
    for (int i = 0; i < kPlanes; i += 2) {
      ptx::start_copy(ptx::shared_address(to + 8 * i), from + i * plane());
    }
    ptx::commit_copies();
  }

  // With a range-based loop, nvcc leaves an array this large in local memory.
  __device__ void clear_trunk() {
#pragma unroll
    for (int i = 0; i < Width / 2; ++i) trunk_[i] = 0;
  }

  // The operand's channels are then in the order of the columns.
  __device__ void make_operand(float first_row_factor, float second_row_factor) {
    auto* pairs = reinterpret_cast<std::uint32_t*>(products_.operand()) + lane();
    products_.begin_operand();
#pragma unroll
    for (int i = 0; i < Width / 2; i += 2) {
      const int row = i / 2 % 2;
      const float factor = row == 0 ? first_row_factor : second_row_factor;
      pairs[4 * (row * Width + i / 4 * 8)] =
          ptx::pack_halves(trunk_[i] * factor, trunk_[i + 1] * factor);
    }
    products_.end_operand();
  }

  __device__ void make_normed_operand(float epsilon) {
    float squares[4] = {};
#pragma unroll
    for (int i = 0; i < Width / 2; ++i) squares[i % 4] += trunk_[i] * trunk_[i];
    const auto factor = [&](int row) {
      const float sum = ptx::sum_of_lanes<4>(squares[2 * row] + squares[2 * row + 1]);
      return rsqrtf(sum * (1.0F / Width) + epsilon);
    };
    make_operand(factor(0), factor(1));
  }

  template <int Columns>
  __device__ void add_product_of(const float* sums) {
    std::uint32_t fragments[Columns / kSliceDepth][4];
#pragma unroll
    for (int k = 0; k < Columns / kSliceDepth; ++k) ptx::pack_operand(fragments[k], sums + 8 * k);
    products_.multiply(trunk_, fragments);
  }

  // The first half of a chunk's columns are the gates of the second.
  __device__ void feed_forward() {
    make_normed_operand(args_.feed_forward_epsilon);
    if (blockIdx.y > 0) clear_trunk();  // Only the first part includes it.
    int chunk = 0;
#pragma unroll 1
    do {
      float sums[kChunk / 2] = {};
      products_.multiply_chunk(sums);
#pragma unroll
      for (int i = 0; i < kChunk / 4; ++i) {
        sums[i] = silu(sums[i]) * sums[i + kChunk / 4];
      }
      add_product_of<kChunk / 2>(sums);
    } while (++chunk < args_.feed_forward_chunks);
  }

  __device__ void bottleneck() {
    apply(args_.inner_norm, trunk_, 0);
    make_operand(1, 1);
    clear_trunk();
    int chunk = 0;
#pragma unroll 1
    do {
      const int channel = (blockIdx.y * args_.bottleneck_chunks + chunk) * kChunk;
      float sums[kChunk / 2] = {};
      load(sums, args_.outer_input, channel);
      products_.multiply_chunk(sums);
      store(sums, args_.outer_output, plane(), channel);
      apply(args_.outer_norm, sums, channel);
      add_product_of<kChunk>(sums);
    } while (++chunk < args_.bottleneck_chunks);
  }

  // The frequencies load before the product, which hides their wait.
  __device__ void make_qkv() {
    make_normed_operand(args_.qkv_epsilon);
    const Strip::Place places[2] = {args_.strip.place_of(cell(0)), args_.strip.place_of(cell(1))};
    int chunk = 0;
#pragma unroll 1
    do {
      const int channel = (blockIdx.y * args_.qkv_chunks + chunk) * kQkvChunk;
      const bool turns = args_.frequencies && channel < 2 * Width;
      Eight frequencies[kQkvChunk / kChannelGroup] = {};
      if (turns) {
#pragma unroll
        for (int group = 0; group < kQkvChunk / kChannelGroup; ++group) {
          frequencies[group] = Eight::load(args_.frequencies + channel % Width +
                                           group * kChannelGroup + own_channel());
        }
      }
      float sums[kQkvChunk / 2] = {};
      products_.multiply_chunk(sums);
      if (turns) {
        for_each_unit(sums, [&](Eight& unit, int row, int group) {
          unit.rotate(frequencies[group], places[row].x, places[row].y);
        });
      }
      store(sums, args_.qkv, plane(), channel);
    } while (++chunk < args_.qkv_chunks);
  }

  const ChainArgs& args_;
  Products& products_;
  int first_cell_;
  std::uint32_t point_rows_ = 0;
  float trunk_[Width / 2] = {};
};

}  // namespace kiai::backend::cuda::fused
