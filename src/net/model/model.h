// A net as the trainer sees it: named layers, without their weights. Three readers walk it: the
// list of parameters, the forward pass in LibTorch, and the lowering to an op list. So a new block
// that is made of these layers needs no other code.
//
// As in the op list, tensor 0 is the input planes, tensor 1 the global inputs, and layer i makes
// tensor i + 2.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "net/graph/graph.h"
#include "net/graph/wiring.h"

namespace kiai::net {

struct ChannelRange {
  int first = 0;
  int count = 0;
};

namespace layer {

// What follows a convolution, how its weights start, and which optimiser trains them.
enum class Role : std::uint8_t {
  kTower,      // Batch norm follows. Muon trains it.
  kStem,       // Batch norm follows.
  kHead,       // Batch norm follows.
  kMatrix,     // No norm and no bias, as in a transformer. Muon trains it.
  kHidden,     // A bias and no norm.
  kBoardBias,  // The same, but it starts small, as it is added to a whole board.
  kOutput,     // The same, but it starts at zero.
};

// A convolution's place in a residual branch. A net grows by blocks whose closing layers give
// zero, and Fixup (Zhang et al., 2019) scales the opening ones by the depth.
enum class Place : std::uint8_t { kOther, kOpens, kCloses };

// activation(norm(conv(input)) + board_bias + skip). On a vector it is a dense layer, whose role
// must have no norm.
struct Conv {
  std::string name;
  TensorId input = kNoTensor;
  int channels = 0;
  int kernel = 1;
  Role role = Role::kTower;
  Place place = Place::kOther;
  TensorId board_bias = kNoTensor;
  TensorId skip = kNoTensor;
  Activation activation = Activation::kIdentity;
  std::optional<ChannelRange> visible;  // It has no weights for its other inputs.

  bool is_normalized() const { return role <= Role::kHead; }
  bool has_bias() const { return role != Role::kMatrix; }
};

// activation(input * gain + bias), after batch norm if the input is spatial. It opens a
// pre-activation block.
struct Affine {
  std::string name;
  TensorId input = kNoTensor;
  Activation activation = Activation::kIdentity;
};

// The op of that name, with a gain and no bias (Zhang and Sennrich, 2019).
struct RmsNorm {
  static constexpr float kEpsilon = 1e-6F;

  std::string name;
  TensorId input = kNoTensor;
  bool whole_board = false;
  Activation activation = Activation::kIdentity;
};

// The op of that name. Its input holds the queries, the keys and the values, in that order.
struct Attention {
  std::string name;
  TensorId input = kNoTensor;
  int heads = 1;
  int key_heads = 1;
  int key_width = 0;
  int value_width = 0;
  bool has_rope = false;  // Rotary positions (Su et al., 2021), with learned frequencies.
};

// The layers from here on have no weights.

// The mean, the mean scaled by the board's size, and the maximum.
struct Pool {
  TensorId input = kNoTensor;
};

struct Flatten {
  TensorId input = kNoTensor;
};

struct Multiply {
  TensorId input = kNoTensor;
  TensorId other = kNoTensor;
};

// activation(input * factor + offset)
struct Rescale {
  TensorId input = kNoTensor;
  float factor = 1;
  float offset = 0;
  Activation activation = Activation::kIdentity;
};

// Moves a vector's channels about, and adds `skip`. The trainer computes it in fp32.
struct Wiring {
  TensorId input = kNoTensor;
  int channels = 0;
  std::vector<Wire> wires;
  TensorId skip = kNoTensor;
};

// relu(input * gate + shift + skip), where the gate and the shift are vectors.
struct Excite {
  TensorId input = kNoTensor;
  TensorId gate = kNoTensor;
  TensorId shift = kNoTensor;
  TensorId skip = kNoTensor;
};

// The input planes, and after them a constant plane for each global input.
struct GlobalsAsPlanes {};

}  // namespace layer

using Layer = std::variant<layer::Conv, layer::Affine, layer::RmsNorm, layer::Attention,
                           layer::Pool, layer::Flatten, layer::Multiply, layer::Rescale,
                           layer::Wiring, layer::Excite, layer::GlobalsAsPlanes>;

class Model {
 public:
  // Only a Flatten depends on the size.
  Model(int planes, int globals, go::BoardSize size)
      : shapes_{{true, planes}, {false, globals}}, size_(size) {}

  // Returns the layer's result. Throws if its name is taken or the trainer could not run it; the
  // lowering checks that the operands fit one another.
  TensorId add(Layer layer);
  // A Conv's or a Wiring's result.
  void add_output(TensorId tensor) { outputs_.push_back(tensor); }

  const std::vector<Layer>& layers() const { return layers_; }
  const std::vector<TensorId>& outputs() const { return outputs_; }
  go::BoardSize size() const { return size_; }
  Shape shape(TensorId tensor) const;
  int channels(TensorId tensor) const { return shape(tensor).channels; }
  // Null for the two inputs.
  const Layer* maker_of(TensorId tensor) const {
    return tensor < 2 ? nullptr : &layers_[tensor - 2];
  }
  // The input channels that `conv` has weights for.
  ChannelRange inputs_of(const layer::Conv& conv) const {
    return conv.visible.value_or(ChannelRange{0, channels(conv.input)});
  }

 private:
  std::vector<Layer> layers_;
  std::vector<Shape> shapes_;
  std::vector<TensorId> outputs_;
  std::set<std::string> names_;
  go::BoardSize size_;
};

}  // namespace kiai::net
