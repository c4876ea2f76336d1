// 3x3 convolutions in 8 bits. Tensors stay in fp32 between layers.
#pragma once

#include <span>
#include <vector>

#include "backend/cpu/floats.h"
#include "backend/cpu/int8/product.h"
#include "backend/cpu/kernels.h"

namespace kiai::backend::cpu {

// Those that this processor can run, the fastest first. Many have none.
std::vector<const Int8Kernels*> usable_int8_kernels();

// One layer's quantised weights.
class Int8Weights {
 public:
  // `ranges` are the sizes of the input's channels that become 127.
  Int8Weights(const net::Conv& conv, std::span<const float> ranges, int zero_point);

  int depth() const { return static_cast<int>(input_factors_.size()); }
  int columns() const { return static_cast<int>(output_scales_.size()); }

 private:
  friend class Int8Conv;

  std::vector<float> input_factors_;
  std::vector<float> output_scales_;
  std::vector<std::int32_t> offsets_;
  FloatArrays bytes_;
};

// One thread's scratch memory for convolutions of up to `widest` channels in or out.
class Int8Conv {
 public:
  Int8Conv(const Kernels& kernels, const Int8Kernels& int8, go::BoardSize size, int widest);

  // Of one board. `finish` has no scale.
  void run(const Int8Weights& weights, Rows input, Rows output, Finish finish) const;

 private:
  enum Array : std::uint8_t { kStrip, kSums };

  const Kernels& kernels_;
  const Int8Kernels& int8_;
  go::BoardSize size_;
  // The strip is the padded board: a zero point between rows, and a zero row above and below.
  int pitch_;
  int rows_;
  int strip_stride_;
  FloatArrays memory_;
};

}  // namespace kiai::backend::cpu
