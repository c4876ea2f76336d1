#include "backend/cuda/layered_net.h"

#include <map>
#include <stdexcept>

#include "base/bytes.h"
#include "base/numeric.h"
#include "net/buffers.h"

namespace kiai {

std::string_view layered_fatbin();

namespace cuda {
namespace {

using layered::kChannelStep;
using layered::kThreads;

static_assert(static_cast<int>(DeviceActivation::kSilu) == static_cast<int>(Activation::kSilu));
static_assert(Graph::kMaxPlanes == kChannelStep, "the input kernel expands one step of planes");

int padded(std::ptrdiff_t channels) { return round_up(static_cast<int>(channels), kChannelStep); }

int buffer_kind(Shape shape) { return 2 * padded(shape.channels) + (shape.spatial ? 1 : 0); }

std::size_t append_padded(std::string& image, std::vector<float> values) {
  values.resize(padded(std::ssize(values)));
  return append_aligned(image, bytes_of<float>(values));
}

// See ConvArgs::weights. In a B fragment, lane 4n + q holds depths 2q and 2q + 1 of every 8 for
// output channel n.
std::vector<Half> pack_fragments(const Conv& conv, int in_channels) {
  const int taps = conv.kernel * conv.kernel;
  const int in_steps = padded(in_channels) / kChannelStep;
  std::vector<Half> packed(std::size_t{1} * padded(std::ssize(conv.bias)) * taps *
                           padded(in_channels));
  auto weight = conv.weights.begin();
  for (int out = 0; out < std::ssize(conv.bias); ++out) {
    for (int tap = 0; tap < taps; ++tap) {
      for (int in = 0; in < in_channels; ++in) {
        const std::size_t tile = (out / kChannelStep * in_steps + in / kChannelStep) * taps + tap;
        const int lane = out % 8 * 4 + in % 8 / 2;
        const int half = in % kChannelStep / 8 * 2 + in % 2;
        packed[((tile * 4 + out % kChannelStep / 8) * 32 + lane) * 8 + half] = to_half(*weight++);
      }
    }
  }
  return packed;
}

}  // namespace

LayeredKernels::LayeredKernels(Device& device)
    : module(device.load_module(layered_fatbin())),
      input(find_kernel(module, "layered_input")),
      conv(find_kernel(module, "layered_conv")),
      affine(find_kernel(module, "layered_affine")),
      pool(find_kernel(module, "layered_pool")) {}

LayeredNet::LayeredNet(Device& device, const LayeredKernels& kernels, const Graph& graph)
    : kernels_(kernels),
      graph_(graph),
      buffer_of_(assign_buffers(graph, buffer_kind, /*in_place=*/false)) {
  std::string image;
  for (const Op& op : graph.ops()) {
    Placement& placement = placements_.emplace_back();
    if (const auto* conv = std::get_if<Conv>(&op)) {
      placement.weights = append_aligned(
          image, bytes_of<Half>(pack_fragments(*conv, graph.shape(conv->input).channels)));
      placement.bias = append_padded(image, conv->bias);
    } else if (const auto* affine = std::get_if<Affine>(&op)) {
      placement.weights = append_padded(image, affine->scale);
      placement.bias = append_padded(image, affine->bias);
    }
  }
  numbers_.emplace(device, image);
}

LayeredNet::Layout LayeredNet::lay_out(BoardSize size, int boards) const {
  Layout layout{.bytes = sizeof(float) * boards * graph_.io_shape().output_floats(size)};
  std::map<std::pair<int, int>, std::size_t> buffers;
  for (TensorId tensor = 0; tensor < graph_.tensor_count(); ++tensor) {
    const Shape shape = graph_.shape(tensor);
    const auto [buffer, is_new] = buffers.try_emplace({buffer_kind(shape), buffer_of_[tensor]},
                                                      round_up<std::size_t>(layout.bytes, 128));
    if (is_new) {
      layout.bytes =
          buffer->second + sizeof(Half) * boards * shape.points(size) * padded(shape.channels);
    }
    layout.tensors.push_back(buffer->second);
  }
  return layout;
}

std::size_t LayeredNet::scratch_bytes(BoardSize size, int boards) const {
  return lay_out(size, boards).bytes;
}

// Launches the ops of one batch.
class LayeredNet::Launcher {
 public:
  Launcher(const LayeredNet& net, Stream& stream, const BatchIo& io, const DeviceMemory& scratch)
      : net_(net),
        stream_(stream),
        io_(io),
        scratch_(scratch),
        size_{io.width, io.height},
        layout_(net.lay_out(size_, io.boards)) {}

  void expand_inputs() {
    stream_.launch(net_.kernels_.input, {.blocks_x = io_.boards, .threads = kThreads},
                   layered::InputArgs{io_, matrix(kPlanesTensor), matrix(kGlobalsTensor)});
  }

  void run(const Conv& conv, TensorId result, Placement placement) {
    const Shape shape = net_.graph_.shape(result);
    const int result_offset = net_.graph_.output_offset(result, size_);
    const layered::ConvArgs args{
        .input = matrix(conv.input),
        .output = matrix(result),
        .skip = matrix(conv.skip).data,
        .board_bias = matrix(conv.board_bias).data,
        .weights = net_.numbers_->at<Half>(placement.weights),
        .bias = net_.numbers_->at<float>(placement.bias),
        .rows = rows(result),
        .width = shape.spatial ? size_.width : 1,
        .height = shape.spatial ? size_.height : 1,
        .kernel = conv.kernel,
        .activation = static_cast<DeviceActivation>(conv.activation),
        .results = result_offset < 0 ? nullptr : scratch_.at<float>(sizeof(float) * result_offset),
        .result_channels = shape.channels,
        .result_stride = io_.output_floats};
    stream_.launch(net_.kernels_.conv,
                   {.blocks_x = ceil_div(args.rows, layered::kTileRows),
                    .blocks_y = ceil_div(shape.channels, layered::kTileChannels),
                    .threads = kThreads},
                   args);
  }

  void run(const Affine& affine, TensorId result, Placement placement) {
    const layered::AffineArgs args{.input = matrix(affine.input),
                                   .output = matrix(result),
                                   .scale = net_.numbers_->at<float>(placement.weights),
                                   .bias = net_.numbers_->at<float>(placement.bias),
                                   .rows = rows(result),
                                   .activation = static_cast<DeviceActivation>(affine.activation)};
    const std::int64_t pairs = std::int64_t{args.rows} * args.input.stride / 2;
    const auto blocks = static_cast<int>(ceil_div<std::int64_t>(pairs, kThreads));
    stream_.launch(net_.kernels_.affine, {.blocks_x = blocks, .threads = kThreads}, args);
  }

  void run(const Pool& pool, TensorId result, Placement /*placement*/) {
    stream_.launch(net_.kernels_.pool, {.blocks_x = io_.boards, .threads = kThreads},
                   layered::PoolArgs{.input = matrix(pool.input),
                                     .output = matrix(result),
                                     .channels = net_.graph_.shape(pool.input).channels,
                                     .area = size_.area(),
                                     .size_factor = io_.pool_size_factor,
                                     .quadratic_factor = io_.pool_quadratic_factor,
                                     .third_is_max = pool.third == Pool::Third::kMax});
  }

  [[noreturn]] static void run(const auto& /*op*/, TensorId /*result*/, Placement /*placement*/) {
    throw std::logic_error("require_cuda_support let an op without a kernel pass");
  }

 private:
  layered::Matrix matrix(TensorId tensor) const {
    if (tensor == kNoTensor) return {nullptr, 0};
    return {scratch_.at<Half>(layout_.tensors[tensor]), padded(net_.graph_.shape(tensor).channels)};
  }
  int rows(TensorId tensor) const { return io_.boards * net_.graph_.shape(tensor).points(size_); }

  const LayeredNet& net_;
  Stream& stream_;
  const BatchIo& io_;
  const DeviceMemory& scratch_;
  BoardSize size_;
  Layout layout_;
};

void LayeredNet::enqueue(Stream& stream, const BatchIo& io, const DeviceMemory& scratch) const {
  Launcher launcher(*this, stream, io, scratch);
  launcher.expand_inputs();
  for (int i = 0; i < std::ssize(graph_.ops()); ++i) {
    std::visit([&](const auto& op) { launcher.run(op, Graph::result_of(i), placements_[i]); },
               graph_.ops()[i]);
  }
  stream.download(io.outputs, scratch.address(), sizeof(float) * io.boards * io.output_floats);
}

}  // namespace cuda
}  // namespace kiai
