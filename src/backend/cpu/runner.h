// Runs an op list on a group of positions, which share each fetch of the weights.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/attention.h"
#include "backend/cpu/packed_net.h"
#include "backend/cpu/sparse_conv.h"
#include "backend/cpu/winograd.h"

namespace kiai::backend::cpu {

// The activations of one thread, for one net and board size.
class Runner {
 public:
  // The positions to run together. More would no longer fit the cache.
  static int best_group(go::BoardSize size);

  Runner(const PackedNet& net, go::BoardSize size, int capacity);

  // A position is numbered within its group, below `capacity`.
  void set_input(int position, net::NetInput input);
  void run(int positions);
  void copy_output(int position, std::span<float> row) const;

 private:
  int points(net::TensorId tensor) const { return net_.shapes[tensor].points(size_); }
  // Absent for kNoTensor.
  Rows rows_of(net::TensorId tensor, int position) const;
  Finish finish_of(const net::Conv& conv, int position);
  // 1 over the root mean square of so many rows.
  float rms_gain(Rows input, int rows, int channels, float epsilon) const;

  void run(const net::Conv& conv, int op);
  void run_product(const net::Conv& conv, int op, int position);
  void run(const net::Affine& affine, int op);
  void run(const net::Pool& pool, int op);
  void run(const net::Flatten& flatten, int op);
  void run(const net::RmsNorm& norm, int op);
  void run(const net::Attention& attention, int op);
  void run(const net::Multiply& multiply, int op);

  const PackedNet& net_;
  const Kernels& kernels_;
  go::BoardSize size_;
  const FloatArrays& spectra_;
  FloatArrays buffers_;
  std::vector<Rows> tensors_;      // Each is [position][point][channel].
  std::vector<float> by_channel_;  // Scratch.
  std::vector<float> gains_;       // Scratch, by point.
  SparseConv sparse_;
  Winograd winograd_;
  std::optional<Int8Conv> int8_;
  Attender attender_;
  int positions_ = 0;
};

}  // namespace kiai::backend::cpu
