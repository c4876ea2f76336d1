// Loads, stores and norms for the 16 cells of one fragment. Sums are laid out as in conv_sums.cuh,
// with channels dealt to columns by column_of.
#pragma once

#include "backend/cuda/kernels/eight.cuh"
#include "backend/cuda/kernels/transformer/chain_args.h"

namespace kiai::backend::cuda::fused {

// x / (1 + exp(-x)), with one slow instruction where that form has two.
__device__ inline float silu(float x) {
  const float half = 0.5F * x;
  return fmaf(half, ptx::tanh(half), half);
}

// Columns come as 32 gates and then the 32 values that they gate. The products take the first half.
template <int N>
__device__ void apply_gates(float (&sums)[N]) {
#pragma unroll
  for (int i = 0; i < N / 2; ++i)
    sums[i] = silu(sums[i + i / 16 * 16]) * sums[i + i / 16 * 16 + 16];
}

// This lane's first, in each group of channels.
__device__ inline int own_channel() { return threadIdx.x % 4 * kUnitChannels; }

// Calls visit(unit, row, group) for each of this lane's units in `sums`.
template <int N, class Visit>
__device__ void for_each_unit(float (&sums)[N], Visit visit) {
#pragma unroll
  for (int group = 0; group < 2 * N / kChannelGroup; ++group) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      visit_unit(&sums[16 * group + 2 * row], [&](Eight& unit) { visit(unit, row, group); });
    }
  }
}

template <int N>
__device__ void apply_norm(const ChainNorm& norm, float (&sums)[N], int first_channel) {
  for_each_unit(sums, [&](Eight& unit, int /*row*/, int group) {
    const int channel = first_channel + group * kChannelGroup + own_channel();
    unit.scale(norm.scale + channel, norm.bias + channel);
  });
  if (norm.activation != DeviceActivation::kSilu)
    return activate(norm.activation, sums, exponent_factor(1));
#pragma unroll
  for (int i = 0; i < N; ++i) sums[i] = silu(sums[i]);
}

// A lane has two of them, its rows 0 and 1.
class WarpCells {
 public:
  __device__ WarpCells(const Strip& strip, int first) : strip_(strip), first_(first) {
#pragma unroll
    for (int row = 0; row < 2; ++row) point_rows_ |= strip.is_point(place(row)) ? 1 << row : 0;
  }

  __device__ int first() const { return first_; }
  __device__ Strip::Place place(int row) const { return strip_.place_of(cell(row)); }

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
  __device__ void store(float (&sums)[N], Unit* tensor, int first_channel) const {
    tensor += (first_channel / kUnitChannels + lane() % 4) * plane() + cell(0);
#pragma unroll
    for (int stored = 0; stored < 2; ++stored) {
      if (!is_point(stored)) continue;
      for_each_unit(sums, [&](const Eight& unit, int row, int group) {
        if (row == stored) unit.store(tensor + 4 * group * plane() + 8 * row);
      });
    }
  }

 private:
  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ int cell(int row) const { return first_ + lane() / 4 + 8 * row; }
  __device__ bool is_point(int row) const { return (point_rows_ >> row & 1) != 0; }
  __device__ int plane() const { return static_cast<int>(strip_.plane); }

  const Strip& strip_;
  int first_;
  std::uint32_t point_rows_ = 0;
};

}  // namespace kiai::backend::cuda::fused
