#include "backend/cuda/tower/plan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/numeric.h"
#include "net/graph/buffers.h"

namespace kiai::backend::cuda::tower {
namespace {

// Follows which tensor each part of shared memory holds. An op fits if its operands are still
// there.
class Planner {
 public:
  Planner(const net::Graph& graph, const Int8Ranges& ranges, Plan empty)
      : graph_(graph),
        ranges_(ranges),
        readers_(net::readers_of_tensors(graph)),
        plan_(std::move(empty)) {}

  std::optional<Plan> plan() && {
    // The kernel ends with the spatial output, wherever a module's heads have put it.
    const net::TensorId last = graph_.outputs().front();
    for (net::TensorId op = net::Graph::result_of(0); op < graph_.tensor_count(); ++op) {
      if (op != last && !add(op)) return std::nullopt;
    }
    if (last < net::Graph::result_of(0) || !add(last) || plan_.convs.size() > kMaxConvs ||
        plan_.vector_steps.size() > kMaxVectorSteps) {
      return std::nullopt;
    }
    return std::move(plan_);
  }

 private:
  bool add(net::TensorId result) {
    const net::Op* op = graph_.maker_of(result);
    if (const auto* pool = std::get_if<net::Pool>(op)) return add_pool(*pool, result);
    const auto* conv = std::get_if<net::Conv>(op);
    if (conv == nullptr) return false;
    return graph_.shape(result).spatial ? add_conv(*conv, result) : add_dense(*conv, result);
  }

  // Only then do the vector warps know where the groups are.
  bool groups_can_await_vectors() const {
    return plan_.convs.empty() || plan_.convs.back().step.is_pooled;
  }

  bool add_pool(const net::Pool& pool, net::TensorId result) {
    if (pool.third != net::Pool::Third::kMax || groups_can_await_vectors() ||
        plan_.convs.back().result != pool.input || inner_ != pool.input) {
      return false;
    }
    plan_.convs.back().step.is_pooled = true;
    plan_.vector_steps.push_back({result, {.kind = VectorStep::Kind::kPool}});
    pooled_ = result;
    return true;
  }

  bool add_dense(const net::Conv& conv, net::TensorId result) {
    if (conv.skip != net::kNoTensor || conv.board_bias != net::kNoTensor ||
        conv.activation > net::Activation::kRelu) {
      return false;
    }
    const Layout& layout = plan_.layout;
    VectorStep step{.relu = conv.activation == net::Activation::kRelu};
    step.outputs = conv.bias.size();
    const int slot = conv.input == hidden_[0] ? 0 : 1;
    if (conv.input == pooled_) {
      step.depth_steps = 3 * layout.channels / 16;
    } else if (conv.input == hidden_[slot]) {
      step.input = layout.hidden_start + slot * layout.channels;
      step.depth_steps = ceil_div(graph_.shape(conv.input).channels, 16);
    } else {
      return false;
    }

    if (result == graph_.outputs().back()) {
      step.kind = VectorStep::Kind::kResult;
    } else if (readers_[result].size() == 1 && graph_.shape(readers_[result][0]).spatial) {
      if (step.relu || !groups_can_await_vectors()) return false;
      step.kind = VectorStep::Kind::kBoardBias;
      step.outputs = layout.channels;
      board_bias_ = result;
    } else {
      step.kind = VectorStep::Kind::kHidden;
      step.output = layout.hidden_start + (1 - slot) * layout.channels;
      hidden_[1 - slot] = result;
    }
    plan_.vector_steps.push_back({result, step});
    return step.depth_steps > 0;
  }

  bool add_conv(const net::Conv& conv, net::TensorId result) {
    const std::optional<ConvStep::Input> input = input_of(conv);
    ConvStep step{.adds_skip = conv.skip != net::kNoTensor,
                  .has_board_bias = conv.board_bias != net::kNoTensor};
    if (!input || conv.kernel > 3 || (step.adds_skip && conv.skip != trunk_) ||
        (step.has_board_bias && conv.board_bias != board_bias_)) {
      return false;
    }
    board_bias_ = net::kNoTensor;
    step.input = *input;
    step.taps = conv.kernel * conv.kernel;
    step.awaits_vectors = groups_can_await_vectors() && !plan_.vector_steps.empty();
    if (step.awaits_vectors) plan_.vector_steps.back().step.is_awaited = true;

    const Layout& layout = plan_.layout;
    const bool is_output = result == graph_.outputs().front();
    const int steps = input == ConvStep::Input::kPlanes ? 1 : layout.tile_steps;
    const bool reads_int8 = layout.is_int8 && input == ConvStep::Input::kInner;
    step.pieces = reads_int8 ? 1 : ceil_div(graph_.shape(conv.input).channels, 16 * steps);
    step.tile_units = 2 * steps * (is_output ? kOutputColumns : layout.channels);
    const bool fits = is_output ? is_plain_output(conv, step)
                                : conv.activation == net::Activation::kRelu && place(result, step);
    plan_.convs.push_back({result, step});
    return fits;
  }

  std::optional<ConvStep::Input> input_of(const net::Conv& conv) const {
    if (conv.input == inner_ && inner_ == net::kPlanesTensor) return ConvStep::Input::kPlanes;
    if (conv.input == inner_ && conv.kernel == 3) return ConvStep::Input::kInner;
    // In INT8 the trunk has no zeros around the board.
    if (conv.input == trunk_ && (conv.kernel == 1 || !plan_.layout.is_int8)) {
      return ConvStep::Input::kTrunk;
    }
    return std::nullopt;
  }

  static bool is_plain_output(const net::Conv& conv, const ConvStep& step) {
    return step.input == ConvStep::Input::kTrunk && !step.adds_skip && !step.has_board_bias &&
           conv.activation == net::Activation::kIdentity && conv.bias.size() <= kMaxSpatialOutputs;
  }

  bool place(net::TensorId result, ConvStep& step) {
    for (const net::TensorId reader : readers_[result]) {
      const auto* conv = std::get_if<net::Conv>(graph_.maker_of(reader));
      const bool needs_trunk = conv != nullptr && (conv->skip == result || conv->kernel == 1);
      (needs_trunk ? step.stores_trunk : step.stores_inner) = true;
    }
    if (!plan_.layout.is_int8) step.stores_inner = !step.stores_trunk;
    if (step.stores_trunk) trunk_ = result;
    if (step.stores_inner) inner_ = result;
    return !plan_.layout.is_int8 || !step.stores_inner || ranges_.contains(result);
  }

  const net::Graph& graph_;
  const Int8Ranges& ranges_;
  std::vector<std::vector<net::TensorId>> readers_;
  Plan plan_;
  net::TensorId inner_ = net::kPlanesTensor;
  net::TensorId trunk_ = net::kNoTensor;
  net::TensorId pooled_ = net::kNoTensor;
  net::TensorId board_bias_ = net::kNoTensor;
  std::array<net::TensorId, 2> hidden_{net::kGlobalsTensor, net::kNoTensor};
};

}  // namespace

std::optional<Plan> plan_tower(const net::Graph& graph, const Int8Ranges& ranges) {
  const std::vector<net::TensorId>& outputs = graph.outputs();
  if (outputs.size() != 2 || !graph.shape(outputs[0]).spatial || graph.shape(outputs[1]).spatial) {
    return std::nullopt;
  }
  int widest = graph.io_shape().globals;
  for (const net::Op& op : graph.ops()) {
    const auto* conv = std::get_if<net::Conv>(&op);
    if (conv != nullptr) widest = std::max(widest, static_cast<int>(conv->bias.size()));
  }
#define KIAI_TOWER_LAYOUT(name, channels, is_int8) Layout{channels, is_int8},
  for (const Layout& layout : {KIAI_TOWER_KERNELS(KIAI_TOWER_LAYOUT)}) {
    if (layout.channels >= widest && layout.is_int8 == !ranges.empty()) {
      return Planner(graph, ranges, {layout, widest}).plan();
    }
  }
  return std::nullopt;
}

}  // namespace kiai::backend::cuda::tower
