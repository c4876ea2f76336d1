// The nets that kiai trains, written once for whoever builds them: the trainer's forward pass, its
// list of parameters and the export to an op list all instantiate `Architecture`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "net/inputs/native_codec.h"
#include "net/model/net_shape.h"

namespace kiai::net {

struct ChannelRange {
  int first = 0;
  int count = 0;
};

// One convolution or dense layer. Its input gives the other dimension of its weights.
struct Layer {
  enum class Role : std::uint8_t {
    kStem,       // Normalised, then ReLU.
    kTower,      // Normalised, then ReLU.
    kHead,       // Normalised, then ReLU.
    kHidden,     // Biased, then ReLU.
    kBoardBias,  // Linear.
    kOutput,     // Linear. The trainer adds channels after these for its auxiliary targets.
  };
  // Its place in a residual branch. A block whose closing layers give zero changes nothing.
  enum class Place : std::uint8_t { kOther, kOpens, kCloses };

  std::string name;
  Role role;
  int kernel;
  int out_channels;
  Place place = Place::kOther;
  bool is_gated = false;                // Its ReLU waits for a squeeze-excitation.
  std::optional<ChannelRange> visible;  // It has no weights for its other inputs.

  bool is_normalized() const { return role <= Role::kHead; }
  bool has_relu() const { return role <= Role::kHidden && !is_gated; }
};

// SAI's win rate is sigmoid(sharpness * (lead + komi)), with the sharpness
// kFirstSharpness * (1 + x / n)^n for an output x and n = 2^kSquarings. That stands for e^x, which
// no op computes.
namespace sai {
inline constexpr int kLead = native::kWinLogit;  // Without komi, over native::kScoreScale.
inline constexpr int kLogSharpness = native::kLossLogit;
inline constexpr float kFirstSharpness = 0.125F;
inline constexpr int kSquarings = 6;
}  // namespace sai

// A post-activation residual tower, so that every normalisation folds into its convolution.
// A Builder has:
//   T apply(const Layer&, T input, std::optional<T> board_bias, std::optional<T> skip)
//   T pool(T input)
//   T flatten(T input)
//   T append_as_planes(T planes, T globals)
//   T excite(T input, T gate, T shift, T skip)   relu(hard_sigmoid(gate) input + shift + skip)
//   T apply_komi(T vector, T globals)            SAI's two outputs become the win and loss logits,
//                                                and the score takes in the komi
template <class Builder, class T>
class Architecture {
 public:
  Architecture(Builder& builder, const NetShape& shape) : builder_(builder), shape_(shape) {}

  // The spatial and the vector output of kiai's family, with this many channels.
  std::pair<T, T> kiai_net(const T& planes, const T& globals, int spatial_outputs,
                           int vector_outputs) {
    const int width = shape_.channels;
    Layer stem{"stem", kStem, 3, width};
    Layer stem_globals{"stem.globals", kBoardBias, 1, width};
    if (!shape_.go_features) stem.visible = {0, native::kEnemyStone + 1};
    if (shape_.sai_value) stem_globals.visible = {native::kAfterPass, 1};
    const T trunk = tower(layer(stem, planes, layer(stem_globals, globals)), shape_.global_pooling);

    const T pooled = builder_.pool(layer({"head.global", kHead, 1, width}, trunk));
    std::optional<T> pooled_bias;
    if (shape_.global_pooling) {
      pooled_bias = layer({"head.pooled", kBoardBias, 1, width / 2}, pooled);
    }
    const T local = layer({"head.local", kHead, 1, width / 2}, trunk, pooled_bias);
    const T spatial = layer({"head.spatial", kOutput, 1, spatial_outputs}, local);
    const T hidden = layer({"head.hidden", kHidden, 1, width}, pooled);
    const T vector = layer({"head.vector", kOutput, 1, vector_outputs}, hidden);
    return {spatial, shape_.sai_value ? builder_.apply_komi(vector, globals) : vector};
  }

  // The policy and the value of Leela Zero's family.
  std::pair<T, T> leela_net(const T& planes, const T& globals, go::BoardSize size) {
    const T inputs = builder_.append_as_planes(planes, globals);
    const T trunk = tower(layer({"stem", kStem, 3, shape_.channels}, inputs), /*may_pool=*/false);

    const T moves = builder_.flatten(layer({"policy.features", kHead, 1, 2}, trunk));
    const T policy = layer({"policy.output", kOutput, 1, size.area() + 1}, moves);
    const T points = builder_.flatten(layer({"value.features", kHead, 1, 1}, trunk));
    const T hidden = layer({"value.hidden", kHidden, 1, 256}, points);
    return {policy, layer({"value.output", kOutput, 1, 1}, hidden)};
  }

 private:
  using enum Layer::Role;
  using enum Layer::Place;

  T layer(const Layer& spec, const T& input, const std::optional<T>& board_bias = {},
          const std::optional<T>& skip = {}) {
    return builder_.apply(spec, input, board_bias, skip);
  }

  T tower(T trunk, bool may_pool) {
    for (int block = 1; block <= shape_.blocks; ++block) {
      const std::string name = "block" + std::to_string(block);
      const bool pools = may_pool && block >= 3 && block % 2 == 1;
      trunk = shape_.nested_bottlenecks
                  ? nested_block(name, trunk, pools)
                  : plain_block(name, trunk, shape_.channels, pools, shape_.squeeze_excitation);
    }
    return trunk;
  }

  // Pooled features return as a bias on the next convolution, which keeps both layers one shape.
  T plain_block(const std::string& name, const T& input, int width, bool pools, bool is_gated) {
    const T inner = layer({name + ".first", kTower, 3, width, kOpens}, input);
    std::optional<T> pooled_bias;
    if (pools) {
      pooled_bias = layer({name + ".pooled", kBoardBias, 1, width, kCloses}, builder_.pool(inner));
    }
    return close({name + ".second", kTower, 3, width, kCloses, is_gated}, inner, pooled_bias,
                 input);
  }

  T nested_block(const std::string& name, const T& input, bool pools) {
    const int narrow = shape_.channels / 2;
    T inner = layer({name + ".down", kTower, 1, narrow, kOpens}, input);
    inner = plain_block(name + ".inner1", inner, narrow, pools, /*is_gated=*/false);
    inner = plain_block(name + ".inner2", inner, narrow, /*pools=*/false, /*is_gated=*/false);
    return close({name + ".up", kTower, 1, shape_.channels, kCloses, shape_.squeeze_excitation},
                 inner, {}, input);
  }

  // Ends a branch with the layer `last`, and adds it to `skip`.
  T close(const Layer& last, const T& input, const std::optional<T>& board_bias, const T& skip) {
    if (!last.is_gated) return layer(last, input, board_bias, skip);
    const int width = last.out_channels;
    const T branch = layer(last, input, board_bias);
    const T squeezed =
        layer({last.name + ".squeeze", kHidden, 1, width / 4}, builder_.pool(branch));
    const T gate = layer({last.name + ".gate", kBoardBias, 1, width}, squeezed);
    const T shift = layer({last.name + ".shift", kBoardBias, 1, width, kCloses}, squeezed);
    return builder_.excite(branch, gate, shift, skip);
  }

  Builder& builder_;
  NetShape shape_;
};

// The two outputs of either family. The numbers of outputs apply to kiai's, the size to the other.
template <class Builder, class T>
std::pair<T, T> build_architecture(Builder& builder, const NetShape& shape, go::BoardSize size,
                                   const T& planes, const T& globals, int spatial_outputs,
                                   int vector_outputs) {
  Architecture<Builder, T> architecture(builder, shape);
  return shape.family == NetShape::Family::kLeelaZero
             ? architecture.leela_net(planes, globals, size)
             : architecture.kiai_net(planes, globals, spatial_outputs, vector_outputs);
}

}  // namespace kiai::net
