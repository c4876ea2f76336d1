#include "backend/cuda/on_chip_net.h"

#include <algorithm>
#include <optional>

#include "base/bytes.h"
#include "base/numeric.h"
#include "net/buffers.h"

namespace kiai {

std::string_view on_chip_fatbin();

namespace cuda {
namespace {

using on_chip::kChannels;
using on_chip::kDepthStep;
using on_chip::Step;

constexpr std::size_t kBiasBytes = sizeof(float) * on_chip::kMaxSteps * kChannels;
constexpr int kMaxSpatialResults = 8;  // The channels that one warp's first fragment holds.

enum SlotKind : std::uint8_t { kSpatial, kVector, kPooled };

int slot_kind(Shape shape) {
  return shape.spatial ? kSpatial : shape.channels <= kChannels ? kVector : kPooled;
}

// Each tensor's offset in a group's memory; empty if too many are alive at once.
std::optional<std::vector<std::uint16_t>> place_tensors(const Graph& graph) {
  const std::vector<int> slots = assign_buffers(graph, slot_kind, /*in_place=*/true);
  std::vector<std::uint16_t> offsets;
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    const int slot = slots[tensor];
    const int kind = slot_kind(graph.shape(tensor));
    if (kind == kSpatial && slot < on_chip::kSpatialSlots) {
      offsets.push_back(slot * on_chip::kSpatialUnits + on_chip::kGuardUnits);
    } else if (kind == kVector && slot < on_chip::kVectorSlots) {
      offsets.push_back(on_chip::kVectorsStart + slot * on_chip::kVectorUnits);
    } else if (kind == kPooled && slot == 0) {
      offsets.push_back(on_chip::kPooledStart);
    } else {
      return std::nullopt;
    }
  }
  return offsets;
}

bool is_output(const Graph& graph, TensorId tensor) {
  return std::ranges::count(graph.outputs(), tensor) > 0;
}

bool is_supported(const Graph& graph, TensorId result) {
  const Op& op = *graph.maker_of(result);
  const Shape shape = graph.shape(result);
  if (std::ranges::any_of(operands_of(op), [&](TensorId read) { return is_output(graph, read); })) {
    return false;
  }
  if (const auto* pool = std::get_if<Pool>(&op)) {
    const auto* maker = std::get_if<Conv>(graph.maker_of(pool->input));
    return maker != nullptr && maker->activation == Activation::kRelu &&
           graph.shape(pool->input).channels % kDepthStep == 0;
  }
  const auto* conv = std::get_if<Conv>(&op);
  if (conv == nullptr || conv->kernel > 3 || shape.channels > kChannels) return false;
  // Every step computes all 64 channels, and only a Conv's result is defined in all of them.
  for (const TensorId added : {conv->skip, conv->board_bias}) {
    if (added != kNoTensor && std::get_if<Conv>(graph.maker_of(added)) == nullptr) return false;
  }
  if (!is_output(graph, result)) return conv->activation <= Activation::kRelu;
  return conv->activation == Activation::kIdentity && conv->skip == kNoTensor &&
         (!shape.spatial || shape.channels <= kMaxSpatialResults);
}

Step make_step(const Graph& graph, TensorId result, const std::vector<std::uint16_t>& offsets) {
  const Op& op = *graph.maker_of(result);
  const TensorId input = operands_of(op).front();
  const auto offset_of = [&](TensorId tensor) {
    return tensor == kNoTensor ? on_chip::kAbsent : offsets[tensor];
  };
  Step step{};
  const int runs = slot_kind(graph.shape(input)) == kPooled ? 3 : 1;
  step.depth_steps = ceil_div(graph.shape(input).channels, runs * kDepthStep);
  step.input = offsets[input];
  step.output = offsets[result];
  if (const auto* conv = std::get_if<Conv>(&op)) {
    step.kind = graph.shape(result).spatial ? Step::Kind::kConv : Step::Kind::kDense;
    step.tiles = runs * conv->kernel * conv->kernel;
    step.relu = conv->activation == Activation::kRelu;
    step.skip = offset_of(conv->skip);
    step.board_bias = offset_of(conv->board_bias);
    step.result_channels = is_output(graph, result) ? conv->bias.size() : 0;
  } else {
    step.kind = std::get<Pool>(op).third == Pool::Third::kMax ? Step::Kind::kMaxPool
                                                              : Step::Kind::kQuadraticPool;
  }
  return step;
}

// As [tap][in / 8][64 output channels][8].
std::vector<Half> pack_tiles(const Conv& conv, int in_channels) {
  const int taps = conv.kernel * conv.kernel;
  const int depth = round_up(in_channels, kDepthStep);
  std::vector<Half> tiles(taps * depth * kChannels);
  auto weight = conv.weights.begin();
  for (int out = 0; out < std::ssize(conv.bias); ++out) {
    for (int tap = 0; tap < taps; ++tap) {
      for (int in = 0; in < in_channels; ++in) {
        tiles[((tap * depth + in) / 8 * kChannels + out) * 8 + in % 8] = to_half(*weight++);
      }
    }
  }
  return tiles;
}

// All biases, then all tiles.
std::string pack_numbers(const Graph& graph) {
  std::vector<float> biases(kBiasBytes / sizeof(float));
  std::string tiles;
  for (std::size_t i = 0; i < graph.ops().size(); ++i) {
    if (const auto* conv = std::get_if<Conv>(&graph.ops()[i])) {
      std::ranges::copy(conv->bias, &biases[i * kChannels]);
      tiles += bytes_of<Half>(pack_tiles(*conv, graph.shape(conv->input).channels));
    }
  }
  return std::string(bytes_of<float>(biases)) + tiles;
}

}  // namespace

CUfunction load_on_chip_kernel(Device& device) {
  if (device.compute_capability() != 90) return nullptr;
  CUfunction kernel = find_kernel(device.load_module(on_chip_fatbin()), "on_chip_net");
  check(driver().cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    sizeof(on_chip::SharedMemory)),
        "reserve shared memory");
  return kernel;
}

std::unique_ptr<OnChipNet> OnChipNet::compile(Device& device, CUfunction kernel,
                                              const Graph& graph) {
  const auto offsets = place_tensors(graph);
  if (!offsets || std::ssize(graph.ops()) > on_chip::kMaxSteps ||
      graph.io_shape().globals > kChannels) {
    return nullptr;
  }
  on_chip::Args program{.planes = (*offsets)[kPlanesTensor], .globals = (*offsets)[kGlobalsTensor]};
  for (; program.step_count < std::ssize(graph.ops()); ++program.step_count) {
    const TensorId result = Graph::result_of(program.step_count);
    if (!is_supported(graph, result)) return nullptr;
    program.steps[program.step_count] = make_step(graph, result, *offsets);
  }
  return std::unique_ptr<OnChipNet>(new OnChipNet(device, kernel, graph, program));
}

OnChipNet::OnChipNet(Device& device, CUfunction kernel, const Graph& graph,
                     const on_chip::Args& program)
    : kernel_(kernel), program_(program), numbers_(device, pack_numbers(graph)) {
  program_.biases = numbers_.at<float>(0);
  program_.weights = numbers_.at<Half>(kBiasBytes);
  Result next{};
  for (const TensorId output : graph.outputs()) {
    next.step = output - Graph::result_of(0);
    results_.push_back(next);
    const Shape shape = graph.shape(output);
    (shape.spatial ? next.spatial_channels_before : next.vector_channels_before) += shape.channels;
  }
}

int OnChipNet::boards_per_group(BoardSize size) {
  return std::min(on_chip::kCells / ((size.width + 1) * (size.height + 1)), on_chip::kMaxBoards);
}

void OnChipNet::enqueue(Stream& stream, const BatchIo& io) const {
  const BoardSize size{io.width, io.height};
  on_chip::Args args = program_;
  args.io = io;
  args.boards_per_group = boards_per_group(size);
  for (const Result& result : results_) {
    args.steps[result.step].result_offset =
        result.spatial_channels_before * size.area() + result.vector_channels_before;
  }
  stream.launch(kernel_,
                {.blocks_x = ceil_div(io.boards, on_chip::kGroups * args.boards_per_group),
                 .threads = on_chip::kThreads,
                 .shared_bytes = sizeof(on_chip::SharedMemory)},
                args);
}

}  // namespace cuda
}  // namespace kiai
