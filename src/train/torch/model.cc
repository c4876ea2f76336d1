#include "train/torch/model.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

BoardSize board_of(const at::Tensor& spatial) {
  return {static_cast<int>(spatial.size(3)), static_cast<int>(spatial.size(2))};
}

at::Tensor at_every_point(const at::Tensor& vector) { return vector.unsqueeze(2).unsqueeze(3); }

// Spatial tensors are [batch][channel][height][width], with the channels adjacent in memory.
struct ModelBuilder {
  const NetShape& shape;
  const NamedTensors& parameters;
  Pass pass;

  at::Tensor apply(const Layer& layer, at::Tensor input,
                   const std::optional<at::Tensor>& board_bias,
                   const std::optional<at::Tensor>& skip) const {
    const auto has = [&](const char* name) { return parameters.contains(layer.name + "." + name); };
    const auto part = [&](const char* name) { return parameters.at(layer.name + "." + name); };
    at::Tensor weight = part("weight");
    const at::ScalarType type = weight.scalar_type();
    const bool has_norm = has("mean");
    // Fixup's gain costs less on the weights than on the result.
    if (!has_norm && has("gain")) weight = (weight * part("gain").view({-1, 1, 1, 1})).to(type);
    const at::Tensor bias = has_norm ? at::Tensor() : part("bias").to(type);

    if (layer.visible) input = input.narrow(1, layer.visible->first, layer.visible->count);
    const std::int64_t padding = layer.kernel / 2;
    at::Tensor x = input.dim() == 2
                       ? at::linear(input.to(type), weight.flatten(1), bias)
                       : at::convolution(input, weight.permute({0, 3, 1, 2}), bias, {1, 1},
                                         {padding, padding}, {1, 1}, false, {0, 0}, 1);
    if (has_norm) {
      x = normalize(x, {part("gain"), part("bias"), part("mean"), part("variance")}, shape, pass);
    }
    if (board_bias) x.add_(at_every_point(*board_bias));
    if (skip) x.add_(*skip);
    return layer.has_relu() ? x.relu_() : x;
  }

  static at::Tensor pool(const at::Tensor& input) {
    // Reducing in memory order keeps the gradient in that order too.
    const at::Tensor points = input.permute({0, 2, 3, 1}).flatten(1, 2);
    const at::Tensor mean = points.mean(1);
    return at::cat({mean, mean * pool_size_factor(board_of(input)), std::get<0>(points.max(1))}, 1);
  }

  static at::Tensor flatten(const at::Tensor& input) {
    return input.permute({0, 2, 3, 1}).flatten(1);
  }

  static at::Tensor append_as_planes(const at::Tensor& planes, const at::Tensor& globals) {
    const at::Tensor spread =
        at_every_point(globals.to(planes.dtype())).expand({-1, -1, planes.size(2), planes.size(3)});
    return at::cat({planes, spread}, 1).contiguous(at::MemoryFormat::ChannelsLast);
  }

  static at::Tensor excite(const at::Tensor& input, const at::Tensor& gate, const at::Tensor& shift,
                           const at::Tensor& skip) {
    return at::addcmul(skip, input, at_every_point(at::hardsigmoid(gate)))
        .add_(at_every_point(shift))
        .relu_();
  }

  static at::Tensor apply_komi(const at::Tensor& vector, const at::Tensor& globals) {
    constexpr int kPower = 1 << sai::kSquarings;
    const at::Tensor komi = globals.select(1, native::kKomi) * native::kKomiScale;
    std::vector<at::Tensor> outputs = vector.to(at::kFloat).unbind(1);
    const at::Tensor lead = outputs[sai::kLead] * native::kScoreScale + komi;
    const at::Tensor sharpness =
        (outputs[sai::kLogSharpness] / kPower + 1).pow(kPower) * sai::kFirstSharpness;
    outputs[native::kWinLogit] = sharpness * lead;
    outputs[native::kLossLogit] = at::zeros_like(komi);
    outputs[native::kScore] = outputs[native::kScore] + komi / native::kScoreScale;
    return at::stack(outputs, 1);
  }
};

}  // namespace

ModelOutputs run_model(const NetShape& shape, const NamedTensors& parameters,
                       const at::Tensor& planes, const at::Tensor& globals, Pass pass) {
  ModelBuilder builder{shape, parameters, pass};
  const at::Tensor input = planes.permute({0, 3, 1, 2});
  const auto [first, second] = build_architecture(builder, shape, board_of(input), input, globals,
                                                  kTrainedSpatialOutputs, kTrainedVectorOutputs);
  if (shape.family == NetShape::Family::kKiai) {
    return {first.to(at::kFloat).flatten(2), second.to(at::kFloat)};
  }
  const at::Tensor row = at::cat({first, second}, 1).to(at::kFloat);
  return {row.slice(1, 0, -2).unsqueeze(1), row.slice(1, -2)};
}

at::Tensor plane_table(int planes, const at::TensorOptions& options) {
  std::vector<float> bits;
  for (int word = 0; word < 1 << planes; ++word) {
    for (int plane = 0; plane < planes; ++plane) {
      bits.push_back(static_cast<float>((word >> plane) & 1));
    }
  }
  return at::tensor(bits).view({-1, planes}).to(options);
}

}  // namespace kiai
