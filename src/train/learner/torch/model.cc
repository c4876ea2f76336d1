#include "train/learner/torch/model.h"

#include "net/inputs/native_codec.h"
#include "train/learner/torch/fused_ops.h"

namespace kiai::train {
namespace {

go::BoardSize board_of(const at::Tensor& spatial) {
  return {static_cast<int>(spatial.size(3)), static_cast<int>(spatial.size(2))};
}

// `weight` is [out][ky][kx][in].
at::Tensor convolve(const at::Tensor& input, const at::Tensor& weight) {
  const std::int64_t padding = weight.size(1) / 2;
  return at::convolution(input, weight.permute({0, 3, 1, 2}), {}, {1, 1}, {padding, padding},
                         {1, 1}, false, {0, 0}, 1);
}

struct ModelBuilder {
  const net::NetShape& shape;
  const NamedTensors& parameters;
  const Boards& boards;
  Pass pass;

  at::Tensor apply(const net::Layer& layer, at::Tensor input,
                   const std::optional<at::Tensor>& board_bias,
                   const std::optional<at::Tensor>& skip) const {
    const auto part = [&](const char* name) {
      const auto found = parameters.find(layer.name + "." + name);
      return found == parameters.end() ? at::Tensor() : found->second;
    };
    LayerEnd end{.norm = {part("gain"), part("bias"), part("mean"), part("variance")},
                 .board_bias = board_bias.value_or(at::Tensor()),
                 .skip = skip.value_or(at::Tensor()),
                 .has_relu = layer.has_relu()};
    at::Tensor weight = part("weight");
    const at::ScalarType type = weight.scalar_type();
    // Fixup's gain costs less on the weights than on the result.
    if (!end.norm.mean.defined() && end.norm.gain.defined()) {
      weight = (weight * std::exchange(end.norm.gain, at::Tensor()).view({-1, 1, 1, 1})).to(type);
    }

    if (layer.visible) input = input.narrow(1, layer.visible->first, layer.visible->count);
    if (input.dim() == 2) {
      at::Tensor x = at::linear(input.to(type), weight.flatten(1), end.norm.bias.to(type));
      return end.has_relu ? x.relu_() : x;
    }
    const at::Tensor x = convolve(input, weight);
    const bool has_fused_norm =
        shape.norm == net::NetShape::Norm::kBatch || !end.norm.mean.defined();
    return fuses(x) && has_fused_norm ? fused_layer_end(x, end, boards, pass.momentum)
                                      : plain_layer_end(x, end, boards, shape, pass);
  }

  bool fuses(const at::Tensor& x) const { return pass.is_fused && can_fuse(x); }

  at::Tensor pool(const at::Tensor& input) const {
    return fuses(input) ? fused_pool(input, boards) : plain_pool(input, boards);
  }

  static at::Tensor flatten(const at::Tensor& input) {
    return input.permute({0, 2, 3, 1}).flatten(1);
  }

  static at::Tensor append_as_planes(const at::Tensor& planes, const at::Tensor& globals) {
    const at::Tensor spread =
        at_every_point(globals.to(planes.dtype())).expand({-1, -1, planes.size(2), planes.size(3)});
    return at::cat({planes, spread}, 1).contiguous(at::MemoryFormat::ChannelsLast);
  }

  at::Tensor excite(const at::Tensor& input, const at::Tensor& gate, const at::Tensor& shift,
                    const at::Tensor& skip) const {
    return boards.masked(at::addcmul(skip, input, at_every_point(at::hardsigmoid(gate)))
                             .add_(at_every_point(shift))
                             .relu_());
  }

  static at::Tensor apply_komi(const at::Tensor& vector, const at::Tensor& globals) {
    constexpr int kPower = 1 << net::sai::kSquarings;
    const at::Tensor komi = globals.select(1, net::native::kKomi) * net::native::kKomiScale;
    std::vector<at::Tensor> outputs = vector.to(at::kFloat).unbind(1);
    const at::Tensor lead = outputs[net::sai::kLead] * net::native::kScoreScale + komi;
    const at::Tensor sharpness =
        (outputs[net::sai::kLogSharpness] / kPower + 1).pow(kPower) * net::sai::kFirstSharpness;
    outputs[net::native::kWinLogit] = sharpness * lead;
    outputs[net::native::kLossLogit] = at::zeros_like(komi);
    outputs[net::native::kScore] = outputs[net::native::kScore] + komi / net::native::kScoreScale;
    return at::stack(outputs, 1);
  }
};

}  // namespace

ModelOutputs run_model(const net::NetShape& shape, const NamedTensors& parameters,
                       const at::Tensor& planes, const at::Tensor& globals, const Boards& boards,
                       Pass pass) {
  ModelBuilder builder{shape, parameters, boards, pass};
  const at::Tensor input = planes.permute({0, 3, 1, 2});
  const auto [first, second] =
      net::build_architecture(builder, shape, board_of(input), input, globals,
                              kTrainedSpatialOutputs, kTrainedVectorOutputs);
  if (shape.family == net::NetShape::Family::kKiai) {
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

}  // namespace kiai::train
