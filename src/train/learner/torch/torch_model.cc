#include "train/learner/torch/torch_model.h"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "train/learner/torch/fused_ops.h"

namespace kiai::train {
namespace {

namespace layer = net::layer;

bool is_spatial(const at::Tensor& tensor) { return tensor.dim() == 4; }

// `weight` is [out][ky][kx][in].
at::Tensor convolve(const at::Tensor& input, const at::Tensor& weight) {
  const std::int64_t padding = weight.size(1) / 2;
  return at::convolution(input, weight.permute({0, 3, 1, 2}), {}, {1, 1}, {padding, padding},
                         {1, 1}, false, {0, 0}, 1);
}

// Each call computes one layer. Every spatial result is zero off the board.
struct ForwardPass {
  const net::NetShape& shape;
  const net::Model& model;
  const std::map<net::TensorId, at::Tensor>& wirings;
  const std::vector<std::vector<int>>& conv_readers;
  const NamedTensors& parameters;
  const Boards& boards;
  Pass pass;
  std::vector<at::Tensor> tensors;
  std::map<const layer::Conv*, Convolved> convolved_early;

  // These two are undefined if the layer has no such thing.
  at::Tensor operand(net::TensorId tensor) const {
    return tensor == net::kNoTensor ? at::Tensor() : tensors[tensor];
  }
  at::Tensor parameter(const std::string& layer_name, const char* part) const {
    const auto found = parameters.find(layer_name + "." + part);
    return found == parameters.end() ? at::Tensor() : found->second;
  }

  NormTensors norm_of(const std::string& name) const {
    return {parameter(name, "gain"), parameter(name, "bias"), parameter(name, "mean"),
            parameter(name, "variance")};
  }

  bool fuses(const at::Tensor& x) const { return pass.is_fused && can_fuse(x); }
  at::Tensor masked(const at::Tensor& x) const { return is_spatial(x) ? boards.masked(x) : x; }

  at::Tensor activate(const at::Tensor& x, net::Activation activation) const {
    switch (activation) {
      case net::Activation::kRelu:
        return x.relu();
      case net::Activation::kMish:
        return at::mish(x);
      case net::Activation::kSilu:
        return at::silu(x);
      case net::Activation::kSigmoid:
        return masked(x.sigmoid());
      case net::Activation::kIdentity:
        break;
    }
    return x;
  }

  // A convolution of the result that is now being made, if our kernels can make both at once.
  const layer::Conv* fusable_reader() const {
    for (const int reader : conv_readers[tensors.size()]) {
      const auto& conv = std::get<layer::Conv>(model.layers()[reader]);
      if (has_fused_conv(parameter(conv.name, "weight"))) return &conv;
    }
    return nullptr;
  }

  // May overwrite the sums unless the norm has statistics.
  at::Tensor finish(const Convolved& x, LayerEnd end, net::Activation activation) {
    end.has_relu = activation == net::Activation::kRelu;
    if (end.has_relu) activation = net::Activation::kIdentity;
    const bool has_statistics = end.norm.mean.defined();
    const bool has_kernel =
        has_statistics ? shape.norm == net::NetShape::Norm::kBatch : end.norm.bias.defined();
    if (!fuses(x.sums) || !has_kernel) {
      return activate(plain_layer_end(x.sums, end, boards, shape, pass), activation);
    }
    const layer::Conv* reader =
        has_statistics && activation == net::Activation::kIdentity ? fusable_reader() : nullptr;
    const EndedLayer ended =
        fused_layer_end(x, end, boards, pass.momentum,
                        reader != nullptr ? parameter(reader->name, "weight") : at::Tensor());
    if (reader != nullptr) convolved_early[reader] = ended.next;
    return activate(ended.output, activation);
  }

  at::Tensor operator()(const layer::Conv& conv) {
    LayerEnd end{norm_of(conv.name), operand(conv.board_bias), operand(conv.skip)};
    if (const auto early = convolved_early.extract(&conv)) {
      return finish(early.mapped(), end, conv.activation);
    }
    at::Tensor weight = parameter(conv.name, "weight");
    const at::ScalarType type = weight.scalar_type();
    // Fixup's gain costs less on the weights than on the result.
    if (!end.norm.mean.defined() && end.norm.gain.defined()) {
      weight = (weight * std::exchange(end.norm.gain, at::Tensor()).view({-1, 1, 1, 1})).to(type);
    }

    at::Tensor input = operand(conv.input);
    if (conv.visible) input = input.narrow(1, conv.visible->first, conv.visible->count);
    if (is_spatial(input)) return finish({convolve(input.to(type), weight)}, end, conv.activation);
    const at::Tensor sum = at::linear(input.to(type), weight.flatten(1),
                                      conv.has_bias() ? end.norm.bias.to(type) : at::Tensor());
    return activate(end.skip.defined() ? sum + end.skip : sum, conv.activation);
  }

  at::Tensor operator()(const layer::Affine& affine) {
    at::Tensor x = operand(affine.input);
    NormTensors norm = norm_of(affine.name);
    if (!is_spatial(x)) return activate(x * norm.gain + norm.bias, affine.activation);
    if (!norm.mean.defined()) {
      x = (x * std::exchange(norm.gain, at::Tensor()).view({-1, 1, 1})).to(x.scalar_type());
    }
    return finish({x}, {norm}, affine.activation);
  }

  at::Tensor operator()(const layer::RmsNorm& norm) const {
    return activate(
        plain_rms_norm(operand(norm.input), parameter(norm.name, "gain"), norm.whole_board, boards),
        norm.activation);
  }

  at::Tensor operator()(const layer::Attention& attention) const {
    return plain_attention(operand(attention.input), attention, parameter(attention.name, "weight"),
                           boards);
  }

  at::Tensor operator()(const layer::Pool& pool) const {
    const at::Tensor x = operand(pool.input);
    return fuses(x) ? fused_pool(x, boards) : plain_pool(x, boards);
  }

  at::Tensor operator()(const layer::Flatten& flatten) const {
    return operand(flatten.input).permute({0, 2, 3, 1}).flatten(1);
  }

  at::Tensor operator()(const layer::Multiply& multiply) const {
    return operand(multiply.input) * operand(multiply.other);
  }

  at::Tensor operator()(const layer::Rescale& rescale) const {
    return activate(masked(operand(rescale.input) * rescale.factor + rescale.offset),
                    rescale.activation);
  }

  at::Tensor operator()(const layer::Wiring& wiring) const {
    const at::Tensor x = operand(wiring.input).to(at::kFloat);
    const at::Tensor matrix = wirings.at(static_cast<net::TensorId>(tensors.size())).to(x.device());
    if (wiring.skip == net::kNoTensor) return at::mm(x, matrix);
    return at::addmm(operand(wiring.skip).to(at::kFloat), x, matrix);
  }

  at::Tensor operator()(const layer::Excite& excite) const {
    const at::Tensor gate = at_every_point(operand(excite.gate));
    return boards.masked(at::addcmul(operand(excite.skip), operand(excite.input), gate)
                             .add_(at_every_point(operand(excite.shift)))
                             .relu_());
  }

  at::Tensor operator()(const layer::GlobalsAsPlanes& /*layer*/) const {
    const at::Tensor& planes = tensors[net::kPlanesTensor];
    const at::Tensor spread = at_every_point(tensors[net::kGlobalsTensor].to(planes.dtype()))
                                  .expand({-1, -1, planes.size(2), planes.size(3)});
    return masked(at::cat({planes, spread}, 1).contiguous(at::MemoryFormat::ChannelsLast));
  }
};

}  // namespace

TorchModel::TorchModel(net::NetShape shape, net::Model model, at::Device device)
    : shape_(std::move(shape)), model_(std::move(model)) {
  conv_readers_.resize(net::Graph::result_of(static_cast<int>(model_.layers().size())));
  for (int i = 0; i < std::ssize(model_.layers()); ++i) {
    const auto* conv = std::get_if<layer::Conv>(&model_.layers()[i]);
    if (conv != nullptr && !conv->visible && conv->is_normalized()) {
      conv_readers_[conv->input].push_back(i);
    }
    const auto* wiring = std::get_if<layer::Wiring>(&model_.layers()[i]);
    if (wiring == nullptr) continue;
    std::vector<float> matrix(model_.channels(wiring->input) * wiring->channels);
    for (const net::Wire& wire : wiring->wires) {
      matrix[wire.from * wiring->channels + wire.to] = wire.factor;
    }
    wirings_[net::Graph::result_of(i)] = at::tensor(matrix).view({-1, wiring->channels}).to(device);
  }
}

ModelOutputs TorchModel::run(const NamedTensors& parameters, const at::Tensor& planes,
                             const at::Tensor& globals, const Boards& boards, Pass pass) const {
  ForwardPass forward{shape_, model_, wirings_, conv_readers_, parameters, boards, pass};
  forward.tensors = {planes.permute({0, 3, 1, 2}), globals};
  for (const net::Layer& next : model_.layers()) {
    at::Tensor result = std::visit(forward, next);
    forward.tensors.push_back(std::move(result));
  }

  const at::Tensor first = forward.operand(model_.outputs().front());
  const at::Tensor second = forward.operand(model_.outputs().back());
  if (is_spatial(first)) return {first.to(at::kFloat).flatten(2), second.to(at::kFloat)};
  const at::Tensor row = at::cat({first, second}, 1).to(at::kFloat);
  const std::int64_t points = planes.size(1) * planes.size(2);
  return {row.slice(1, 0, points).unsqueeze(1), row.slice(1, points)};
}

}  // namespace kiai::train
