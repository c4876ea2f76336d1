#include "net/model/architecture.h"

#include <string>
#include <vector>

#include "base/error.h"
#include "net/inputs/extended_codec.h"
#include "net/inputs/leela_codec.h"

namespace kiai::net {
namespace {

layer::Conv stem_layer(TensorId input, int channels) {
  return {.name = "stem",
          .input = input,
          .channels = channels,
          .kernel = 3,
          .role = layer::Role::kStem,
          .activation = Activation::kRelu};
}

// A 1x1 or dense layer, with a ReLU unless it gives outputs or a board bias.
layer::Conv head_layer(const char* name, layer::Role role, TensorId input, int channels) {
  const bool is_linear = role == layer::Role::kOutput || role == layer::Role::kBoardBias;
  return {.name = name,
          .input = input,
          .channels = channels,
          .role = role,
          .activation = is_linear ? Activation::kIdentity : Activation::kRelu};
}

TensorId add_tower(Model& model, const NetShape& shape, TensorId trunk, bool may_pool) {
  for (int number = 1; number <= shape.blocks; ++number) {
    const Block block{"block" + std::to_string(number), may_pool && number >= 3 && number % 2 == 1};
    trunk = shape.kind_of_block(number - 1).build(model, block, trunk);
  }
  return trunk;
}

// SAI's two outputs become the win and loss logits, and the score takes in the komi.
TensorId apply_komi(Model& model, TensorId vector) {
  using namespace native;
  const TensorId komi = model.add(layer::Wiring{kGlobalsTensor, 1, {{kKomi, 0, kKomiScale}}});
  const TensorId lead = model.add(layer::Wiring{vector, 1, {{sai::kLead, 0, kScoreScale}}, komi});
  TensorId sharpness = model.add(layer::Wiring{vector, 1, {{sai::kLogSharpness, 0}}});
  sharpness = model.add(layer::Rescale{sharpness, 1.0F / (1 << sai::kSquarings), 1});
  for (int i = 0; i < sai::kSquarings; ++i) {
    sharpness = model.add(layer::Multiply{sharpness, sharpness});
  }

  const int outputs = model.channels(vector);
  TensorId sum = model.add(layer::Multiply{lead, sharpness});
  sum = model.add(layer::Wiring{sum, outputs, {{0, kWinLogit, sai::kFirstSharpness}}});
  sum = model.add(
      layer::Wiring{kGlobalsTensor, outputs, {{kKomi, kScore, kKomiScale / kScoreScale}}, sum});
  std::vector<Wire> others = parallel_wires(outputs);
  std::erase_if(others, [](const Wire& wire) {
    return wire.from == sai::kLead || wire.from == sai::kLogSharpness;
  });
  return model.add(layer::Wiring{vector, outputs, others, sum});
}

Model kiai_model(const NetShape& shape, go::BoardSize size, OutputChannels auxiliary) {
  using enum layer::Role;
  const IoShape io = shape.is_extended ? extended::kIoShape : native::kIoShape;
  Model model(codec_of(shape, size)->traits().planes, io.globals, size);
  const int width = shape.channels;

  layer::Conv globals = head_layer("stem.globals", kBoardBias, kGlobalsTensor, width);
  if (shape.sai_value) globals.visible = {native::kAfterPass, 1};
  layer::Conv stem = stem_layer(kPlanesTensor, width);
  if (!shape.go_features) stem.visible = {0, native::kEnemyStone + 1};
  stem.board_bias = model.add(globals);
  const TensorId trunk = add_tower(model, shape, model.add(stem), shape.global_pooling);

  const TensorId pooled =
      model.add(layer::Pool{model.add(head_layer("head.global", kHead, trunk, width))});
  layer::Conv local = head_layer("head.local", kHead, trunk, width / 2);
  if (shape.global_pooling) {
    local.board_bias = model.add(head_layer("head.pooled", kBoardBias, pooled, width / 2));
  }
  model.add_output(model.add(
      head_layer(kSpatialHead, kOutput, model.add(local), io.spatial_outputs + auxiliary.spatial)));

  const TensorId hidden = model.add(head_layer("head.hidden", kHidden, pooled, width));
  const TensorId vector =
      model.add(head_layer(kVectorHead, kOutput, hidden, io.vector_outputs + auxiliary.vector));
  model.add_output(shape.sai_value ? apply_komi(model, vector) : vector);
  return model;
}

Model leela_model(const NetShape& shape, go::BoardSize size) {
  using enum layer::Role;
  Model model(leela::kPlanes, leela::kGlobals, size);
  const TensorId stem = model.add(stem_layer(model.add(layer::GlobalsAsPlanes{}), shape.channels));
  const TensorId trunk = add_tower(model, shape, stem, /*may_pool=*/false);

  const TensorId moves =
      model.add(layer::Flatten{model.add(head_layer("policy.features", kHead, trunk, 2))});
  model.add_output(model.add(head_layer("policy.output", kOutput, moves, size.area() + 1)));

  const TensorId points =
      model.add(layer::Flatten{model.add(head_layer("value.features", kHead, trunk, 1))});
  const TensorId hidden = model.add(head_layer("value.hidden", kHidden, points, 256));
  model.add_output(model.add(head_layer("value.output", kOutput, hidden, 1)));
  return model;
}

}  // namespace

Model build_model(const NetShape& shape, go::BoardSize size, OutputChannels auxiliary) {
  return shape.family == NetShape::Family::kKiai ? kiai_model(shape, size, auxiliary)
                                                 : leela_model(shape, size);
}

std::shared_ptr<const Codec> codec_of(const NetShape& shape, go::BoardSize size) {
  if (shape.family == NetShape::Family::kKiai) {
    return shape.is_extended ? extended::codec() : native::codec();
  }
  if (size.width != size.height) {
    throw UsageError("the leela-zero architecture needs a square board; choose another size");
  }
  return leela_codec(/*format=*/1, size.width);
}

}  // namespace kiai::net
