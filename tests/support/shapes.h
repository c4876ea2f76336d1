#pragma once

#include <string>
#include <vector>

#include "net/formats/net_file.h"
#include "net/model/lowering.h"
#include "net/model/model.h"
#include "net/model/net_shape.h"
#include "net/model/recognition.h"

namespace kiai::test {

inline std::vector<net::BlockKind> kinds_named(std::initializer_list<const char*> names) {
  std::vector<net::BlockKind> kinds;
  for (const char* name : names) kinds.push_back(*net::find_block_kind(name));
  return kinds;
}

// Only these can widen, and be read off the ops of a file that does not state its blocks.
inline bool has_residual_blocks(const net::NetShape& shape) {
  const std::string_view kind = shape.kind_of_block(0).name;
  return kind.starts_with("residual") || kind.starts_with("nested");
}

// With random weights. It states its blocks only where it must, like the first release's nets.
inline net::Net net_of_shape(const net::NetShape& shape, go::BoardSize board) {
  net::Net net{net::random_net(shape, 1, board), {}, net::codec_of(shape, board)};
  if (!has_residual_blocks(shape)) net.provenance[net::kShapeKey] = net::encode_shape(shape);
  return net;
}

struct NamedShape {
  std::string name;
  net::NetShape shape;
};

// One for each kind of block and each other choice that shows in an op list, and one with many at
// once. Three blocks, so that the tower has pooling.
inline std::vector<NamedShape> every_architecture() {
  std::vector<NamedShape> shapes{
      {"unpooled", {.blocks = 3, .channels = 16, .global_pooling = false}},
      {"sai", {.blocks = 3, .channels = 16, .sai_value = true}},
      {"stones only", {.blocks = 3, .channels = 16, .go_features = false}},
      {"extended", {.blocks = 3, .channels = 16, .is_extended = true}},
      {"many at once",
       {.blocks = 3,
        .channels = 16,
        .block_kinds = kinds_named({"nested-se"}),
        .sai_value = true,
        .go_features = false}},
      {"transformer", {.blocks = 3, .channels = 32, .block_kinds = kinds_named({"transformer"})}},
      {"leela zero", {3, 16, net::NetShape::Family::kLeelaZero}}};
  for (const char* kind : {"residual", "residual-se", "nested", "residual-hard-se"}) {
    shapes.push_back({kind, {.blocks = 3, .channels = 16, .block_kinds = kinds_named({kind})}});
  }
  return shapes;
}

// No design: it uses each layer, activation and option that kiai's own blocks do not.
inline net::TensorId every_layer_block(net::Model& model, const net::Block& block,
                                       net::TensorId input) {
  namespace layer = net::layer;
  using enum net::Activation;
  const auto matrix = [&](const char* name, net::TensorId from, int channels,
                          net::Activation activation) {
    return model.add(layer::Conv{.name = block.name + name,
                                 .input = from,
                                 .channels = channels,
                                 .role = layer::Role::kMatrix,
                                 .activation = activation});
  };
  net::TensorId x = model.add(layer::Affine{block.name + ".affine", input, kMish});
  x = matrix(".grouped", model.add(layer::RmsNorm{block.name + ".point", x}), 42, kIdentity);
  x = model.add(layer::Attention{block.name + ".rope", x, 4, 2, 6, 3, /*has_rope=*/true});
  x = model.add(layer::RmsNorm{block.name + ".board", x, /*whole_board=*/true, kSilu});
  x = model.add(
      layer::Attention{block.name + ".plain", matrix(".single", x, 18, kIdentity), 1, 1, 5, 8});
  const net::TensorId gate = matrix(".gate", x, 8, kSigmoid);
  x = model.add(layer::Multiply{x, model.add(layer::Rescale{gate, 2, 0.5F})});

  const int width = model.channels(input);
  const net::TensorId pooled = matrix(".pooled", model.add(layer::Pool{gate}), width, kSilu);
  const net::TensorId bias = model.add(
      layer::Conv{.name = block.name + ".dense",
                  .input = model.add(layer::Affine{block.name + ".vector", pooled, kSigmoid}),
                  .channels = width,
                  .role = layer::Role::kHidden,
                  .skip = pooled});
  x = model.add(layer::Conv{.name = block.name + ".wide",
                            .input = x,
                            .channels = width,
                            .kernel = 5,
                            .board_bias = bias,
                            .activation = kSilu});
  return model.add(layer::Conv{.name = block.name + ".out",
                               .input = x,
                               .channels = width,
                               .role = layer::Role::kMatrix,
                               .place = layer::Place::kCloses,
                               .skip = input});
}

inline net::NetShape every_layer_shape(int blocks = 1, int channels = 8) {
  return {.blocks = blocks, .channels = channels, .block_kinds = {{"test", every_layer_block}}};
}

}  // namespace kiai::test
