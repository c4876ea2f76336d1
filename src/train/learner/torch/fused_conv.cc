#include "train/learner/torch/fused_conv.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/numeric.h"
#include "go/types.h"
#include "train/learner/torch/kernel_tensors.h"

namespace kiai::train {
namespace {

static_assert(go::kMaxArea == step::kWidestCanvas * step::kWidestCanvas);

#define KIAI_CONV_SHAPE(...) step::ConvShape{__VA_ARGS__},
constexpr std::array kConvShapes{KIAI_STEP_CONVS(KIAI_CONV_SHAPE)};

step::ConvShape shape_of(const at::Tensor& weight) {
  return {static_cast<int>(weight.size(3)), static_cast<int>(weight.size(0)),
          static_cast<int>(weight.size(1))};
}

step::Canvas canvas_of(const at::Tensor& spatial) {
  return {static_cast<int>(spatial.size(3)), static_cast<int>(spatial.size(2)),
          static_cast<int>(spatial.numel() / spatial.size(1))};
}

// One run of a convolution's kernel, whose blocks stay until all tiles are done.
class ConvLaunch {
 public:
  ConvLaunch(step::ConvShape shape, const at::Tensor& input)
      : shape_(shape),
        canvas_(canvas_of(input)),
        blocks_(std::min(step::multiprocessors(card_of(input)),
                         ceil_div(canvas_.cells, shape.tile_cells()))),
        partial_sums_(new_floats({blocks_, 2, shape.outputs}, input)) {}

  const at::Tensor& partial_sums() const { return partial_sums_; }

  step::ConvTiles tiles(const at::Tensor& arranged_weight, bool starts_at_end) const {
    return {canvas_, starts_at_end, address(arranged_weight), address<float>(partial_sums_)};
  }

  template <class Args>
  void run(std::string name, const Args& args) const {
    for (const int number : {shape_.inputs, shape_.outputs, shape_.side}) {
      name.append("_").append(std::to_string(number));
    }
    launch(name, {blocks_, 1, step::kConvThreads, shape_.shared_bytes()}, args, partial_sums_);
  }

 private:
  step::ConvShape shape_;
  step::Canvas canvas_;
  int blocks_;
  at::Tensor partial_sums_;
};

at::Tensor own_weight_gradient(const ConvRecord& record, const at::Tensor& output_gradient) {
  using Part = step::WeightGradientShape;
  const at::Tensor& input = record.input;
  const step::Canvas canvas = canvas_of(input);
  const auto weights = static_cast<int>(record.weight.numel());
  const int parts = weights / Part::kPartWeights;
  const int shares = std::clamp(step::multiprocessors(card_of(input)) / parts, 1,
                                ceil_div(canvas.cells, Part::kTileCells));
  const at::Tensor partial_sums = new_floats({shares, weights}, input);
  const at::Tensor gradient = input.new_empty(record.weight.sizes());
  const step::WeightGradientArgs args{.canvas = canvas,
                                      .channels = static_cast<int>(input.size(1)),
                                      .shares = shares,
                                      .input = address(input),
                                      .output_gradient = address(output_gradient),
                                      .partial_sums = address<float>(partial_sums),
                                      .gradient = address<std::uint16_t>(gradient)};
  launch("sum_weight_gradients", {shares, parts, Part::kThreads, Part::kSharedBytes}, args, input);
  launch("finish_weight_gradients", {weights / step::kThreads}, args, input);
  return gradient;
}

at::Tensor weight_gradient(const ConvRecord& record, const at::Tensor& output_gradient) {
  const step::ConvShape shape = shape_of(record.weight);
  if (shape.side == 3 && shape.inputs % step::WeightGradientShape::kPartChannels == 0) {
    return own_weight_gradient(record, output_gradient);
  }
  const at::ScalarType type = record.weight.scalar_type();
  const std::int64_t padding = shape.side / 2;
  return std::get<1>(at::convolution_backward(output_gradient.to(type), record.input.to(type),
                                              record.weight.permute({0, 3, 1, 2}), {}, {1, 1},
                                              {padding, padding}, {1, 1}, false, {0, 0}, 1,
                                              {false, true, false}))
      .permute({0, 2, 3, 1});
}

}  // namespace

bool has_fused_conv(const at::Tensor& weight) {
  return std::ranges::count(kConvShapes, shape_of(weight)) > 0 &&
         step::has_conv_kernels(card_of(weight));
}

std::pair<Convolved, ConvRecord> end_and_convolve(const step::LayerArgs& before,
                                                  const at::Tensor& input, const at::Tensor& weight,
                                                  bool starts_at_end) {
  const step::ConvShape shape = shape_of(weight);
  const at::Tensor rounded = weight.to(at::kBFloat16).contiguous();
  const at::Tensor forward = at::empty_like(rounded);
  const at::Tensor backward = at::empty_like(rounded);
  launch("arrange_weights", {ceil_div(shape.weight_packs(), step::kThreads)},
         step::ArrangeWeightsArgs{shape, address(rounded), address(forward), address(backward)},
         input);

  const at::Tensor sums =
      new_spatial({input.size(0), shape.outputs, input.size(2), input.size(3)}, input);
  const at::Tensor terms = new_floats({step::kTerms, shape.outputs}, input);
  const ConvLaunch conv(shape, input);
  conv.run("conv", step::ConvArgs{conv.tiles(forward, starts_at_end), before, address(sums)});
  return {{sums, conv.partial_sums(), terms, !starts_at_end},
          {weight, backward, input, sums, terms}};
}

ConvGradients convolve_back(const ConvRecord& record, const at::Tensor& gradient,
                            const step::LayerGradientArgs& before) {
  const at::Tensor of_sums = new_spatial(gradient.sizes(), gradient);
  const ConvLaunch conv(shape_of(record.weight).reversed(), gradient);
  conv.run("conv_back", step::ConvGradientArgs{.tiles = conv.tiles(record.backward_weight, false),
                                               .output = address(record.sums),
                                               .passed_gradient = address(gradient),
                                               .terms = address<float>(record.terms),
                                               .output_gradient = address(of_sums),
                                               .before = before});
  return {weight_gradient(record, of_sums), conv.partial_sums()};
}

}  // namespace kiai::train
