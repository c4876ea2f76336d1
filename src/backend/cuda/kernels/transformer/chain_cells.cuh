// One warp's 16 cells on their way through a chain. See chain_args.h.
//
// `Products` is the kernel family's part:
//
//   operand()                  This warp's left operand in shared memory.
//   begin_operand()            Comes before each change of it,
//   end_operand()              and this after.
//   multiply(sums)             sums += operand * the next weights
//   multiply_chunk(sums)       The same for a chunk.
//   multiply(sums, fragments)  sums += fragments * the next weights
//   kQkvWarps                  Neighbouring warps that pool their cells for the qkv link, and
//                              divide its columns. Each load of weights then serves more cells.
//   multiply_pooled(sums)      multiply_chunk, for this warp's columns of all those cells.
#pragma once

#include "backend/cuda/kernels/transformer/warp_cells.cuh"

namespace kiai::backend::cuda::fused {

template <int Width, class Products>
class ChainCells {
 public:
  __device__ ChainCells(const ChainArgs& args, Products& products, int first_cell)
      : args_(args), products_(products), cells_(args.strip, first_cell) {}

  // `next_cell` is where this warp goes on afterwards.
  __device__ void run(int next_cell) {
    if (args_.attended) start_loading_attended(cells_.first());
    cells_.load(trunk_, args_.input, 0);
    if (args_.attended) {
      project();
      feed_forward();
    }
    if (args_.bottleneck_chunks > 0) bottleneck();
    if (args_.output) cells_.store(trunk_, args_.output, 0);
    if (next_cell < args_.strip.cells() && args_.attended) {
      prefetch(args_.attended, Width, next_cell);
      prefetch(args_.input, Width, next_cell);
    }
    if (args_.qkv_chunks > 0) make_qkv();
  }

 protected:
  static constexpr int kPlanes = Width / kUnitChannels;
  static constexpr int kChunk = ChainShape{Width}.chunk_columns();
  static constexpr int kQkvChunk = ChainShape{Width}.qkv_columns();

  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ int plane() const { return static_cast<int>(args_.strip.plane); }

  // Into the second-level cache, in lines of eight cells.
  __device__ void prefetch(const Unit* tensor, int channels, int first_cell) const {
#pragma unroll 1
    for (int i = lane() / 2; i < channels / kUnitChannels; i += 16) {
      ptx::prefetch(tensor + i * plane() + first_cell + lane() % 2 * 8);
    }
  }

  __device__ void start_loading_attended(int first_cell) {
    const int row = lane() % 16;
    const Unit* from = args_.attended + lane() / 16 * plane() + min(first_cell + row, plane() - 1);
    const Unit* to = products_.operand() + row / 8 * Width + lane() / 16 * 8 + row % 8;
    products_.begin_operand();
#pragma unroll 4
    for (int i = 0; i < kPlanes; i += 2) {
      ptx::start_copy(ptx::shared_address(to + 8 * i), from + i * plane());
    }
    ptx::commit_copies();
  }

  __device__ void project() {
    ptx::wait_for_copies<0>();
    products_.end_operand();
    products_.multiply(trunk_);
    if (args_.bottleneck_chunks > 0) {
      prefetch(args_.outer_input, args_.bottleneck_chunks * kChunk, cells_.first());
    }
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

  __device__ void feed_forward() {
    make_normed_operand(args_.feed_forward_epsilon);
    int chunk = 0;
#pragma unroll 1
    do {
      float sums[kChunk / 2] = {};
      products_.multiply_chunk(sums);
      apply_gates(sums);
      add_product_of<kChunk / 2>(sums);
    } while (++chunk < args_.feed_forward_chunks);
  }

  __device__ void bottleneck() {
    apply_norm(args_.inner_norm, trunk_, 0);
    make_operand(1, 1);
    clear_trunk();
    int chunk = 0;
#pragma unroll 1
    do {
      const int channel = chunk * kChunk;
      float sums[kChunk / 2] = {};
      cells_.load(sums, args_.outer_input, channel);
      products_.multiply_chunk(sums);
      cells_.store(sums, args_.outer_output, channel);
      apply_norm(args_.outer_norm, sums, channel);
      add_product_of<kChunk>(sums);
    } while (++chunk < args_.bottleneck_chunks);
  }

  // The frequencies load before the product, which hides their wait.
  __device__ void make_qkv() {
    constexpr int kWarps = Products::kQkvWarps;
    constexpr int kColumns = kQkvChunk / kWarps;
    make_normed_operand(args_.qkv_epsilon);
    const int part = threadIdx.x / 32 % kWarps;
    const auto cells_of = [&](int m) {
      return kWarps == 1 ? cells_
                         : WarpCells(args_.strip, cells_.first() + (m - part) * kChainWarpCells);
    };
    int chunk = 0;
#pragma unroll 1
    do {
      const int channel = chunk * kQkvChunk + part * kColumns;
      const bool turns = args_.frequencies && channel < 2 * Width;
      Eight frequencies[kColumns / kChannelGroup] = {};
      if (turns) {
#pragma unroll
        for (int group = 0; group < kColumns / kChannelGroup; ++group) {
          frequencies[group] = Eight::load(args_.frequencies + channel % Width +
                                           group * kChannelGroup + own_channel());
        }
      }
      float sums[kWarps][kColumns / 2] = {};
      products_.multiply_pooled(sums);
#pragma unroll
      for (int m = 0; m < kWarps; ++m) {
        const WarpCells cells = cells_of(m);
        if (turns) {
          const Strip::Place places[2] = {cells.place(0), cells.place(1)};
          for_each_unit(sums[m], [&](Eight& unit, int row, int group) {
            unit.rotate(frequencies[group], places[row].x, places[row].y);
          });
        }
        cells.store(sums[m], args_.qkv, channel);
      }
    } while (++chunk < args_.qkv_chunks);
  }

  const ChainArgs& args_;
  Products& products_;
  WarpCells cells_;
  float trunk_[Width / 2] = {};
};

}  // namespace kiai::backend::cuda::fused
