// Small graphs that between them use every op.
#pragma once

#include <cmath>

#include "base/random.h"
#include "net/graph/graph.h"

namespace kiai::test {

// Builds a graph with random weights that keep activations near unit size.
class RandomGraph {
 public:
  explicit RandomGraph(int planes = 10, int globals = 3) : graph_(planes, globals) {}

  net::TensorId conv(int channels, net::Conv op) {
    const int fan_in = op.kernel * op.kernel * graph_.shape(op.input).channels;
    op.weights = normals(channels * fan_in, 1 / std::sqrt(static_cast<float>(fan_in)));
    op.bias = normals(channels, 0.3F);
    return graph_.add(std::move(op));
  }
  // A Conv without a bias, and an RmsNorm with only a scale, as KataGo's transformers have them.
  net::TensorId matrix(int channels, net::Conv op, float gain = 1) {
    const int fan_in = graph_.shape(op.input).channels;
    op.weights = normals(channels * fan_in, gain / std::sqrt(static_cast<float>(fan_in)));
    op.bias.resize(channels);
    return graph_.add(std::move(op));
  }
  net::TensorId scaled_rms_norm(net::TensorId input) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(
        net::RmsNorm{input, normals(channels, 1), std::vector<float>(channels), 1e-3F});
  }
  net::TensorId affine(net::TensorId input, net::Activation activation) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(
        net::Affine{input, normals(channels, 1), normals(channels, 0.3F), activation});
  }
  net::TensorId pool(net::TensorId input, net::Pool::Third third) {
    return graph_.add(net::Pool{input, third});
  }
  net::TensorId rms_norm(net::TensorId input, bool whole_board, net::Activation activation) {
    const int channels = graph_.shape(input).channels;
    return graph_.add(net::RmsNorm{input, normals(channels, 1), normals(channels, 0.3F), 1e-3F,
                                   whole_board, activation});
  }
  // Makes its own queries, keys and values from `op.input`.
  net::TensorId attention(net::Attention op, bool rotates) {
    op.input = conv(op.first_value() + op.key_heads * op.value_width, {.input = op.input});
    if (rotates) op.frequencies = normals(op.key_heads * op.key_width, 1);
    return graph_.add(std::move(op));
  }
  net::TensorId add(net::Op op) { return graph_.add(std::move(op)); }
  net::TensorId stem() {
    return conv(64, {.input = net::kPlanesTensor, .activation = net::Activation::kRelu});
  }

  net::Graph with_outputs(std::initializer_list<net::TensorId> outputs) {
    for (const net::TensorId output : outputs) graph_.add_output(output);
    return graph_;
  }

  std::vector<float> normals(int count, float scale) {
    std::vector<float> values(count);
    for (float& value : values) value = scale * random_.normal();
    return values;
  }

 private:
  net::Graph graph_;
  Random random_{1};
};

inline net::Graph katago_style_graph() {
  using enum net::Activation;
  RandomGraph g(22, 19);
  const net::TensorId globals = g.conv(37, {.input = net::kGlobalsTensor});
  const net::TensorId stem =
      g.conv(37, {.input = net::kPlanesTensor, .kernel = 5, .board_bias = globals});
  const net::TensorId narrow = g.conv(19, {.input = g.affine(stem, kMish)});
  const net::TensorId active = g.affine(narrow, kSilu);
  const net::TensorId side = g.conv(7, {.input = active, .kernel = 3, .activation = kMish});
  const net::TensorId bias = g.conv(13, {.input = g.pool(side, net::Pool::Third::kMax)});
  const net::TensorId first =
      g.conv(13, {.input = active, .kernel = 3, .board_bias = bias, .activation = kSilu});
  const net::TensorId second = g.conv(19, {.input = first, .kernel = 3, .skip = narrow});
  const net::TensorId wide = g.conv(37, {.input = g.affine(second, kRelu), .skip = stem});
  const net::TensorId trunk = g.affine(wide, kMish);
  const net::TensorId value = g.conv(11, {.input = trunk, .activation = kMish});
  const net::TensorId hidden = g.affine(
      g.conv(70, {.input = g.pool(value, net::Pool::Third::kQuadraticMean), .activation = kSilu}),
      kIdentity);
  return g.with_outputs({g.conv(3, {.input = trunk}), g.conv(3, {.input = hidden}),
                         g.conv(1, {.input = value}), g.conv(6, {.input = hidden})});
}

inline net::Graph leela_style_heads(go::BoardSize size) {
  using enum net::Activation;
  RandomGraph g(16, 2);
  const net::TensorId policy = g.conv(2, {.input = net::kPlanesTensor, .activation = kRelu});
  const net::TensorId flat = g.add(net::Flatten{policy, size});
  const net::TensorId hidden = g.conv(100, {.input = flat, .activation = kRelu});
  const net::TensorId gated = g.add(
      net::Multiply{hidden, g.conv(100, {.input = net::kGlobalsTensor, .activation = kSigmoid})});
  return g.with_outputs({g.conv(31, {.input = flat}), g.conv(1, {.input = gated})});
}

inline net::Graph transformer_graph() {
  using enum net::Activation;
  RandomGraph g;
  const net::TensorId stem = g.conv(11, {.input = net::kPlanesTensor});
  const net::TensorId grouped = g.attention({g.rms_norm(stem, false, kIdentity), 4, 2, 6, 3}, true);
  const net::TensorId plain = g.attention({g.rms_norm(grouped, false, kRelu), 1, 1, 5, 35}, false);
  const net::TensorId gated = g.add(
      net::Multiply{g.conv(9, {.input = plain, .activation = kSilu}), g.conv(9, {.input = stem})});
  // A norm after a sigmoid shows whether padding channels leak into it.
  const net::TensorId squashed =
      g.rms_norm(g.conv(9, {.input = gated, .activation = kSigmoid}), false, kSigmoid);
  return g.with_outputs({g.conv(2, {.input = g.rms_norm(gated, true, kMish)}),
                         g.conv(1, {.input = g.rms_norm(squashed, true, kIdentity)})});
}

// Norms and gates that can run inside a product, among others that nearly can.
inline net::Graph graph_of_norms_and_gates(int channels = 21) {
  using enum net::Activation;
  RandomGraph g;
  // After a sigmoid, padding channels are not zero. No op but the norm reads this tensor, so its
  // memory is free too early unless the norm's readers count.
  const net::TensorId stem =
      g.conv(channels, {.input = net::kPlanesTensor, .activation = kSigmoid});
  const net::TensorId normed = g.scaled_rms_norm(stem);
  const net::TensorId gate = g.conv(channels, {.input = normed, .activation = kSilu});
  const net::TensorId hidden = g.add(net::Multiply{gate, g.conv(channels, {.input = normed})});
  const net::TensorId up =
      g.conv(channels, {.input = g.scaled_rms_norm(hidden), .skip = gate, .activation = kMish});
  const net::TensorId twice_gated = g.add(net::Multiply{up, hidden});

  const net::TensorId also_a_skip = g.scaled_rms_norm(twice_gated);
  const net::TensorId read_twice = g.conv(channels, {.input = also_a_skip, .skip = also_a_skip});
  const net::TensorId square = g.add(net::Multiply{read_twice, read_twice});
  const net::TensorId output = g.conv(channels, {.input = g.scaled_rms_norm(square), .kernel = 3});
  const net::TensorId second_output = g.conv(channels, {.input = output});
  return g.with_outputs(
      {second_output, g.conv(2, {.input = g.add(net::Multiply{output, second_output})})});
}

inline net::Graph graph_of_ops_on_the_planes() {
  RandomGraph g(5, 0);
  const net::TensorId active = g.affine(net::kPlanesTensor, net::Activation::kMish);
  const net::TensorId sum = g.conv(5, {.input = active, .skip = net::kPlanesTensor});
  const net::TensorId pooled = g.pool(net::kPlanesTensor, net::Pool::Third::kMax);
  return g.with_outputs({sum, g.conv(2, {.input = pooled})});
}

}  // namespace kiai::test
