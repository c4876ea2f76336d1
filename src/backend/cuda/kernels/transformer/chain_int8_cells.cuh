// One warp's 16 cells on their way through a chain in INT8. See chain_int8_args.h.
//
// `Products` must have these beyond what ChainCells needs. Sums of type int take INT8 operands.
//
//   start_chunk(sums, fragments)  Starts sums += fragments * the next weights,
//   finish(sums)                  and this waits for it.
#pragma once

#include "backend/cuda/kernels/transformer/chain_cells.cuh"
#include "backend/cuda/kernels/transformer/chain_int8_args.h"

namespace kiai::backend::cuda::fused {

template <int Width, class Products>
class Int8ChainCells : ChainCells<Width, Products> {
  using Base = ChainCells<Width, Products>;

 public:
  __device__ Int8ChainCells(const Int8ChainArgs& args, Products& products, int first_cell)
      : Base(args.chain, products, first_cell), int8_(args) {}

  // The qkv link needs no operand in shared memory, so the next tile's can load meanwhile.
  __device__ void run(bool is_first, bool is_last, int next_cell) {
    if (args_.attended && is_first) this->start_loading_attended(cells_.first());
    cells_.load(trunk_, args_.input, 0);
    if (args_.attended) {
      this->project();
      feed_forward();
    }
    if (args_.bottleneck_chunks > 0) this->bottleneck();
    if (args_.output) cells_.store(trunk_, args_.output, 0);
    if (args_.attended && !is_last) {
      this->start_loading_attended(next_cell);
      if (next_cell < args_.strip.cells()) this->prefetch(args_.input, Width, next_cell);
    }
    if (args_.qkv_chunks > 0) make_qkv();
  }

 private:
  using Base::args_;
  using Base::cells_;
  using Base::kChunk;
  using Base::kQkvChunk;
  using Base::products_;
  using Base::trunk_;

  static constexpr int kQkvGroups = kQkvChunk / kChannelGroup;
  // Beside a wider trunk, the feed-forward link has no registers for its left operand.
  static constexpr bool kKeepsFragments = Width <= 192;

  // norm(x) for this lane's two rows.
  struct Normed {
    std::uint32_t fragments[Width / kInt8SliceDepth][4];
    float steps[2];
  };

  __device__ Normed normed_trunk(float epsilon) const {
    constexpr float kLargest = 127;
    constexpr float kRounder = 3 << 22;  // See Eight::store_int8.
    float squares[4] = {};
    float sizes[4] = {};
#pragma unroll
    for (int i = 0; i < Width / 2; ++i) {
      squares[i % 4] += trunk_[i] * trunk_[i];
      sizes[i % 4] = fmaxf(sizes[i % 4], fabsf(trunk_[i]));
    }
    Normed normed;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const float sum = ptx::sum_of_lanes<4>(squares[2 * row] + squares[2 * row + 1]);
      const float size = ptx::max_of_lanes<4>(fmaxf(sizes[2 * row], sizes[2 * row + 1]));
      const float factor = __fdividef(kLargest, fmaxf(size, 1e-20F));
      normed.steps[row] = rsqrtf(sum * (1.0F / Width) + epsilon) * size * (1 / kLargest);
#pragma unroll
      for (int unit = 0; unit < Width / 16; ++unit) {
        const auto byte = [&](int i) {
          return __float_as_uint(fmaf(trunk_[8 * unit + 2 * row + i], factor, kRounder));
        };
        normed.fragments[unit / 2][unit % 2 * 2 + row] = __byte_perm(
            __byte_perm(byte(0), byte(1), 0x40), __byte_perm(byte(4), byte(5), 0x40), 0x5410);
      }
    }
    return normed;
  }

  // It fills the first half of each row of the operand.
  __device__ void store_operand(const Normed& normed) {
    auto* words = reinterpret_cast<std::uint32_t*>(products_.operand()) + threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < Width / 8; ++i) {
      words[4 * (i % 2 * Width + i / 2 * 8)] = normed.fragments[i / 4][i % 4];
    }
  }

  __device__ void feed_forward() {
    if constexpr (!kKeepsFragments) products_.begin_operand();
    Normed normed = normed_trunk(args_.feed_forward_epsilon);
    if constexpr (!kKeepsFragments) {
      store_operand(normed);
      products_.end_operand();
    }
    int chunk = 0;
#pragma unroll 1
    do {
      const GateSteps steps = int8_.gate_steps[chunk];
      int sums[kChunk / 2] = {};
      if constexpr (kKeepsFragments) {
        products_.start_chunk(sums, normed.fragments);
        products_.finish(sums);
      } else {
        products_.multiply_chunk(sums);
      }
      // As apply_gates does, but with the half that silu takes moved into the step.
      float hidden[kChunk / 4];
#pragma unroll
      for (int i = 0; i < kChunk / 4; ++i) {
        const float step = normed.steps[i / 2 % 2];
        const int gate = i + i / 16 * 16;
        const float half = static_cast<float>(sums[gate]) * (0.5F * steps.gate * step);
        const float up = static_cast<float>(sums[gate + 16]) * (steps.up * step);
        hidden[i] = fmaf(half, ptx::tanh(half), half) * up;
      }
      this->template add_product_of<kChunk / 2>(hidden);
    } while (++chunk < args_.feed_forward_chunks);
  }

  __device__ static void load_groups(Eight (&groups)[kQkvGroups], const float* by_channel) {
#pragma unroll
    for (int group = 0; group < kQkvGroups; ++group) {
      groups[group] = Eight::load(by_channel + group * kChannelGroup + own_channel());
    }
  }

  // Each pair of channels gets its angle's cosine and sine, times the row's step.
  __device__ void find_turns(Eight (&turns)[2][kQkvGroups], const Eight (&frequencies)[kQkvGroups],
                             const Normed& normed) const {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const Strip::Place place = cells_.place(row);
      const float step = normed.steps[row];
#pragma unroll
      for (int group = 0; group < kQkvGroups; ++group) {
        turns[row][group] = {{step, 0, step, 0, step, 0, step, 0}};
        turns[row][group].rotate(frequencies[group], place.x, place.y);
      }
    }
  }

  __device__ static void turn(Eight& unit, const Eight& turns) {
#pragma unroll
    for (int i = 0; i < kUnitChannels; i += 2) {
      const float u = unit.values[i];
      const float v = unit.values[i + 1];
      unit.values[i] = u * turns.values[i] - v * turns.values[i + 1];
      unit.values[i + 1] = u * turns.values[i + 1] + v * turns.values[i];
    }
  }

  __device__ void make_qkv() {
    enum Part { kQueries, kKeys, kValues };
    Normed normed = normed_trunk(args_.qkv_epsilon);
#pragma unroll 1
    for (int first = 0; first < Width; first += kQkvChunk) {
      Eight frequencies[kQkvGroups] = {};
      if (args_.frequencies) load_groups(frequencies, args_.frequencies + first);
      Eight turns[2][kQkvGroups];
#pragma unroll
      for (int part = kQueries; part <= kValues; ++part) {
        const int channel = part * Width + first;
        int sums[kQkvChunk / 2] = {};
        products_.start_chunk(sums, normed.fragments);
        if (part == kQueries) find_turns(turns, frequencies, normed);
        Eight steps[kQkvGroups];
        load_groups(steps, int8_.qkv_steps + channel);
        products_.finish(sums);

        float values[kQkvChunk / 2];
#pragma unroll
        for (int i = 0; i < kQkvChunk / 2; ++i) values[i] = static_cast<float>(sums[i]);
        for_each_unit(values, [&](Eight& unit, int row, int group) {
          unit.multiply(steps[group]);
          if (part == kValues) return unit.multiply(normed.steps[row]);
          turn(unit, turns[row][group]);
        });
        cells_.store(values, args_.qkv, channel);
      }
    }
  }

  const Int8ChainArgs& int8_;
};

}  // namespace kiai::backend::cuda::fused
