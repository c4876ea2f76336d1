// The op list: the one description of a net that every file format lowers to and every back end
// runs. Tensor 0 is the input planes, tensor 1 the global inputs, and op i makes tensor i + 2.
// Nothing in it depends on the board size.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "go/types.h"

namespace kiai {

using TensorId = int;
inline constexpr TensorId kNoTensor = -1;
inline constexpr TensorId kPlanesTensor = 0;
inline constexpr TensorId kGlobalsTensor = 1;

// Per position, a spatial tensor is [point][channel] and a vector is [channel].
struct Shape {
  bool spatial = true;
  int channels = 0;

  int points(BoardSize size) const { return spatial ? size.area() : 1; }
  bool operator==(const Shape&) const = default;
};

enum class Activation : std::uint8_t { kIdentity, kRelu, kMish, kSilu };

// activation(conv(input) + bias + board_bias + skip), a zero-padded cross-correlation.
// On a vector, with kernel 1, it is a dense layer.
struct Conv {
  TensorId input = kNoTensor;
  int kernel = 1;                   // 1, 3 or 5
  std::vector<float> weights;       // [out][ky][kx][in]
  std::vector<float> bias;          // [out]
  TensorId board_bias = kNoTensor;  // A vector, added at every point.
  TensorId skip = kNoTensor;        // Of the result's shape.
  Activation activation = Activation::kIdentity;
};

// activation(input * scale + bias) by channel: a normalisation that no Conv could absorb.
struct Affine {
  TensorId input = kNoTensor;
  std::vector<float> scale;
  std::vector<float> bias;
  Activation activation = Activation::kIdentity;
};

// Turns C spatial channels into a vector of three runs of C: the mean, mean * k, and either the
// maximum or mean * (k^2 - 0.1), with k = pool_size_factor(board).
struct Pool {
  enum class Third : std::uint8_t { kMax, kQuadraticMean };

  TensorId input = kNoTensor;
  Third third = Third::kMax;
};

float pool_size_factor(BoardSize size);
inline float pool_quadratic_factor(float size_factor) { return size_factor * size_factor - 0.1F; }

using Op = std::variant<Conv, Affine, Pool>;

// The tensors that `op` reads.
std::vector<TensorId> operands_of(const Op& op);

// What a batch must hold for each position.
struct IoShape {
  int globals = 0;
  int spatial_outputs = 0;  // Channels.
  int vector_outputs = 0;

  int output_floats(BoardSize size) const { return spatial_outputs * size.area() + vector_outputs; }
  bool operator==(const IoShape&) const = default;
};

// Always well formed: every method that would make it otherwise throws.
class Graph {
 public:
  static constexpr int kMaxPlanes = 32;  // One bit each in an input word.
  static constexpr int kMaxChannels = 4096;
  static constexpr int kMaxOps = 2048;

  Graph(int planes, int globals);

  TensorId add(Op op);

  // Appends a Conv's result to each position's output row, as [channel][point].
  void add_output(TensorId tensor);

  const std::vector<Op>& ops() const { return ops_; }
  const std::vector<TensorId>& outputs() const { return outputs_; }
  int tensor_count() const { return static_cast<int>(shapes_.size()); }
  Shape shape(TensorId tensor) const;
  static TensorId result_of(int op_index) { return op_index + 2; }
  // Null for the two inputs.
  const Op* maker_of(TensorId tensor) const { return tensor < 2 ? nullptr : &ops_[tensor - 2]; }

  IoShape io_shape() const;
  // Where `tensor` starts in an output row; -1 if it is not an output.
  int output_offset(TensorId tensor, BoardSize size) const;

  std::int64_t parameter_count() const;
  // Two for each multiply-add of the convolutions.
  double flops(BoardSize size) const;

 private:
  Shape result_shape(const Conv& conv) const;
  Shape result_shape(const Affine& affine) const;
  Shape result_shape(const Pool& pool) const;

  std::vector<Op> ops_;
  std::vector<Shape> shapes_;
  std::vector<TensorId> outputs_;
};

}  // namespace kiai
