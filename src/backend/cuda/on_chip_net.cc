#include "backend/cuda/on_chip_net.h"

#include <algorithm>
#include <optional>

#include "backend/cuda/launch_graph.h"
#include "base/io/bytes.h"
#include "base/numeric.h"
#include "net/graph/buffers.h"

namespace kiai::backend {

std::string_view on_chip_fatbin();

namespace cuda {
namespace {

using on_chip::kDepthStep;
using on_chip::Step;

constexpr std::size_t kBiasBytes = sizeof(float) * on_chip::kMaxSteps * on_chip::kMaxChannels;
constexpr int kMaxSpatialResults = 8;  // The channels that one warp's first fragment holds.

enum SlotKind : std::uint8_t { kSpatial, kVector, kPooled };

// The narrow layout, unless a Conv needs the wide one.
on_chip::Layout layout_for(const net::Graph& graph) {
  const bool is_wide = std::ranges::any_of(graph.ops(), [](const net::Op& op) {
    const auto* conv = std::get_if<net::Conv>(&op);
    return conv != nullptr && std::ssize(conv->bias) > on_chip::kWarpgroupChannels;
  });
  return {is_wide ? on_chip::kMaxChannels : on_chip::kWarpgroupChannels};
}

// Each tensor's offset in a group's memory; empty if too many are alive at once.
std::optional<std::vector<std::uint16_t>> place_tensors(const net::Graph& graph,
                                                        const on_chip::Layout& layout) {
  const auto slot_kind = [&](net::Shape shape) -> int {
    return shape.spatial ? kSpatial : shape.channels <= layout.channels ? kVector : kPooled;
  };
  const std::vector<int> slots = net::assign_buffers(graph, slot_kind, /*in_place=*/true);
  std::vector<std::uint16_t> offsets;
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    const int slot = slots[tensor];
    const int kind = slot_kind(graph.shape(tensor));
    if (kind == kSpatial && slot < on_chip::kSpatialSlots) {
      offsets.push_back(slot * layout.spatial_units + on_chip::kGuardUnits);
    } else if (kind == kVector && slot < on_chip::kVectorSlots) {
      offsets.push_back(layout.vectors_start + slot * layout.vector_units);
    } else if (kind == kPooled && slot == 0) {
      offsets.push_back(layout.pooled_start);
    } else {
      return std::nullopt;
    }
  }
  return offsets;
}

bool is_output(const net::Graph& graph, net::TensorId tensor) {
  return std::ranges::count(graph.outputs(), tensor) > 0;
}

bool is_supported(const net::Graph& graph, net::TensorId result) {
  const net::Op& op = *graph.maker_of(result);
  const net::Shape shape = graph.shape(result);
  if (std::ranges::any_of(net::operands_of(op),
                          [&](net::TensorId read) { return is_output(graph, read); })) {
    return false;
  }
  if (const auto* pool = std::get_if<net::Pool>(&op)) {
    const auto* maker = std::get_if<net::Conv>(graph.maker_of(pool->input));
    return maker != nullptr && maker->activation == net::Activation::kRelu &&
           graph.shape(pool->input).channels % kDepthStep == 0;
  }
  const auto* conv = std::get_if<net::Conv>(&op);
  if (conv == nullptr || conv->kernel > 3 || shape.channels > on_chip::kMaxChannels) return false;
  // Every step computes all channels, and only a Conv's result is defined in all of them.
  for (const net::TensorId added : {conv->skip, conv->board_bias}) {
    if (added != net::kNoTensor && std::get_if<net::Conv>(graph.maker_of(added)) == nullptr)
      return false;
  }
  if (!is_output(graph, result)) return conv->activation <= net::Activation::kRelu;
  return conv->activation == net::Activation::kIdentity && conv->skip == net::kNoTensor &&
         (!shape.spatial || shape.channels <= kMaxSpatialResults);
}

Step make_step(const net::Graph& graph, net::TensorId result,
               const std::vector<std::uint16_t>& offsets) {
  const net::Op& op = *graph.maker_of(result);
  const net::TensorId input = net::operands_of(op).front();
  const auto offset_of = [&](net::TensorId tensor) {
    return tensor == net::kNoTensor ? on_chip::kAbsent : offsets[tensor];
  };
  Step step{};
  const int depth_steps = ceil_div(graph.shape(input).channels, kDepthStep);
  step.depth_steps = on_chip::kTileDepthSteps;
  while (depth_steps % step.depth_steps != 0) --step.depth_steps;
  step.pieces = depth_steps / step.depth_steps;
  step.input = offsets[input];
  step.output = offsets[result];
  if (const auto* conv = std::get_if<net::Conv>(&op)) {
    step.kind = graph.shape(result).spatial ? Step::Kind::kConv : Step::Kind::kDense;
    step.taps = conv->kernel * conv->kernel;
    step.relu = conv->activation == net::Activation::kRelu;
    step.skip = offset_of(conv->skip);
    step.board_bias = offset_of(conv->board_bias);
    step.result_channels = is_output(graph, result) ? conv->bias.size() : 0;
  } else {
    step.kind = std::get<net::Pool>(op).third == net::Pool::Third::kMax
                    ? Step::Kind::kMaxPool
                    : Step::Kind::kQuadraticPool;
  }
  return step;
}

// As [tap][in / 8][output channel][8].
std::vector<Half> pack_tiles(const net::Conv& conv, int in_channels, int channels) {
  const int taps = conv.kernel * conv.kernel;
  const int depth = round_up(in_channels, kDepthStep);
  std::vector<Half> tiles(taps * depth * channels);
  auto weight = conv.weights.begin();
  for (int out = 0; out < std::ssize(conv.bias); ++out) {
    for (int tap = 0; tap < taps; ++tap) {
      for (int in = 0; in < in_channels; ++in) {
        tiles[((tap * depth + in) / 8 * channels + out) * 8 + in % 8] = to_half(*weight++);
      }
    }
  }
  return tiles;
}

// All biases, then all tiles.
std::string pack_weights(const net::Graph& graph, int channels) {
  std::vector<float> biases(kBiasBytes / sizeof(float));
  std::string tiles;
  for (std::size_t i = 0; i < graph.ops().size(); ++i) {
    if (const auto* conv = std::get_if<net::Conv>(&graph.ops()[i])) {
      std::ranges::copy(conv->bias, &biases[i * channels]);
      tiles += bytes_of<Half>(pack_tiles(*conv, graph.shape(conv->input).channels, channels));
    }
  }
  return std::string(bytes_of<float>(biases)) + tiles;
}

}  // namespace

CUmodule load_on_chip_kernels(Device& device) { return device.load_module(on_chip_fatbin()); }

std::unique_ptr<OnChipNet> OnChipNet::compile(Device& device, CUmodule kernels,
                                              const net::Graph& graph) {
  const on_chip::Layout layout = layout_for(graph);
  const auto offsets = place_tensors(graph, layout);
  if (!offsets || std::ssize(graph.ops()) > on_chip::kMaxSteps ||
      graph.io_shape().globals > layout.channels) {
    return nullptr;
  }
  on_chip::Args program{.planes = (*offsets)[net::kPlanesTensor],
                        .globals = (*offsets)[net::kGlobalsTensor]};
  for (; program.step_count < std::ssize(graph.ops()); ++program.step_count) {
    const net::TensorId result = net::Graph::result_of(program.step_count);
    if (!is_supported(graph, result)) return nullptr;
    program.steps[program.step_count] = make_step(graph, result, *offsets);
  }
  return std::unique_ptr<OnChipNet>(new OnChipNet(device, kernels, graph, layout, program));
}

OnChipNet::OnChipNet(Device& device, CUmodule kernels, const net::Graph& graph,
                     const on_chip::Layout& layout, const on_chip::Args& program)
    : layout_(layout),
      multiprocessors_(device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      program_(program),
      weights_(device, pack_weights(graph, layout.channels)) {
  const auto offer = [&](const char* name, int channels, int cells, int shared_bytes) {
    if (channels != layout.channels) return;
    shared_bytes_ = shared_bytes;
    kernels_[cells] = Kernel(kernels, name, shared_bytes).function;
  };
#define KIAI_OFFER(name, channels, cells) \
  offer(#name, channels, cells, sizeof(on_chip::SharedMemory<channels>));
  KIAI_ON_CHIP_KERNELS(KIAI_OFFER)

  program_.biases = weights_.at<float>(0);
  program_.weights = weights_.at<Half>(kBiasBytes);
  Result next{};
  for (const net::TensorId output : graph.outputs()) {
    next.step = output - net::Graph::result_of(0);
    results_.push_back(next);
    const net::Shape shape = graph.shape(output);
    (shape.spatial ? next.spatial_channels_before : next.vector_channels_before) += shape.channels;
  }
}

int OnChipNet::boards_on(int cells, go::BoardSize size) {
  return std::min(cells / ((size.width + 1) * (size.height + 1)), on_chip::kMaxBoards);
}

bool OnChipNet::is_fastest_for(int boards) const {
  constexpr int kLeastWideBatch = 40;
  return is_narrow() || boards >= kLeastWideBatch;
}

void OnChipNet::enqueue(Stream& stream, const BatchIo& io, int concurrency) const {
  const go::BoardSize size{io.width, io.height};
  // Long strips give more throughput. While some multiprocessors would be idle, short ones spread
  // the batch further and finish sooner.
  const bool is_short =
      io.boards * concurrency <= multiprocessors_ * boards_on(on_chip::kShortStripCells, size);
  const int cells = is_short ? on_chip::kShortStripCells : on_chip::kStripCells;
  on_chip::Args args = program_;
  args.io = io;
  args.boards_per_group = boards_on(cells, size);
  const int groups = ceil_div(io.boards, args.boards_per_group);
  args.groups_per_block =
      std::min(ceil_div(groups * concurrency, multiprocessors_), layout_.groups);
  for (const Result& result : results_) {
    args.steps[result.step].result_offset =
        result.spatial_channels_before * size.area() + result.vector_channels_before;
  }
  stream.launch(kernels_.at(cells),
                {.blocks_x = ceil_div(groups, args.groups_per_block),
                 .threads = layout_.threads,
                 .shared_bytes = shared_bytes_},
                args);
}

}  // namespace cuda
}  // namespace kiai::backend
