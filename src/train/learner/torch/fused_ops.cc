#include "train/learner/torch/fused_ops.h"

#include <torch/csrc/autograd/custom_function.h>

#include "train/learner/cuda/step_kernels.h"
#include "train/learner/parameters.h"
#include "train/learner/torch/gpu_stream.h"

namespace kiai::train {
namespace {

using step::Kernel;
using step::Pack;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using OptionalTensor = c10::optional<at::Tensor>;

template <class T>
T* address(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
}

// As the kernels read it. On a GPU it already is.
at::Tensor packed(const at::Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  return tensor.to(at::kBFloat16)
      .contiguous(tensor.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                    : at::MemoryFormat::Contiguous);
}

at::Tensor new_spatial(at::IntArrayRef sizes, const at::Tensor& neighbour) {
  return at::empty(sizes, neighbour.options().dtype(at::kBFloat16), at::MemoryFormat::ChannelsLast);
}

at::Tensor new_floats(at::IntArrayRef sizes, const at::Tensor& neighbour) {
  return at::empty(sizes, neighbour.options().dtype(at::kFloat));
}

step::Layout layout_of(const at::Tensor& spatial, const Boards& boards) {
  return {.rows = static_cast<int>(spatial.size(0)),
          .cells = static_cast<int>(spatial.size(2) * spatial.size(3)),
          .packs = static_cast<int>(spatial.size(1) / step::kPackChannels),
          .boards = address<float>(boards.facts),
          .on_board = address<bool>(boards.on_board)};
}

// The emulator's first card takes the CPU's tensors.
void launch(Kernel kernel, int blocks, void* args, at::Device device) {
  const int card = device.is_cuda() ? device.index() : 0;
  step::launch(kernel, blocks, args, card, device.is_cuda() ? current_stream(card) : nullptr);
}

template <class Args>
void launch_on_rows(Kernel kernel, Args args, at::Device device) {
  launch(kernel, args.layout.rows, &args, device);
}

template <class Args>
void launch_on_packs(Kernel kernel, Args args, at::Device device) {
  launch(kernel, args.layout.packs, &args, device);
}

struct FusedLayerEnd : torch::autograd::Function<FusedLayerEnd> {
  struct Constants {
    const LayerEnd& end;
    const Boards& boards;
    double momentum;
  };

  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const OptionalTensor& gain, const at::Tensor& bias,
                            const OptionalTensor& board_bias, const OptionalTensor& skip,
                            const Constants& constants) {
    const auto& [end, boards, momentum] = constants;
    const at::Tensor output = new_spatial(x.sizes(), x);
    const at::Tensor passes = x.new_empty({x.numel() / step::kPackChannels}, at::kByte);
    const at::Tensor row_sums = new_floats({x.size(0), 2, x.size(1)}, x);
    const at::Tensor terms = new_floats({step::kTerms, x.size(1)}, x);
    const step::LayerArgs args{.layout = layout_of(x, boards),
                               .input = address<Pack>(x),
                               .board_bias = address<Pack>(board_bias.value_or(at::Tensor())),
                               .skip = address<Pack>(skip.value_or(at::Tensor())),
                               .output = address<Pack>(output),
                               .passes = address<std::uint8_t>(passes),
                               .has_relu = end.has_relu,
                               .gain = address<float>(gain.value_or(at::Tensor())),
                               .bias = address<float>(bias),
                               .running_mean = address<float>(end.norm.mean),
                               .running_variance = address<float>(end.norm.variance),
                               .momentum = static_cast<float>(momentum),
                               .epsilon = static_cast<float>(kNormEpsilon),
                               .row_sums = address<float>(row_sums),
                               .terms = address<float>(terms)};
    if (gain) {
      launch_on_rows(Kernel::sum_inputs, args, x.device());
      launch_on_packs(Kernel::finish_statistics, args, x.device());
    }
    launch_on_rows(Kernel::finish_layer, args, x.device());
    context->save_for_backward(
        {gain ? x : at::Tensor(), passes, terms, boards.facts, boards.on_board});
    context->saved_data["has_board_bias"] = board_bias.has_value();
    context->saved_data["has_skip"] = skip.has_value();
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const bool has_norm = x.defined();
    const bool has_skip = context->saved_data["has_skip"].toBool();
    const at::Tensor gradient = packed(gradients[0]);
    const std::int64_t channels = gradient.size(1);

    const at::Tensor none;
    const at::Tensor of_input = has_norm ? new_spatial(x.sizes(), x) : none;
    const at::Tensor passed =
        has_skip || !has_norm ? new_spatial(gradient.sizes(), gradient) : none;
    const at::Tensor of_gain = has_norm ? new_floats({channels}, x) : none;
    const at::Tensor of_bias = new_floats({channels}, gradient);
    const at::Tensor row_sums = new_floats({gradient.size(0), 2, channels}, gradient);
    const step::LayerGradientArgs args{.layout = layout_of(gradient, {saved[3], saved[4]}),
                                       .input = address<Pack>(x),
                                       .passes = address<std::uint8_t>(saved[1]),
                                       .output_gradient = address<Pack>(gradient),
                                       .input_gradient = address<Pack>(of_input),
                                       .passed_gradient = address<Pack>(passed),
                                       .gain_gradient = address<float>(of_gain),
                                       .bias_gradient = address<float>(of_bias),
                                       .row_sums = address<float>(row_sums),
                                       .terms = address<float>(saved[2])};
    launch_on_rows(Kernel::sum_gradients, args, gradient.device());
    launch_on_packs(Kernel::finish_norm_gradients, args, gradient.device());
    launch_on_rows(Kernel::pass_gradients, args, gradient.device());
    return {has_norm ? of_input : passed,
            of_gain,
            of_bias,
            context->saved_data["has_board_bias"].toBool() ? row_sums.select(1, 0) : none,
            has_skip ? passed : none,
            none};
  }
};

struct FusedPool : torch::autograd::Function<FusedPool> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Boards& boards) {
    const at::Tensor pooled = new_floats({x.size(0), 3 * x.size(1)}, x);
    const at::Tensor best_cells = x.new_empty({x.size(0), x.size(1)}, at::kInt);
    launch_on_rows(Kernel::pool_rows, args_of(x, pooled, best_cells, boards), x.device());
    context->save_for_backward({best_cells, boards.facts, boards.on_board});
    context->saved_data["sizes"] = x.sizes().vec();
    return pooled;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor gradient = gradients[0].contiguous();
    const at::Tensor of_input = new_spatial(context->saved_data["sizes"].toIntVector(), gradient);
    launch_on_rows(Kernel::spread_pool_gradients,
                   args_of(of_input, gradient, saved[0], {saved[1], saved[2]}), gradient.device());
    return {of_input, at::Tensor()};
  }

  static step::PoolArgs args_of(const at::Tensor& spatial, const at::Tensor& pooled,
                                const at::Tensor& best_cells, const Boards& boards) {
    return {layout_of(spatial, boards), address<Pack>(spatial), address<float>(pooled),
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

at::Tensor fused_layer_end(const at::Tensor& x, const LayerEnd& end, const Boards& boards,
                           double momentum) {
  return FusedLayerEnd::apply(packed(x), if_defined(end.norm.gain), end.norm.bias,
                              if_defined(packed(end.board_bias)), if_defined(packed(end.skip)),
                              FusedLayerEnd::Constants{end, boards, momentum})
      .to(x.scalar_type());
}

at::Tensor fused_pool(const at::Tensor& x, const Boards& boards) {
  return FusedPool::apply(packed(x), boards);
}

}  // namespace kiai::train
