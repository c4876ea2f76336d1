#include "train/torch/model.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

constexpr double kStatisticsMomentum = 0.1;

// Spatial tensors are [batch][channel][height][width], with the channels adjacent in memory.
struct ModelBuilder {
  const NamedTensors& parameters;
  bool training;

  at::Tensor apply(const Layer& layer, const at::Tensor& input,
                   const std::optional<at::Tensor>& board_bias,
                   const std::optional<at::Tensor>& skip) const {
    const auto part = [&](const char* name) { return parameters.at(layer.name + "." + name); };
    const at::Tensor bias = layer.is_normalized() ? at::Tensor() : part("bias").to(input.dtype());
    const std::int64_t padding = layer.kernel / 2;
    at::Tensor x = input.dim() == 2
                       ? at::linear(input, part("weight").flatten(1), bias)
                       : at::convolution(input, part("weight").permute({0, 3, 1, 2}), bias, {1, 1},
                                         {padding, padding}, {1, 1}, false, {0, 0}, 1);
    if (layer.is_normalized()) {
      x = at::batch_norm(x, part("gain"), part("bias"), part("mean"), part("variance"), training,
                         kStatisticsMomentum, kNormEpsilon, /*cudnn_enabled=*/true);
    }
    if (board_bias) x.add_(board_bias->unsqueeze(2).unsqueeze(3));
    if (skip) x.add_(*skip);
    return layer.has_relu() ? x.relu_() : x;
  }

  static at::Tensor pool(const at::Tensor& input) {
    const BoardSize size{static_cast<int>(input.size(3)), static_cast<int>(input.size(2))};
    // Reducing in memory order keeps the gradient in that order too.
    const at::Tensor points = input.permute({0, 2, 3, 1}).flatten(1, 2);
    const at::Tensor mean = points.mean(1);
    return at::cat({mean, mean * pool_size_factor(size), std::get<0>(points.max(1))}, 1);
  }
};

}  // namespace

ModelOutputs run_model(NetShape shape, const NamedTensors& parameters, const at::Tensor& planes,
                       const at::Tensor& globals, bool training) {
  ModelBuilder builder{parameters, training};
  const auto [spatial, vector] =
      build_architecture(builder, shape, planes.permute({0, 3, 1, 2}), globals,
                         kTrainedSpatialOutputs, kTrainedVectorOutputs);
  return {spatial.to(at::kFloat).flatten(2), vector.to(at::kFloat)};
}

at::Tensor plane_table(const at::TensorOptions& options) {
  std::vector<float> bits;
  for (int word = 0; word < 1 << native::kPlanes; ++word) {
    for (int plane = 0; plane < native::kPlanes; ++plane) {
      bits.push_back(static_cast<float>((word >> plane) & 1));
    }
  }
  return at::tensor(bits).view({-1, native::kPlanes}).to(options);
}

}  // namespace kiai
