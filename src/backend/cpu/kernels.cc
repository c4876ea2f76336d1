#include "backend/cpu/kernels.h"

// Arrays of vectors need a size that is known when compiling, which rules out SVE and RVV.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// Highway includes this file once more for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiai::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kPanel>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr int kLanes = hn::MaxLanes(kTag);

// Points x Vectors accumulators stay in registers; 6 x 2 fills AVX2's sixteen.
template <int Points, int Vectors>
HWY_NOINLINE void convolve_tile(const ConvTask& task, const int* cells, int row_stride,
                                int channel) {
  const int panel_floats = task.kernel * task.kernel * task.in_channels * kPanel;
  const float* weights[Vectors];
  Vec sums[Points][Vectors];
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v) {
    const int first = channel + v * kLanes;
    weights[v] = task.weights + first / kPanel * panel_floats + first % kPanel;
    Vec bias = hn::LoadU(kTag, task.bias + first);
    if (task.board_bias != nullptr) bias = hn::Add(bias, hn::LoadU(kTag, task.board_bias + first));
#pragma GCC unroll 8
    for (int p = 0; p < Points; ++p) sums[p][v] = bias;
  }

  const float* inputs[Points];
#pragma GCC unroll 8
  for (int p = 0; p < Points; ++p) inputs[p] = task.input.data + cells[p] * task.input.stride;

  // Without channel padding, the taps of a kernel row are one run in memory.
  const int radius = task.kernel / 2;
  const int taps_per_run = task.in_channels == task.input.stride ? task.kernel : 1;
  std::ptrdiff_t weight = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; dx += taps_per_run) {
      const std::ptrdiff_t begin = (dy * row_stride + dx) * task.input.stride;
      const std::ptrdiff_t end = begin + taps_per_run * task.in_channels;
      for (std::ptrdiff_t i = begin; i < end; ++i, weight += kPanel) {
        Vec column[Vectors];
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) column[v] = hn::LoadU(kTag, weights[v] + weight);
#pragma GCC unroll 8
        for (int p = 0; p < Points; ++p) {
          const Vec value = hn::Set(kTag, inputs[p][i]);
#pragma GCC unroll 8
          for (int v = 0; v < Vectors; ++v) sums[p][v] = hn::MulAdd(value, column[v], sums[p][v]);
        }
      }
    }
  }

#pragma GCC unroll 8
  for (int p = 0; p < Points; ++p) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const int at = cells[p] * task.output.stride + channel + v * kLanes;
      if (task.skip != nullptr) sums[p][v] = hn::Add(sums[p][v], hn::LoadU(kTag, task.skip + at));
      if (task.activation == Activation::kRelu) sums[p][v] = hn::Max(sums[p][v], hn::Zero(kTag));
      hn::StoreU(sums[p][v], kTag, task.output.data + at);
    }
  }
}

template <int Vectors>
void convolve_channels(const ConvTask& task, Cells cells, int channel) {
  const int* cell = cells.of_point.data();
  const int* end = cell + cells.of_point.size();
  for (; end - cell >= 6; cell += 6)
    convolve_tile<6, Vectors>(task, cell, cells.row_stride, channel);
  for (; end - cell >= 3; cell += 3)
    convolve_tile<3, Vectors>(task, cell, cells.row_stride, channel);
  for (; cell < end; ++cell) convolve_tile<1, Vectors>(task, cell, cells.row_stride, channel);
}

// Mish and SiLU take a pass of their own: inside a tile they would spill its accumulators.
void finish_smooth(TensorView tensor, Activation activation, Cells cells) {
  if (activation != Activation::kMish && activation != Activation::kSilu) return;
  const bool mish = activation == Activation::kMish;
  for (const int cell : cells.of_point) {
    for (int channel = 0; channel < tensor.stride; channel += kLanes) {
      float* values = tensor.data + cell * tensor.stride + channel;
      const Vec x = hn::LoadU(kTag, values);
      // Both gates are 1 to within rounding long before the exponential overflows.
      const Vec e = hn::Exp(kTag, hn::Min(x, hn::Set(kTag, 20)));
      const Vec top = mish ? hn::Mul(e, hn::Add(e, hn::Set(kTag, 2))) : e;
      const Vec gate = hn::Div(top, hn::Add(top, hn::Set(kTag, mish ? 2 : 1)));
      hn::StoreU(hn::Mul(x, gate), kTag, values);
    }
  }
}

void convolve(const ConvTask& task, Cells cells) {
  int channel = 0;
  for (; channel + 2 * kLanes <= task.output.stride; channel += 2 * kLanes) {
    convolve_channels<2>(task, cells, channel);
  }
  if (channel < task.output.stride) convolve_channels<1>(task, cells, channel);
  finish_smooth(task.output, task.activation, cells);
}

void scale_and_shift(TensorView input, TensorView output, const float* scale, const float* bias,
                     Activation activation, Cells cells) {
  for (const int cell : cells.of_point) {
    for (int channel = 0; channel < input.stride; channel += kLanes) {
      const int at = cell * input.stride + channel;
      const Vec x = hn::MulAdd(hn::LoadU(kTag, input.data + at), hn::LoadU(kTag, scale + channel),
                               hn::LoadU(kTag, bias + channel));
      hn::StoreU(activation == Activation::kRelu ? hn::Max(x, hn::Zero(kTag)) : x, kTag,
                 output.data + at);
    }
  }
  finish_smooth(output, activation, cells);
}

void sum_and_max(TensorView input, float* sums, float* maxima, Cells cells) {
  for (int channel = 0; channel < input.stride; channel += kLanes) {
    Vec sum = hn::Zero(kTag);
    Vec max = hn::LoadU(kTag, input.data + cells.of_point.front() * input.stride + channel);
    for (const int cell : cells.of_point) {
      const Vec x = hn::LoadU(kTag, input.data + cell * input.stride + channel);
      sum = hn::Add(sum, x);
      max = hn::Max(max, x);
    }
    hn::StoreU(sum, kTag, sums + channel);
    hn::StoreU(max, kTag, maxima + channel);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace kiai::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiai::cpu {

HWY_EXPORT(convolve);
HWY_EXPORT(scale_and_shift);
HWY_EXPORT(sum_and_max);
HWY_EXPORT(target_name);

void convolve(const ConvTask& task, Cells cells) { HWY_DYNAMIC_DISPATCH(convolve)(task, cells); }

void scale_and_shift(TensorView input, TensorView output, const float* scale, const float* bias,
                     Activation activation, Cells cells) {
  HWY_DYNAMIC_DISPATCH(scale_and_shift)(input, output, scale, bias, activation, cells);
}

void sum_and_max(TensorView input, float* sums, float* maxima, Cells cells) {
  HWY_DYNAMIC_DISPATCH(sum_and_max)(input, sums, maxima, cells);
}

std::string vector_unit_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace kiai::cpu
#endif
