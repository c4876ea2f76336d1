// kiai's own net, written once for whoever builds it: the trainer's forward pass, the export to
// an op list, and the random nets of benchmarks all instantiate `build_architecture`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace kiai {

struct NetShape {
  static constexpr int kMaxBlocks = 60;
  static constexpr int kMinChannels = 8;
  static constexpr int kMaxChannels = 512;

  int blocks = 6;
  int channels = 64;

  bool operator==(const NetShape&) const = default;
};

// One convolution or dense layer. Its input gives the other dimension of its weights.
struct Layer {
  enum class Role : std::uint8_t {
    kStem,       // Normalised, then ReLU.
    kTower,      // Normalised, then ReLU. All have the same shape.
    kHead,       // Normalised, then ReLU.
    kHidden,     // Biased, then ReLU.
    kBoardBias,  // Linear.
    kOutput,     // Linear. The trainer adds channels after these for its auxiliary targets.
  };

  std::string name;
  Role role;
  int kernel;
  int out_channels;

  bool is_normalized() const { return role <= Role::kHead; }
  bool has_relu() const { return role <= Role::kHidden; }
};

// A post-activation residual tower, so that every normalisation folds into its convolution, with
// global pooling in blocks 3, 5, 7... and in the heads. Pooled features return as a bias on the
// next convolution, which keeps all tower layers one shape. Returns the spatial and the vector
// output. A Builder has:
//   T apply(const Layer&, T input, std::optional<T> board_bias, std::optional<T> skip)
//   T pool(T input)
template <class Builder, class T>
std::pair<T, T> build_architecture(Builder& builder, NetShape shape, const T& planes,
                                   const T& globals, int spatial_outputs, int vector_outputs) {
  using enum Layer::Role;
  const int width = shape.channels;
  const auto layer = [&](const Layer& spec, const T& input, const std::optional<T>& board_bias = {},
                         const std::optional<T>& skip = {}) {
    return builder.apply(spec, input, board_bias, skip);
  };

  T trunk = layer({"stem", kStem, 3, width}, planes,
                  layer({"stem.globals", kBoardBias, 1, width}, globals));
  for (int block = 1; block <= shape.blocks; ++block) {
    const std::string name = "block" + std::to_string(block);
    const T inner = layer({name + ".first", kTower, 3, width}, trunk);
    std::optional<T> pooled_bias;
    if (block >= 3 && block % 2 == 1) {
      pooled_bias = layer({name + ".pooled", kBoardBias, 1, width}, builder.pool(inner));
    }
    trunk = layer({name + ".second", kTower, 3, width}, inner, pooled_bias, trunk);
  }

  const T pooled = builder.pool(layer({"head.global", kHead, 1, width}, trunk));
  const T local = layer({"head.local", kHead, 1, width / 2}, trunk,
                        layer({"head.pooled", kBoardBias, 1, width / 2}, pooled));
  const T spatial = layer({"head.spatial", kOutput, 1, spatial_outputs}, local);
  const T hidden = layer({"head.hidden", kHidden, 1, width}, pooled);
  return {spatial, layer({"head.vector", kOutput, 1, vector_outputs}, hidden)};
}

}  // namespace kiai
