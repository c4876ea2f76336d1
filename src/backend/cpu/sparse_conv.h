// Convolutions that skip their input's zeros. Nine tenths of the input planes are zero, and half of
// what a ReLU gives to a dense layer.
#pragma once

#include <vector>

#include "backend/cpu/kernels.h"

namespace kiai::backend::cpu {

// One thread's scratch memory for such convolutions. It grows during the first evaluation.
class SparseConv {
 public:
  explicit SparseConv(const Kernels& kernels) : kernels_(kernels) {}

  // One board, or with an `extent` of 1x1 a vector. The weights are [ky][kx][in][output.stride].
  void run(Rows input, int in_channels, go::BoardSize extent, int kernel, const float* weights,
           Rows output);

 private:
  void list_nonzeros(Rows input, int in_channels, go::BoardSize extent, int out_stride);

  const Kernels& kernels_;
  // By point and channel. The offsets are those of weights [x][in][out].
  std::vector<Term> nonzeros_;
  std::vector<int> first_nonzero_;  // By point, and one more.
  std::vector<Term> terms_;         // Of one output point.
};

}  // namespace kiai::backend::cpu
