#include "train/learner/torch/fused_ops.h"

#include <torch/csrc/autograd/custom_function.h>

#include "train/learner/parameters.h"
#include "train/learner/torch/kernel_tensors.h"

namespace kiai::train {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using OptionalTensor = c10::optional<at::Tensor>;

// As the kernels read it. On a GPU it already is.
at::Tensor packed(const at::Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  return tensor.to(at::kBFloat16)
      .contiguous(tensor.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                    : at::MemoryFormat::Contiguous);
}

template <class Args>
void launch_on_rows(std::string_view kernel, const Args& args, const at::Tensor& neighbour) {
  launch(kernel, {args.layout.rows}, args, neighbour);
}

template <class Args>
void launch_on_packs(std::string_view kernel, const Args& args, const at::Tensor& neighbour) {
  launch(kernel, {args.layout.packs}, args, neighbour);
}

at::Tensor new_row_sums(const at::Tensor& spatial) {
  return new_floats({spatial.size(0), 2, spatial.size(1)}, spatial);
}

// Its results are the layer's output and, given the next weights, the next layer's sums.
struct FusedLayerEnd : torch::autograd::Function<FusedLayerEnd> {
  struct Constants {
    const Convolved& x;
    const LayerEnd& end;
    const Boards& boards;
    double momentum;
    Convolved& next;  // A result. Only the sums that are returned carry a gradient.
  };

  static variable_list forward(AutogradContext* context, const at::Tensor& x,
                               const OptionalTensor& gain, const at::Tensor& bias,
                               const OptionalTensor& board_bias, const OptionalTensor& skip,
                               const OptionalTensor& next_weight, const Constants& constants) {
    const auto& [source, end, boards, momentum, next] = constants;
    const at::Tensor output = new_spatial(x.sizes(), x);
    const at::Tensor passes = x.new_empty({x.numel() / step::kPackChannels}, at::kByte);
    const at::Tensor parts = source.is_ours() ? source.partial_sums : new_row_sums(x);
    const at::Tensor terms =
        source.is_ours() ? source.terms : new_floats({step::kTerms, x.size(1)}, x);
    const step::LayerArgs args{.layout = layout_of(x, boards),
                               .input = address(x),
                               .board_bias = address(board_bias.value_or(at::Tensor())),
                               .skip = address(skip.value_or(at::Tensor())),
                               .output = address(output),
                               .passes = address<std::uint8_t>(passes),
                               .has_relu = end.has_relu,
                               .gain = address<float>(gain.value_or(at::Tensor())),
                               .bias = address<float>(bias),
                               .running_mean = address<float>(end.norm.mean),
                               .running_variance = address<float>(end.norm.variance),
                               .momentum = static_cast<float>(momentum),
                               .epsilon = static_cast<float>(kNormEpsilon),
                               .parts = parts_of(parts),
                               .terms = address<float>(terms)};
    if (gain && !source.is_ours()) launch_on_rows("sum_inputs", args, x);
    if (gain) launch_on_packs("finish_statistics", args, x);
    ConvRecord conv;
    if (next_weight) {
      std::tie(next, conv) = end_and_convolve(args, output, *next_weight, source.ended_at_end);
    } else {
      launch_on_rows("finish_layer", args, x);
    }
    context->set_materialize_grads(false);
    context->save_for_backward({gain ? x : at::Tensor(), passes, terms, boards.facts,
                                boards.on_board, conv.weight, conv.backward_weight, conv.input,
                                conv.sums, conv.terms});
    context->saved_data["has_board_bias"] = board_bias.has_value();
    context->saved_data["has_skip"] = skip.has_value();
    context->saved_data["is_ours"] = source.is_ours();
    if (!next_weight) return {output};
    return {output, next.sums};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const ConvRecord conv{saved[5], saved[6], saved[7], saved[8], saved[9]};
    const bool has_next = conv.weight.defined();
    const bool has_skip = context->saved_data["has_skip"].toBool();
    const bool undoes_norm = x.defined() && !context->saved_data["is_ours"].toBool();
    const at::Tensor gradient = packed(gradients[0]);
    const at::Tensor& like = has_next ? x : gradient;

    const at::Tensor none;
    const at::Tensor passed =
        has_next || has_skip || !undoes_norm ? new_spatial(like.sizes(), like) : none;
    const at::Tensor of_input = undoes_norm ? new_spatial(x.sizes(), x) : passed;
    const at::Tensor of_gain = x.defined() ? new_floats({x.size(1)}, x) : none;
    const at::Tensor of_bias = new_floats({like.size(1)}, like);
    const step::LayerGradientArgs args{.layout = layout_of(like, {saved[3], saved[4]}),
                                       .input = address(x),
                                       .passes = address<std::uint8_t>(saved[1]),
                                       .output_gradient = address(gradient),
                                       .input_gradient = address(of_input),
                                       .passed_gradient = address(passed),
                                       .gain_gradient = address<float>(of_gain),
                                       .bias_gradient = address<float>(of_bias),
                                       .terms = address<float>(saved[2])};
    const bool has_board_bias = context->saved_data["has_board_bias"].toBool();
    const at::Tensor of_skip = has_skip ? passed : none;
    if (!has_next) {
      const at::Tensor sums = sums_by_row(args, like);
      finish_gradients(args, gradient, sums, undoes_norm);
      const at::Tensor of_board_bias = has_board_bias ? sums.select(1, 0) : none;
      return {of_input, of_gain, of_bias, of_board_bias, of_skip, none, none};
    }
    // The convolution's kernel leaves the output's whole gradient in `passed`.
    const ConvGradients of_next = convolve_back(conv, packed(gradients[1]), args);
    finish_gradients(args, passed, of_next.partial_sums, undoes_norm);
    const step::LayerGradientArgs of_passed{.layout = args.layout,
                                            .passes = args.passes,
                                            .output_gradient = address(passed),
                                            .gain_gradient = args.gain_gradient,
                                            .bias_gradient = args.bias_gradient,
                                            .terms = args.terms};
    const at::Tensor of_board_bias =
        has_board_bias ? sums_by_row(of_passed, like).select(1, 0) : none;
    return {of_input, of_gain, of_bias, of_board_bias, of_skip, of_next.of_weight, none};
  }

  static void finish_gradients(step::LayerGradientArgs args, const at::Tensor& of_output,
                               const at::Tensor& partial_sums, bool undoes_norm) {
    args.output_gradient = address(of_output);
    args.parts = parts_of(partial_sums);
    launch_on_packs("finish_norm_gradients", args, of_output);
    if (undoes_norm) launch_on_rows("pass_gradients", args, of_output);
  }

  static at::Tensor sums_by_row(step::LayerGradientArgs args, const at::Tensor& like) {
    at::Tensor sums = new_row_sums(like);
    args.parts = parts_of(sums);
    launch_on_rows("sum_gradients", args, like);
    return sums;
  }
};

struct FusedPool : torch::autograd::Function<FusedPool> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Boards& boards) {
    const at::Tensor pooled = new_floats({x.size(0), 3 * x.size(1)}, x);
    const at::Tensor best_cells = x.new_empty({x.size(0), x.size(1)}, at::kInt);
    launch_on_rows("pool_rows", args_of(x, pooled, best_cells, boards), x);
    context->save_for_backward({best_cells, boards.facts, boards.on_board});
    context->saved_data["sizes"] = x.sizes().vec();
    return pooled;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor gradient = gradients[0].contiguous();
    const at::Tensor of_input = new_spatial(context->saved_data["sizes"].toIntVector(), gradient);
    launch_on_rows("spread_pool_gradients",
                   args_of(of_input, gradient, saved[0], {saved[1], saved[2]}), gradient);
    return {of_input, at::Tensor()};
  }

  static step::PoolArgs args_of(const at::Tensor& spatial, const at::Tensor& pooled,
                                const at::Tensor& best_cells, const Boards& boards) {
    return {layout_of(spatial, boards), address(spatial), address<float>(pooled),
            address<int>(best_cells)};
  }
};

OptionalTensor if_defined(const at::Tensor& tensor) {
  return tensor.defined() ? OptionalTensor(tensor) : OptionalTensor();
}

}  // namespace

bool can_fuse(const at::Tensor& x) {
  return x.size(1) % step::kPackChannels == 0 && x.size(1) / step::kPackChannels <= step::kThreads;
}

EndedLayer fused_layer_end(const Convolved& x, const LayerEnd& end, const Boards& boards,
                           double momentum, const at::Tensor& next_weight) {
  EndedLayer ended;
  const variable_list results = FusedLayerEnd::apply(
      packed(x.sums), if_defined(end.norm.gain), end.norm.bias, if_defined(packed(end.board_bias)),
      if_defined(packed(end.skip)), if_defined(next_weight),
      FusedLayerEnd::Constants{x, end, boards, momentum, ended.next});
  // On the emulator, LibTorch's own operations are in fp32.
  const at::ScalarType type = x.sums.scalar_type();
  ended.output = results.front().to(type);
  if (next_weight.defined()) ended.next.sums = results.back().to(type);
  return ended;
}

at::Tensor fused_pool(const at::Tensor& x, const Boards& boards) {
  return FusedPool::apply(packed(x), boards);
}

}  // namespace kiai::train
