// The op list: the one description of a net that every file format lowers to and every back end
// runs. Tensor 0 is the input planes, tensor 1 the global inputs, and op i makes tensor i + 2.
// Only a Flatten ties it to one board size.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "go/types.h"

namespace kiai::net {

using TensorId = int;
inline constexpr TensorId kNoTensor = -1;
inline constexpr TensorId kPlanesTensor = 0;
inline constexpr TensorId kGlobalsTensor = 1;

// Per position, a spatial tensor is [point][channel] and a vector is [channel].
struct Shape {
  bool spatial = true;
  int channels = 0;

  int points(go::BoardSize size) const { return spatial ? size.area() : 1; }
  bool operator==(const Shape&) const = default;
};

// Only the sigmoid turns 0 into something else, which matters to back ends that pad their channels.
enum class Activation : std::uint8_t { kIdentity, kRelu, kMish, kSilu, kSigmoid };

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

  bool operator==(const Conv&) const = default;
};

// activation(input * scale + bias) by channel: a normalisation that no Conv could absorb.
struct Affine {
  TensorId input = kNoTensor;
  std::vector<float> scale;
  std::vector<float> bias;
  Activation activation = Activation::kIdentity;

  bool operator==(const Affine&) const = default;
};

// Turns C spatial channels into a vector of three runs of C: the mean, mean * k, and either the
// maximum or mean * (k^2 - 0.1), with k = pool_size_factor(board).
struct Pool {
  enum class Third : std::uint8_t { kMax, kQuadraticMean };

  TensorId input = kNoTensor;
  Third third = Third::kMax;

  bool operator==(const Pool&) const = default;
};

float pool_size_factor(go::BoardSize size);
inline float pool_quadratic_factor(float size_factor) { return size_factor * size_factor - 0.1F; }

// Reads a spatial tensor, [point][channel], as one vector. The net then plays only on `size`.
struct Flatten {
  TensorId input = kNoTensor;
  go::BoardSize size;

  bool operator==(const Flatten&) const = default;
};

// activation(input / sqrt(mean(input^2) + epsilon) * scale + bias) on a spatial tensor. The mean is
// over each point's channels, or with `whole_board` over the channels of all points.
struct RmsNorm {
  TensorId input = kNoTensor;
  std::vector<float> scale;
  std::vector<float> bias;
  float epsilon = 0;
  bool whole_board = false;
  Activation activation = Activation::kIdentity;

  bool operator==(const RmsNorm&) const = default;
};

// softmax(q . k / sqrt(key_width)) v, from every point to every point, in each head. A point's
// channels are its queries [head][key_width], its keys [key head][key_width] and its values
// [key head][value_width]; the result's are [head][value_width].
struct Attention {
  TensorId input = kNoTensor;
  int heads = 1;
  int key_heads = 1;  // Each serves a run of heads / key_heads heads.
  int key_width = 0;
  int value_width = 0;
  // Empty, or [key head][key_width / 2][2]. At the point (x, y), each adjacent pair (u, v) of a
  // query or key first becomes (u cos a - v sin a, u sin a + v cos a), with a = x f[0] + y f[1].
  std::vector<float> frequencies;

  int key_head_of(int head) const { return head / (heads / key_heads); }
  int first_key() const { return heads * key_width; }
  int first_value() const { return (heads + key_heads) * key_width; }

  bool operator==(const Attention&) const = default;
};

// Element by element, of two tensors of one shape.
struct Multiply {
  TensorId input = kNoTensor;
  TensorId other = kNoTensor;

  bool operator==(const Multiply&) const = default;
};

using Op = std::variant<Conv, Affine, Pool, Flatten, RmsNorm, Attention, Multiply>;

// As files and messages spell it: "conv", "rms-norm".
std::string_view name_of(const Op& op);

// The tensors that `op` reads.
std::vector<TensorId> operands_of(const Op& op);

// What a batch must hold for each position.
struct IoShape {
  int globals = 0;
  int spatial_outputs = 0;  // Channels.
  int vector_outputs = 0;

  int output_floats(go::BoardSize size) const {
    return spatial_outputs * size.area() + vector_outputs;
  }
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

  // Empty if it runs on any board.
  std::optional<go::BoardSize> only_size() const { return only_size_; }
  IoShape io_shape() const;
  // Where `tensor` starts in an output row; -1 if it is not an output.
  int output_offset(TensorId tensor, go::BoardSize size) const;

  // Of all attention heads, in keys or values.
  int widest_head() const;
  std::int64_t parameter_count() const;
  // Two for each multiply-add of the convolutions and of attention.
  double flops(go::BoardSize size) const;

  bool operator==(const Graph&) const = default;

 private:
  Shape result_shape(const Conv& conv) const;
  Shape result_shape(const Affine& affine) const;
  Shape result_shape(const Pool& pool) const;
  Shape result_shape(const Flatten& flatten) const;
  Shape result_shape(const RmsNorm& norm) const;
  Shape result_shape(const Attention& attention) const;
  Shape result_shape(const Multiply& multiply) const;

  std::vector<Op> ops_;
  std::vector<Shape> shapes_;
  std::vector<TensorId> outputs_;
  std::optional<go::BoardSize> only_size_;
};

}  // namespace kiai::net
