// What happens to a convolution's accumulators before and after the multiplications. mma.sync and
// wgmma lay them out alike: lane l holds row l / 4 + 8 (i / 2 % 2) and column
// 8 (i / 4) + 2 (l % 4) + i % 2 of a fragment as its element i.
#pragma once

#include <type_traits>

#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/eight.cuh"

namespace kiai::cuda::fused {

// One warp's fragments, whose first cells are FragmentStride apart. Each optional part is one pass
// over all of them, so that its loads are under way together.
template <int Fragments, int Channels, int FragmentStride>
class ConvSums {
 public:
  __device__ ConvSums(const ConvArgs& args, int first_cell, int first_channel)
      : args_(args),
        cell_(first_cell + threadIdx.x % 32 / 4),
        channel_(first_channel + threadIdx.x % 4 * kUnitChannels) {}

  // `multiply` adds the products to the array of Sum that it is given.
  template <class Sum, class Multiply>
  __device__ void compute(Multiply multiply) {
    if constexpr (std::is_same_v<Sum, float>) {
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
      multiply_by(args_.sum_steps);
      add_terms();
    }
    finish();
  }

 private:
  static constexpr int kRows = 2 * Fragments;

  struct At {
    int row;
    int group;
    int cell;
    int channel;
  };

  __device__ void add_terms() {
    if (args_.skip) {
      for_each_unit([&](Eight& unit, At at) { unit.add(Eight::load(unit_of(args_.skip, at))); });
    }
    for_each_unit([&](Eight& unit, At at) { unit.add(Eight::load(args_.bias + at.channel)); });
    if (!args_.board_bias.data) return;
    for_each_unit([&](Eight& unit, At at) {
      const int board = min(at.cell / args_.strip.board_cells, args_.strip.boards - 1);
      unit.add(Eight::load(args_.board_bias.of(board) + at.channel));
    });
  }

  __device__ void finish() {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      is_point_[row] = args_.strip.place_of(cell_of(row)).point >= 0;
    }
    activate_all(args_.activation);
    if (args_.gate) {
      for_each_unit(
          [&](Eight& unit, At at) { unit.multiply(Eight::load(unit_of(args_.gate, at))); });
    }
    if (args_.output) store(args_.output);
    // A net's outputs are narrow, so only the narrowest tiles carry that code.
    if constexpr (Channels == kChannelGroup) {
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

  __device__ int cell_of(int row) const { return cell_ + row / 2 * FragmentStride + row % 2 * 8; }

  template <class T>
  __device__ T* unit_of(T* tensor, At at) const {
    T* first = tensor + channel_ / kUnitChannels * args_.strip.plane + cell_;
    return first + at.group * (kChannelGroup / kUnitChannels) * args_.strip.plane +
           (at.cell - cell_);
  }

  template <class Visit>
  __device__ void for_each_unit(Visit visit) {
#pragma unroll
    for (int group = 0; group < Channels / kChannelGroup; ++group) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        float* first = &sums_[row / 2][16 * group + 2 * (row % 2)];
        Eight unit;
#pragma unroll
        for (int i = 0; i < kUnitChannels; ++i) unit.values[i] = first[4 * (i / 2) + i % 2];
        visit(unit, At{row, group, cell_of(row), channel_ + group * kChannelGroup});
#pragma unroll
        for (int i = 0; i < kUnitChannels; ++i) first[4 * (i / 2) + i % 2] = unit.values[i];
      }
    }
  }

  __device__ void multiply_by(const float* factors) {
    for_each_unit([&](Eight& unit, At at) { unit.multiply(Eight::load(factors + at.channel)); });
  }

  __device__ void activate_all(DeviceActivation activation) {
#pragma unroll
    for (auto& fragment : sums_) activate(activation, fragment);
  }

  __device__ void store(Unit* tensor) {
    for_each_unit([&](const Eight& unit, At at) {
      if (is_point_[at.row]) unit.store(unit_of(tensor, at));
    });
  }

  __device__ void store_int8() {
    multiply_by(args_.int8_factors);
    for_each_unit([&](const Eight& unit, At at) {
      Unit* to = args_.int8 + at.channel / (2 * kUnitChannels) * args_.strip.plane + at.cell;
      if (is_point_[at.row]) unit.store_int8(reinterpret_cast<uint2*>(to) + threadIdx.x % 2);
    });
  }

  __device__ void write_results(const Eight& unit, At at) const {
    const Strip::Place place = args_.strip.place_of(at.cell);
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) {
      if (place.point < 0 || at.channel + i >= args_.result_channels) return;
      args_.results.of(place.board)[(at.channel + i) * args_.strip.area() + place.point] =
          unit.values[i];
    }
  }

  const ConvArgs& args_;
  int cell_;
  int channel_;
  float sums_[Fragments][Channels / 2] = {};
  bool is_point_[kRows] = {};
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

// Tiles that share their cells are neighbours, so that those are read from memory once.
struct TileOrigin {
  __device__ TileOrigin(const ConvArgs& args, const StageShape& shape, int tile)
      : cell(tile / (args.channels / shape.tile_channels) * shape.tile_cells),
        channel(tile % (args.channels / shape.tile_channels) * shape.tile_channels),
        args_(args),
        shape_(shape) {}

  __device__ const Unit* weights(int step) const {
    return args_.weights + step * shape_.weight_units(args_.channels) +
           shape_.weight_units(channel);
  }
  __device__ const Unit* input(int step, int plane) const {
    return args_.input + (step * shape_.planes() + plane) * args_.strip.plane + cell -
           shape_.halo();
  }

  int cell;
  int channel;

 private:
  const ConvArgs& args_;
  const StageShape& shape_;
};

}  // namespace kiai::cuda::fused
