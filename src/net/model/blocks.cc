// To add a kind of block, write a function that builds it from the layers of model.h, and give it a
// line in kBlockKinds. `kiai train --block-kinds NAME` then trains it, and every back end runs it.
#include "net/model/blocks.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/error.h"
#include "net/model/model.h"

namespace kiai::net {
namespace {

// How squeeze-excitation (Hu et al., 2018) scales a branch's channels.
enum class Gate : std::uint8_t { kNone, kSigmoid, kHardSigmoid };

// clamp(x / 6 + 1/2, 0, 1), using min(y, 1) = 1 - relu(1 - y).
TensorId hard_sigmoid(Model& model, TensorId input) {
  const TensorId ramp = model.add(layer::Rescale{input, 1.0F / 6, 0.5F, Activation::kRelu});
  const TensorId rest = model.add(layer::Rescale{ramp, -1, 1, Activation::kRelu});
  return model.add(layer::Rescale{rest, -1, 1});
}

// Ends a branch with the layer `last`, adds `skip`, and applies a ReLU.
TensorId close_branch(Model& model, layer::Conv last, TensorId skip, Gate gate) {
  last.place = layer::Place::kCloses;
  if (gate == Gate::kNone) {
    last.skip = skip;
    last.activation = Activation::kRelu;
    return model.add(last);
  }
  const TensorId branch = model.add(last);
  const TensorId squeezed = model.add(layer::Conv{.name = last.name + ".squeeze",
                                                  .input = model.add(layer::Pool{branch}),
                                                  .channels = last.channels / 4,
                                                  .role = layer::Role::kHidden,
                                                  .activation = Activation::kRelu});
  TensorId scale = model.add(layer::Conv{
      .name = last.name + ".gate",
      .input = squeezed,
      .channels = last.channels,
      .role = layer::Role::kBoardBias,
      .activation = gate == Gate::kSigmoid ? Activation::kSigmoid : Activation::kIdentity});
  const TensorId shift = model.add(layer::Conv{.name = last.name + ".shift",
                                               .input = squeezed,
                                               .channels = last.channels,
                                               .role = layer::Role::kBoardBias,
                                               .place = layer::Place::kCloses});
  if (gate == Gate::kHardSigmoid) scale = hard_sigmoid(model, scale);
  return model.add(layer::Excite{branch, scale, shift, skip});
}

// Two 3x3 convolutions (He et al., 2016). Each norm follows its convolution, so it folds into it.
// Pooled features (Wu, 2019) return as a bias on the second, which keeps both layers one shape.
template <Gate Gating>
TensorId residual_block(Model& model, const Block& block, TensorId input) {
  const int width = model.channels(input);
  const TensorId inner = model.add(layer::Conv{.name = block.name + ".first",
                                               .input = input,
                                               .channels = width,
                                               .kernel = 3,
                                               .place = layer::Place::kOpens,
                                               .activation = Activation::kRelu});
  layer::Conv second{
      .name = block.name + ".second", .input = inner, .channels = width, .kernel = 3};
  if (block.pools) {
    second.board_bias = model.add(layer::Conv{.name = block.name + ".pooled",
                                              .input = model.add(layer::Pool{inner}),
                                              .channels = width,
                                              .role = layer::Role::kBoardBias,
                                              .place = layer::Place::kCloses});
  }
  return close_branch(model, second, input, Gating);
}

// KataGo's nested bottleneck: two residual blocks of half the width, between two 1x1 convolutions.
template <Gate Gating>
TensorId nested_block(Model& model, const Block& block, TensorId input) {
  const int width = model.channels(input);
  TensorId inner = model.add(layer::Conv{.name = block.name + ".down",
                                         .input = input,
                                         .channels = width / 2,
                                         .place = layer::Place::kOpens,
                                         .activation = Activation::kRelu});
  inner = residual_block<Gate::kNone>(model, {block.name + ".inner1", block.pools}, inner);
  inner = residual_block<Gate::kNone>(model, {block.name + ".inner2"}, inner);
  return close_branch(model, {.name = block.name + ".up", .input = inner, .channels = width}, input,
                      Gating);
}

// A transformer layer (Vaswani et al., 2017) whose tokens are the board's points. The width of its
// heads and the order of its layers are those that the CUDA back end has fast kernels for.
TensorId transformer_block(Model& model, const Block& block, TensorId input) {
  constexpr int kHeadWidth = 32;
  const int width = model.channels(input);
  if (width % kHeadWidth != 0) {
    throw UsageError("a transformer block needs --channels to be a multiple of 32");
  }
  const auto matrix = [&](layer::Conv conv) {
    conv.name = block.name + conv.name;
    conv.role = layer::Role::kMatrix;
    return model.add(conv);
  };

  // Attention alone cannot tell where a point is, so it gets RoPE (Su et al., 2021).
  TensorId normed = model.add(layer::RmsNorm{block.name + ".attention_norm", input});
  const TensorId projected = matrix(
      {.name = ".qkv", .input = normed, .channels = 3 * width, .place = layer::Place::kOpens});
  const TensorId mixed = model.add(layer::Attention{.name = block.name + ".attention",
                                                    .input = projected,
                                                    .heads = width / kHeadWidth,
                                                    .key_heads = width / kHeadWidth,
                                                    .key_width = kHeadWidth,
                                                    .value_width = kHeadWidth,
                                                    .has_rope = true});
  const TensorId attended = matrix({.name = ".out",
                                    .input = mixed,
                                    .channels = width,
                                    .place = layer::Place::kCloses,
                                    .skip = input});

  // SwiGLU (Shazeer, 2020) has three matrices in place of two, so 8/3 of the width costs as much as
  // the usual 4 times. That is rounded up to whole chunks of the CUDA kernels.
  constexpr int kChunk = 128;
  const int hidden = (8 * width / 3 + kChunk - 1) / kChunk * kChunk;
  normed = model.add(layer::RmsNorm{block.name + ".feed_forward_norm", attended});
  const TensorId gate = matrix({.name = ".gate",
                                .input = normed,
                                .channels = hidden,
                                .place = layer::Place::kOpens,
                                .activation = Activation::kSilu});
  const TensorId up = matrix({.name = ".up", .input = normed, .channels = hidden});
  return matrix({.name = ".down",
                 .input = model.add(layer::Multiply{gate, up}),
                 .channels = width,
                 .place = layer::Place::kCloses,
                 .skip = attended});
}

// Stored nets and checkpoints name these, so a kind must never change what it computes.
constexpr std::array kBlockKinds{
    BlockKind{"residual", residual_block<Gate::kNone>},
    BlockKind{"residual-se", residual_block<Gate::kSigmoid>},
    BlockKind{"nested", nested_block<Gate::kNone>},
    BlockKind{"nested-se", nested_block<Gate::kSigmoid>},
    // The first release trained these two, as its op list had no sigmoid.
    BlockKind{"residual-hard-se", residual_block<Gate::kHardSigmoid>},
    BlockKind{"nested-hard-se", nested_block<Gate::kHardSigmoid>},
    BlockKind{"transformer", transformer_block},
};

}  // namespace

std::span<const BlockKind> all_block_kinds() { return kBlockKinds; }

const BlockKind* find_block_kind(std::string_view name) {
  const std::span<const BlockKind> kinds = all_block_kinds();
  const auto found = std::ranges::find(kinds, name, &BlockKind::name);
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace kiai::net
