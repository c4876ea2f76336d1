#include "backend/cuda/fused/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/cuda/fused/chain_plan.h"
#include "backend/cuda/fused/matmul_plan.h"
#include "backend/cuda/kernels/board_args.h"
#include "backend/cuda/kernels/pointwise_args.h"
#include "backend/cuda/kernels/transformer/attention_args.h"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

// Zeros before each plane, for the taps above the first board.
constexpr int kGuardCells = 48;
static_assert(kLargestPitch == go::kMaxSide + 2);
static_assert(kGuardCells >= StageShape{.kernel = 5, .pitch = kLargestPitch}.halo());

DeviceActivation on_device(net::Activation activation) {
  return static_cast<DeviceActivation>(activation);
}

}  // namespace

Program::Program(Device& device, const Kernels& kernels, const net::Graph& graph,
                 const Int8Fit& fit)
    : kernels_(kernels),
      graph_(graph),
      schedule_(graph, fit.ranges),
      constants_(device, graph, schedule_, fit.ranges,
                 kernels.limits().family == Family::kWgmma ? fit.means : Int8Means()),
      description_(kernels.description()) {
  if (std::ranges::max(schedule_.first_int8_plane) >= 0 || constants_.has_int8_chains()) {
    description_ += " int8";
  }
}

Layout Program::lay_out(go::BoardSize size, int boards) const {
  Layout layout{Strip::of(size.width, size.height, schedule_.gap, boards, kGuardCells),
                Strip::of(size.width, size.height, schedule_.input_gap, boards, kGuardCells)};
  layout.first_vector = padded_channels(graph_.io_shape().output_floats(size));
  layout.row_floats = layout.first_vector + schedule_.floats;
  layout.first_input_plane =
      sizeof(float) * layout.row_floats * boards + sizeof(Unit) * kGuardCells;
  layout.first_plane = layout.first_input_plane +
                       sizeof(Unit) * kChannelGroup / kUnitChannels * layout.input_strip.plane;
  // A last tile reads on past its plane, for cells whose results it drops.
  const int overrun = std::ranges::max(all_tiles(), {}, &Tile::cells).cells();
  layout.bytes =
      layout.first_plane + sizeof(Unit) * (schedule_.planes * layout.strip.plane + overrun);
  return layout;
}

// Gives each stage its addresses, for one batch.
class Program::Binder {
 public:
  Binder(const Program& program, const BatchIo& io, const Layout& layout,
         const DeviceMemory& scratch, int concurrency)
      : graph_(program.graph_),
        kernels_(program.kernels_),
        schedule_(program.schedule_),
        constants_(program.constants_),
        io_(io),
        layout_(layout),
        scratch_(scratch),
        concurrency_(concurrency),
        strip_(layout.strip),
        input_strip_(layout.input_strip) {
    strip_.boards = input_strip_.boards = io.boards;
  }

  void append(const BoardStage& stage, std::vector<Launch>& launches) const {
    // One block reads this much in the time of another launch.
    constexpr int kBytesWorthALaunch = 100'000;
    const int spare = kernels_.limits().multiprocessors / (io_.boards * concurrency_);
    BoardArgs args{.io = io_,
                   .strip = strip_,
                   .input_strip = input_strip_,
                   .rows = vector_at(0),
                   .scale = schedule_.scale};
    const auto flush = [&](int blocks, int threads) {
      if (args.step_count == 0) return;
      launches.emplace_back(kernels_.named("board_steps"),
                            LaunchShape{io_.boards, blocks, threads, kBoardSharedBytes}, args);
      args.step_count = 0;
    };
    // With few boards only more threads shorten the wait; with many, smaller blocks pack better.
    const int threads = spare > 0 ? kMaxBoardThreads : kMaxBoardThreads / 4;
    for (const net::TensorId op : stage.steps) {
      const BoardStep step = board_step(op);
      const bool is_dense = step.kind == BoardStep::Kind::kDense;
      const bool is_pool =
          step.kind == BoardStep::Kind::kMaxPool || step.kind == BoardStep::Kind::kQuadraticPool;
      const int bytes = 2 * step.channels * (is_dense ? step.outputs : strip_.area());
      const bool spreads = (is_dense || is_pool) && spare >= 4 && bytes > kBytesWorthALaunch;
      if (spreads) flush(1, threads);
      args.steps[args.step_count++] = step;
      // A pool has a warp for eight channels, and a dense layer for four outputs.
      const int warps = is_dense ? ceil_div(step.outputs, 4) : ceil_div(step.channels, 8);
      if (spreads) {
        flush(std::min(spare, ceil_div(warps, 4)), 32 * std::clamp(ceil_div(warps, spare), 4, 32));
      }
    }
    flush(1, threads);
  }

  void append(const ConvStage& stage, std::vector<Launch>& launches) {
    launches.push_back(launch_of(stage, convolutions_++ % 2 == 1));
  }

  void append(const ChainStage& stage, std::vector<Launch>& launches) const {
    if (!suits_chain_kernel(stage.width)) return append_matmuls(stage, launches);
    const TileLimits& limits = kernels_.limits();
    const ChainLaunch plan = plan_chain(args_of(stage), stage.width, concurrency_, limits);
    const LaunchShape shape{plan.blocks, 1, plan.threads, plan.shared_bytes};
    if (constants_.is_int8(stage)) {
      launches.emplace_back(kernels_.named(fmt::format("wgmma_int8_chain_{}", stage.width)), shape,
                            constants_.int8_args(stage, plan.args));
    } else {
      launches.emplace_back(
          kernels_.summing(fmt::format("{}_chain_{}", name_of(limits.family), stage.width)), shape,
          plan.args);
    }
  }

  void append(const ChainAttentionStage& stage, std::vector<Launch>& launches) const {
    const auto& attention = op<net::Attention>(stage.op);
    const ChainAttentionLaunch plan =
        plan_chain_attention(strip_, attention.heads, concurrency_, kernels_.limits());
    launches.emplace_back(
        kernels_.named(plan.kernel),
        LaunchShape{io_.boards * attention.heads, plan.rows, plan.threads,
                    kChainAttentionSharedBytes},
        ChainAttentionArgs{strip_, spatial(attention.input), spatial(stage.op), attention.heads,
                           !suits_chain_kernel(channels(stage.op))});
  }

  void append(const LoneStage& stage, std::vector<Launch>& launches) const {
    launches.push_back(launch_of(stage));
  }

 private:
  bool suits_chain_kernel(int width) const {
    return fused::suits_chain_kernel(width, strip_.cells(), concurrency_, kernels_.limits());
  }

  void append_matmuls(const ChainStage& stage, std::vector<Launch>& launches) const {
    ChainScratch scratch;
    if (stage.feed_forward) scratch.hidden = spatial(stage.feed_forward->hidden);
    if (stage.bottleneck) scratch.outer_normed = spatial(stage.bottleneck->outer_norm);
    for (const MatmulLaunch& launch :
         plan_matmuls(args_of(stage), stage.width, scratch, concurrency_, kernels_.limits())) {
      launches.emplace_back(kernels_.summing(launch.tile->name),
                            LaunchShape{launch.blocks_across, launch.blocks_along, launch.threads,
                                        launch.shared_bytes},
                            launch.args);
    }
  }

  Launch launch_of(const ConvStage& stage, bool is_reversed) const {
    const auto& conv = op<net::Conv>(stage.conv);
    const int outputs = channels(stage.conv);
    const Strip& input_strip = conv.input == net::kPlanesTensor ? input_strip_ : strip_;
    const bool has_sigmoid = conv.activation == net::Activation::kSigmoid ||
                             (stage.norm != net::kNoTensor &&
                              op<net::Affine>(stage.norm).activation == net::Activation::kSigmoid);
    const ConvPlan plan =
        plan_conv({.kernel = conv.kernel,
                   .inputs = padded_channels(channels(conv.input)),
                   .outputs = padded_channels(outputs),
                   .strip = input_strip,
                   .needs_narrow_tile = has_sigmoid || result_offset(stage.conv) != kNoVector,
                   .is_int8 = stage.reads_int8,
                   .concurrency = concurrency_},
                  kernels_.limits());
    ConvArgs args{.strip = strip_,
                  .input_strip = input_strip,
                  .tiling = plan.tiling,
                  .input = stage.reads_int8 ? int8(conv.input) : spatial(conv.input),
                  .weights = constants_.weights(stage.conv),
                  .kernel = conv.kernel,
                  .steps = plan.steps,
                  .stages = plan.stages,
                  .channels = padded_channels(outputs),
                  .lead = plan.lead,
                  .leaves_room = plan.leaves_room,
                  .sum_steps = constants_.sum_steps(stage.conv),
                  .bias = constants_.bias(stage.conv),
                  .board_bias = vector_at(offset(conv.board_bias)),
                  .skip = spatial(conv.skip),
                  .gate = spatial(stage.gate),
                  .output = spatial(stage.output),
                  .normed = spatial(stage.normed),
                  .int8 = int8(stage.int8),
                  .results = vector_at(result_offset(stage.conv)),
                  .result_channels = outputs,
                  .activation = on_device(conv.activation),
                  .exponent_factor = exponent_factor(schedule_.scale)};
    args.tiling.is_reversed = is_reversed;
    if (stage.norm != net::kNoTensor) {
      args.norm_scale = constants_.factors(stage.norm);
      args.norm_bias = constants_.bias(stage.norm);
      args.norm_activation = on_device(op<net::Affine>(stage.norm).activation);
    }
    if (stage.int8 != net::kNoTensor) args.int8_factors = constants_.int8_factors(stage.int8);
    return {stage.reads_int8 ? kernels_.named(plan.tile->name) : kernels_.summing(plan.tile->name),
            {.blocks_x = plan.blocks,
             .threads = plan.tile->threads(),
             .shared_bytes = plan.shared_bytes},
            args};
  }

  ChainArgs args_of(const ChainStage& stage) const {
    const ChainShape shape{stage.width};
    ChainArgs args{.strip = strip_,
                   .weights = constants_.weights(stage),
                   .input = spatial(stage.input),
                   .output = spatial(stage.output)};
    if (const auto& link = stage.feed_forward) {
      args.attended = spatial(op<net::Conv>(link->projection).input);
      args.feed_forward_chunks = 2 * channels(link->up) / shape.chunk_columns();
      args.feed_forward_epsilon = op<net::RmsNorm>(link->norm).epsilon;
    }
    if (const auto& link = stage.bottleneck) {
      const auto norm = [&](net::TensorId affine) {
        return ChainNorm{constants_.factors(affine), constants_.bias(affine),
                         on_device(op<net::Affine>(affine).activation)};
      };
      args.bottleneck_chunks = channels(link->up) / shape.chunk_columns();
      args.inner_norm = norm(link->inner_norm);
      args.outer_norm = norm(link->outer_norm);
      args.outer_input = spatial(op<net::Conv>(link->up).skip);
      args.outer_output = spatial(link->up);
    }
    if (const auto& link = stage.qkv) {
      args.qkv_chunks = channels(link->conv) / shape.qkv_columns();
      args.qkv_epsilon = op<net::RmsNorm>(link->norm).epsilon;
      args.frequencies = frequencies(link->attention);
      args.qkv = spatial(link->conv);
    }
    return args;
  }

  Launch launch_of(const LoneStage& stage) const {
    const net::Op* op = graph_.maker_of(stage.op);
    if (const auto* attention = std::get_if<net::Attention>(op))
      return attend(*attention, stage.op);

    PointwiseArgs args{.strip = strip_,
                       .input = spatial(net::operands_of(*op).front()),
                       .output = spatial(stage.op),
                       .scale = constants_.factors(stage.op),
                       .bias = constants_.bias(stage.op),
                       .channels = channels(stage.op),
                       .exponent_factor = exponent_factor(schedule_.scale)};
    if (const auto* affine = std::get_if<net::Affine>(op)) {
      args.activation = on_device(affine->activation);
    } else if (const auto* norm = std::get_if<net::RmsNorm>(op)) {
      args.activation = on_device(norm->activation);
      args.divides_by_rms = !norm->whole_board;
      args.epsilon = norm->epsilon;
      args.board_factor = vector_at(offset(stage.op));
    } else {
      args.gate = spatial(std::get<net::Multiply>(*op).other);
    }
    return {kernels_.named("pointwise"),
            {.blocks_x = ceil_div(strip_.cells(), kPointwiseCells),
             .threads = kPointwiseThreads,
             .shared_bytes = kPointwiseSharedBytes},
            args};
  }

  Launch attend(const net::Attention& attention, net::TensorId result) const {
#define KIAI_WIDTH_AND_NAME(name, width) {width, #name},
    static const std::map<int, const char*> by_width{KIAI_ATTENTION_KERNELS(KIAI_WIDTH_AND_NAME)};
    const auto [width, name] =
        *by_width.lower_bound(std::max(attention.key_width, attention.value_width));
    return {kernels_.named(name),
            {.blocks_x = io_.boards * attention.heads,
             .blocks_y = ceil_div(strip_.area(), kAttentionQueries),
             .threads = kAttentionThreads,
             .shared_bytes = attention_shared_bytes(width)},
            AttentionArgs{.strip = strip_,
                          .input = spatial(attention.input),
                          .output = spatial(result),
                          .frequencies = frequencies(result),
                          .heads = attention.heads,
                          .key_heads = attention.key_heads,
                          .key_width = attention.key_width,
                          .value_width = attention.value_width}};
  }

  BoardStep board_step(net::TensorId result) const {
    using Kind = BoardStep::Kind;
    if (result == BoardStage::kSend) return {.kind = Kind::kSend};
    if (result == BoardStage::kReceive) {
      return {.kind = Kind::kReceive,
              .output = offset(net::kGlobalsTensor),
              .spatial = spatial(net::kPlanesTensor)};
    }
    const net::Op* op = graph_.maker_of(result);
    const net::TensorId input = net::operands_of(*op).front();
    BoardStep step{.kind = Kind::kFlatten,
                   .channels = channels(input),
                   .outputs = channels(result),
                   .input = offset(input),
                   .output = offset(result),
                   .result = result_offset(result),
                   .spatial = spatial(input),
                   .weights = constants_.weights(result),
                   .scale = constants_.factors(result),
                   .bias = constants_.bias(result)};
    if (const auto* conv = std::get_if<net::Conv>(op)) {
      step.kind = Kind::kDense;
      step.activation = on_device(conv->activation);
      step.skip = offset(conv->skip);
      step.board_bias = offset(conv->board_bias);
    } else if (const auto* pool = std::get_if<net::Pool>(op)) {
      step.kind = pool->third == net::Pool::Third::kMax ? Kind::kMaxPool : Kind::kQuadraticPool;
    } else if (const auto* affine = std::get_if<net::Affine>(op)) {
      step.kind = Kind::kAffine;
      step.activation = on_device(affine->activation);
    } else if (const auto* product = std::get_if<net::Multiply>(op)) {
      step.kind = Kind::kMultiply;
      step.skip = offset(product->other);
    } else if (const auto* norm = std::get_if<net::RmsNorm>(op)) {
      step.kind = Kind::kInverseRms;
      step.epsilon = norm->epsilon;
    }
    return step;
  }

  template <class Kind>
  const Kind& op(net::TensorId result) const {
    return std::get<Kind>(*graph_.maker_of(result));
  }
  const float* frequencies(net::TensorId attention) const {
    return op<net::Attention>(attention).frequencies.empty() ? nullptr
                                                             : constants_.factors(attention);
  }
  int channels(net::TensorId tensor) const { return graph_.shape(tensor).channels; }

  Unit* stored(net::TensorId tensor, const std::vector<int>& first_plane) const {
    if (tensor == net::kNoTensor || first_plane[tensor] < 0) return nullptr;
    return scratch_.at<Unit>(layout_.first_plane +
                             sizeof(Unit) * first_plane[tensor] * strip_.plane);
  }
  Unit* spatial(net::TensorId tensor) const {
    if (tensor == net::kPlanesTensor) return scratch_.at<Unit>(layout_.first_input_plane);
    return stored(tensor, schedule_.first_plane);
  }
  Unit* int8(net::TensorId tensor) const { return stored(tensor, schedule_.first_int8_plane); }
  int offset(net::TensorId tensor) const {
    if (tensor == net::kNoTensor || schedule_.first_float[tensor] < 0) return kNoVector;
    return layout_.first_vector + schedule_.first_float[tensor];
  }
  int result_offset(net::TensorId tensor) const {
    return graph_.output_offset(tensor, {io_.width, io_.height});
  }
  Vector vector_at(int offset) const {
    if (offset == kNoVector) return {};
    return {scratch_.at<float>(sizeof(float) * offset), layout_.row_floats};
  }

  const net::Graph& graph_;
  const Kernels& kernels_;
  const Schedule& schedule_;
  const Constants& constants_;
  const BatchIo& io_;
  const Layout& layout_;
  const DeviceMemory& scratch_;
  int concurrency_;
  Strip strip_;
  Strip input_strip_;
  int convolutions_ = 0;
};

void Program::append_launches(std::vector<Launch>& launches, const BatchIo& io,
                              const Layout& layout, const DeviceMemory& scratch,
                              int concurrency) const {
  Binder binder(*this, io, layout, scratch, concurrency);
  for (const Stage& stage : schedule_.stages) {
    std::visit([&](const auto& one) { binder.append(one, launches); }, stage);
  }
}

}  // namespace kiai::backend::cuda::fused
