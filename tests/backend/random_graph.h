// Small graphs that between them use every op.
#pragma once

#include <cmath>

#include "base/random.h"
#include "net/graph.h"

namespace kiai::test {

// Builds a graph with random weights that keep activations near unit size.
class RandomGraph {
 public:
  explicit RandomGraph(int planes = 10, int globals = 3) : graph_(planes, globals) {}

  TensorId conv(int channels, Conv op) {
    const int fan_in = op.kernel * op.kernel * graph_.shape(op.input).channels;
    op.weights = normals(channels * fan_in, 1 / std::sqrt(static_cast<float>(fan_in)));
    op.bias = normals(channels, 0.3F);
    return graph_.add(std::move(op));
  }
  // A Conv without a bias, and an RmsNorm with only a scale, as KataGo's transformers have them.
  TensorId matrix(int channels, Conv op, float gain = 1) {
    const int fan_in = graph_.shape(op.input).channels;
    op.weights = normals(channels * fan_in, gain / std::sqrt(static_cast<float>(fan_in)));
    op.bias.resize(channels);
    return graph_.add(std::move(op));
  }
  TensorId scaled_rms_norm(TensorId input) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(RmsNorm{input, normals(channels, 1), std::vector<float>(channels), 1e-3F});
  }
  TensorId affine(TensorId input, Activation activation) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(Affine{input, normals(channels, 1), normals(channels, 0.3F), activation});
  }
  TensorId pool(TensorId input, Pool::Third third) { return graph_.add(Pool{input, third}); }
  TensorId rms_norm(TensorId input, bool whole_board, Activation activation) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(RmsNorm{input, normals(channels, 1), normals(channels, 0.3F), 1e-3F,
                              whole_board, activation});
  }
  // Makes its own queries, keys and values from `op.input`.
  TensorId attention(Attention op, bool rotates) {
    op.input = conv(op.first_value() + op.key_heads * op.value_width, {.input = op.input});
    if (rotates) op.frequencies = normals(op.key_heads * op.key_width, 1);
    return graph_.add(std::move(op));
  }
  TensorId add(Op op) { return graph_.add(std::move(op)); }
  TensorId stem() { return conv(64, {.input = kPlanesTensor, .activation = Activation::kRelu}); }

  Graph with_outputs(std::initializer_list<TensorId> outputs) {
    for (const TensorId output : outputs) graph_.add_output(output);
    return graph_;
  }

  std::vector<float> normals(int count, float scale) {
    std::vector<float> values(count);
    for (float& value : values) value = scale * random_.normal();
    return values;
  }

 private:
  Graph graph_;
  Random random_{1};
};

inline Graph katago_style_graph() {
  using enum Activation;
  RandomGraph g(22, 19);
  const TensorId globals = g.conv(37, {.input = kGlobalsTensor});
  const TensorId stem = g.conv(37, {.input = kPlanesTensor, .kernel = 5, .board_bias = globals});
  const TensorId narrow = g.conv(19, {.input = g.affine(stem, kMish)});
  const TensorId active = g.affine(narrow, kSilu);
  const TensorId side = g.conv(7, {.input = active, .kernel = 3, .activation = kMish});
  const TensorId bias = g.conv(13, {.input = g.pool(side, Pool::Third::kMax)});
  const TensorId first =
      g.conv(13, {.input = active, .kernel = 3, .board_bias = bias, .activation = kSilu});
  const TensorId second = g.conv(19, {.input = first, .kernel = 3, .skip = narrow});
  const TensorId wide = g.conv(37, {.input = g.affine(second, kRelu), .skip = stem});
  const TensorId trunk = g.affine(wide, kMish);
  const TensorId value = g.conv(11, {.input = trunk, .activation = kMish});
  const TensorId hidden = g.affine(
      g.conv(70, {.input = g.pool(value, Pool::Third::kQuadraticMean), .activation = kSilu}),
      kIdentity);
  return g.with_outputs({g.conv(3, {.input = trunk}), g.conv(3, {.input = hidden}),
                         g.conv(1, {.input = value}), g.conv(6, {.input = hidden})});
}

inline Graph leela_style_heads(BoardSize size) {
  using enum Activation;
  RandomGraph g(16, 2);
  const TensorId policy = g.conv(2, {.input = kPlanesTensor, .activation = kRelu});
  const TensorId flat = g.add(Flatten{policy, size});
  const TensorId hidden = g.conv(100, {.input = flat, .activation = kRelu});
  const TensorId gated = g.add(Multiply{hidden, g.conv(100, {.input = kGlobalsTensor})});
  return g.with_outputs({g.conv(31, {.input = flat}), g.conv(1, {.input = gated})});
}

inline Graph transformer_graph() {
  using enum Activation;
  RandomGraph g;
  const TensorId stem = g.conv(11, {.input = kPlanesTensor});
  const TensorId grouped = g.attention({g.rms_norm(stem, false, kIdentity), 4, 2, 6, 3}, true);
  const TensorId plain = g.attention({g.rms_norm(grouped, false, kRelu), 1, 1, 5, 35}, false);
  const TensorId gated =
      g.add(Multiply{g.conv(9, {.input = plain, .activation = kSilu}), g.conv(9, {.input = stem})});
  return g.with_outputs({g.conv(2, {.input = g.rms_norm(gated, true, kMish)})});
}

inline Graph graph_of_ops_on_the_planes() {
  RandomGraph g(5, 0);
  const TensorId active = g.affine(kPlanesTensor, Activation::kMish);
  const TensorId sum = g.conv(5, {.input = active, .skip = kPlanesTensor});
  const TensorId pooled = g.pool(kPlanesTensor, Pool::Third::kMax);
  return g.with_outputs({sum, g.conv(2, {.input = pooled})});
}

}  // namespace kiai::test
