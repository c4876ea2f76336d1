// What happens to a convolution's accumulators before and after the multiplications. mma.sync and
// wgmma lay them out alike: lane l holds row l / 4 + 8 (i / 2 % 2) and column
// 8 (i / 4) + 2 (l % 4) + i % 2 of a fragment as its element i.
#pragma once

#include <type_traits>

#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/eight.cuh"

namespace kiai::backend::cuda::fused {

// One warp's fragments, whose first cells are FragmentStride apart. Each optional part is one pass
// over all of them, so that its loads are under way together.
template <class Sum, int Fragments, int Channels, int FragmentStride>
class ConvSums {
 public:
  // It reads only constants, so it may come before the wait for the previous kernel.
  __device__ ConvSums(const ConvArgs& args, int first_cell, int first_channel)
      : args_(args), channel_(first_channel + threadIdx.x % 4 * kUnitChannels) {
    if constexpr (kAddsBiasFirst) load_bias();
    if (args.norm_scale) {
      ptx::prefetch(args.norm_scale + first_channel + threadIdx.x % Channels);
      ptx::prefetch(args.norm_bias + first_channel + threadIdx.x % Channels);
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Strip::Place place = args.input_strip.place_of(first_cell + threadIdx.x % 32 / 4 +
                                                           row / 2 * FragmentStride + row % 2 * 8);
      cells_[row] = args.strip.cell_at(place);
      point_rows_ |= args.strip.is_point(place) ? 1 << row : 0;
    }
  }

  // `multiply` adds the products to the array of Sum that it is given.
  template <class Multiply>
  __device__ void compute(Multiply multiply) {
    if constexpr (kIsFloat) {
      add_terms();  // First, which hides their loads behind the wait for the first stage.
      multiply(sums_);
    } else {
      Sum whole[Fragments][Channels / 2] = {};
      multiply(whole);
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
#pragma unroll
        for (int i = 0; i < Channels / 2; ++i) sums_[m][i] = static_cast<float>(whole[m][i]);
      }
      for_each_unit([&](Eight& unit, At at) {
        unit.scale(args_.sum_steps + at.channel, args_.bias + at.channel);
      });
      add_terms();
    }
    finish();
  }

 private:
  static constexpr bool kIsFloat = std::is_same_v<Sum, float>;
  // A large tile has no registers for its skips on top of that.
  static constexpr bool kAddsBiasFirst = kIsFloat && Fragments * Channels <= 128;
  static constexpr int kRows = 2 * Fragments;
  // A net's outputs are narrow and sigmoids are rare, so only such tiles carry the code for them.
  static constexpr bool kIsNarrow = Channels == kChannelGroup;

  struct At {
    int row;
    int group;
    int channel;
  };

  __device__ void load_bias() {
    for_each_unit([&](Eight& unit, At at) { unit = Eight::load(args_.bias + at.channel); });
  }

  __device__ void multiply_by(const float* factors) {
    for_each_unit([&](Eight& unit, At at) { unit.multiply(Eight::load(factors + at.channel)); });
  }

  __device__ void add_terms() {
    if (args_.skip) {
      for_each_unit([&](Eight& unit, At at) {
        if constexpr (kIsFloat && !kAddsBiasFirst) unit = Eight::load(args_.bias + at.channel);
        unit.add(Eight::load(unit_of(args_.skip, at)));
      });
    } else if constexpr (kIsFloat && !kAddsBiasFirst) {
      load_bias();
    }
    if (!args_.board_bias.data) return;
    for_each_unit([&](Eight& unit, At at) {
      const int board = args_.strip.by_board_cells.divide(max(cells_[at.row], 0));
      unit.add(Eight::load(args_.board_bias.of(board) + at.channel));
    });
  }

  __device__ void finish() {
    activate_all(args_.activation);
    if (args_.gate) {
      for_each_unit(
          [&](Eight& unit, At at) { unit.multiply(Eight::load(unit_of(args_.gate, at))); });
    }
    if (args_.output) store(args_.output);
    if constexpr (kIsNarrow) {
      if (args_.results.data) for_each_unit([&](Eight& unit, At at) { write_results(unit, at); });
    }
    if (args_.norm_scale) {
      for_each_unit([&](Eight& unit, At at) {
        unit.scale(args_.norm_scale + at.channel, args_.norm_bias + at.channel);
      });
      activate_all(args_.norm_activation);
      if (args_.normed) store(args_.normed);
    }
    if (args_.int8) store_int8();
  }

  __device__ std::uint32_t point_mask(At at) const { return 0 - (point_rows_ >> at.row & 1); }

  // A row that is off the strip takes the zeros before the plane. An int is enough, and is cheaper.
  template <int InUnit = kUnitChannels, class T>
  __device__ T* unit_of(T* tensor, At at) const {
    const int plane = static_cast<int>(args_.strip.plane);
    return tensor + (static_cast<int>(channel_ / InUnit) * plane +
                     at.group * (kChannelGroup / InUnit) * plane + cells_[at.row]);
  }

  template <class Visit>
  __device__ void for_each_unit(Visit visit) {
#pragma unroll
    for (int group = 0; group < Channels / kChannelGroup; ++group) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        visit_unit(&sums_[row / 2][16 * group + 2 * (row % 2)], [&](Eight& unit) {
          visit(unit, At{row, group, static_cast<int>(channel_) + group * kChannelGroup});
        });
      }
    }
  }

  __device__ void activate_all(DeviceActivation activation) {
#pragma unroll
    for (auto& fragment : sums_) activate<kIsNarrow>(activation, fragment, args_.exponent_factor);
  }

  // The border is written too, as zeros, because the cache must fetch a sector to write half of it.
  __device__ void store(Unit* tensor) {
    for_each_unit(
        [&](const Eight& unit, At at) { unit.store(unit_of(tensor, at), point_mask(at)); });
  }

  __device__ void store_int8() {
    multiply_by(args_.int8_factors);
    for_each_unit([&](const Eight& unit, At at) {
      Unit* to = unit_of<2 * kUnitChannels>(args_.int8, at);
      unit.store_int8(reinterpret_cast<uint2*>(to) + threadIdx.x % 2, point_mask(at));
    });
  }

  __device__ void write_results(const Eight& unit, At at) const {
    if (point_mask(at) == 0 || at.channel >= args_.result_channels) return;
    const Strip& strip = args_.strip;
    const Strip::Place place = strip.place_of(cells_[at.row]);
    float* results = args_.results.of(place.board) + place.y * strip.width + place.x;
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) {
      if (at.channel + i >= args_.result_channels) return;
      results[(at.channel + i) * strip.area()] = unit.values[i];
    }
  }

  const ConvArgs& args_;
  unsigned channel_;
  int cells_[kRows] = {};  // On the output's strip.
  std::uint32_t point_rows_ = 0;
  float sums_[Fragments][Channels / 2] = {};
};

// Calls `body` with the kernel's side as a compile-time constant.
template <class Sum, class Body>
__device__ void with_kernel_side(int kernel, Body body) {
  if constexpr (std::is_same_v<Sum, float>) {
    if (kernel == 1) return body(std::integral_constant<int, 1>());
    if (kernel == 5) return body(std::integral_constant<int, 5>());
  }
  body(std::integral_constant<int, 3>());
}

struct TileOrigin {
  __device__ TileOrigin(const ConvArgs& args, const StageShape& shape, unsigned tile) {
    const Tiling& tiling = args.tiling;
    if (tiling.is_reversed) tile = tiling.count - 1 - tile;
    const unsigned along = tile / tiling.tiles_across;
    const unsigned run = along / tiling.tiles_along_run;
    cell = run * tiling.run_cells + (along - run * tiling.tiles_along_run) * shape.tile_cells;
    channel = (tile - along * tiling.tiles_across) * shape.tile_channels;
    weights = args.weights + shape.weight_units(channel);
    input = args.input + cell - shape.halo();
  }

  int cell;
  int channel;
  // Of its first step.
  const Unit* weights;
  const Unit* input;
};

}  // namespace kiai::backend::cuda::fused
