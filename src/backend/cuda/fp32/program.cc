#include "backend/cuda/fp32/program.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "backend/rotations.h"
#include "base/numeric.h"
#include "net/graph/buffers.h"

namespace kiai::backend {

std::string_view fp32_fatbin();

namespace cuda::fp32 {

// Queues the launches for some boards.
class Program::Round {
 public:
  Round(const Program& program, Stream& stream, const BatchIo& io, const DeviceMemory& scratch)
      : program_(program),
        kernels_(program.kernels_),
        stream_(stream),
        io_(io),
        size_{io.width, io.height},
        scratch_(scratch),
        starts_(program.lay_out(size_, io.boards)) {}

  void enqueue() {
    launch(kernels_.fp32_receive, rows(net::kPlanesTensor),
           ReceiveArgs{io_, channels(net::kPlanesTensor), tensor(net::kPlanesTensor),
                       tensor(net::kGlobalsTensor)});
    for (int i = 0; i < std::ssize(program_.ops_); ++i) {
      std::visit([&](const auto& op) { run(op, program_.offsets_[i], net::Graph::result_of(i)); },
                 program_.ops_[i]);
    }
    int offset = 0;
    for (const net::TensorId output : program_.outputs_) {
      launch(kernels_.fp32_send, elements(output),
             SendArgs{io_, tensor(output), points(output), channels(output), offset});
      offset += points(output) * channels(output);
    }
  }

 private:
  int channels(net::TensorId id) const { return program_.shapes_[id].channels; }
  int points(net::TensorId id) const { return program_.shapes_[id].points(size_); }
  int rows(net::TensorId id) const { return io_.boards * points(id); }
  int elements(net::TensorId id) const { return rows(id) * channels(id); }
  float* tensor(net::TensorId id) const {
    return id == net::kNoTensor ? nullptr : scratch_.at<float>(starts_[program_.buffer_of_[id]]);
  }
  const float* constant(std::optional<std::size_t> offset) const {
    return offset ? program_.constants_->at<float>(*offset) : nullptr;
  }
  static DeviceActivation on_device(net::Activation activation) {
    return static_cast<DeviceActivation>(activation);
  }

  template <class Args>
  void launch(CUfunction kernel, int threads, const Args& args) {
    stream_.launch(kernel, {.blocks_x = ceil_div(threads, kThreads), .threads = kThreads}, args);
  }

  void run(const net::Conv& conv, const Offsets& offsets, net::TensorId result) {
    const go::BoardSize extent = program_.shapes_[result].spatial ? size_ : go::BoardSize{1, 1};
    stream_.launch(kernels_.fp32_conv,
                   {ceil_div(rows(result), kTileSide), ceil_div(channels(result), kTileSide),
                    kThreads, kConvSharedBytes},
                   ConvArgs{.input = tensor(conv.input),
                            .weights = constant(offsets.weights),
                            .bias = constant(offsets.bias),
                            .board_bias = tensor(conv.board_bias),
                            .skip = tensor(conv.skip),
                            .result = tensor(result),
                            .rows = rows(result),
                            .width = extent.width,
                            .height = extent.height,
                            .side = conv.kernel,
                            .in_channels = channels(conv.input),
                            .out_channels = channels(result),
                            .activation = on_device(conv.activation)});
  }

  void run_pointwise(PointwiseArgs args, net::TensorId result) {
    args.result = tensor(result);
    args.elements = elements(result);
    args.channels = channels(result);
    launch(kernels_.fp32_pointwise, args.elements, args);
  }

  void run(const net::Affine& affine, const Offsets& offsets, net::TensorId result) {
    run_pointwise({.input = tensor(affine.input),
                   .scale = constant(offsets.scale),
                   .bias = constant(offsets.bias),
                   .activation = on_device(affine.activation)},
                  result);
  }

  void run(const net::Flatten& flatten, const Offsets& /*offsets*/, net::TensorId result) {
    run_pointwise({.input = tensor(flatten.input)}, result);
  }

  void run(const net::Multiply& multiply, const Offsets& /*offsets*/, net::TensorId result) {
    run_pointwise({.input = tensor(multiply.input), .other = tensor(multiply.other)}, result);
  }

  void run(const net::Pool& pool, const Offsets& /*offsets*/, net::TensorId result) {
    launch(kernels_.fp32_pool, io_.boards * channels(pool.input),
           PoolArgs{io_, tensor(pool.input), tensor(result), channels(pool.input),
                    pool.third == net::Pool::Third::kMax});
  }

  void run(const net::RmsNorm& norm, const Offsets& offsets, net::TensorId result) {
    const int runs = norm.whole_board ? io_.boards : rows(result);
    launch(kernels_.fp32_rms_norm, 32 * runs,
           RmsNormArgs{.input = tensor(norm.input),
                       .scale = constant(offsets.scale),
                       .bias = constant(offsets.bias),
                       .result = tensor(result),
                       .runs = runs,
                       .run_length = elements(result) / runs,
                       .channels = channels(result),
                       .epsilon = norm.epsilon,
                       .activation = on_device(norm.activation)});
  }

  void run(const net::Attention& attention, const Offsets& offsets, net::TensorId result) {
    const int shared_floats = kWarps * (attention.key_width + size_.area());
    stream_.launch(kernels_.fp32_attention,
                   {ceil_div(rows(result), kWarps), attention.heads, kThreads,
                    shared_floats * static_cast<int>(sizeof(float))},
                   AttentionArgs{.io = io_,
                                 .input = tensor(attention.input),
                                 .rotations = constant(offsets.weights),
                                 .result = tensor(result),
                                 .rotation_pitch = go::kMaxSide,
                                 .heads = attention.heads,
                                 .key_heads = attention.key_heads,
                                 .key_width = attention.key_width,
                                 .value_width = attention.value_width});
  }

  const Program& program_;
  const Kernels& kernels_;
  Stream& stream_;
  BatchIo io_;
  go::BoardSize size_;
  const DeviceMemory& scratch_;
  std::vector<std::size_t> starts_;
};

Kernels::Kernels(Device& device) : module(device.load_module(fp32_fatbin())) {}

Program::Program(Device& device, const Kernels& kernels, const net::Graph& graph)
    : LoadedNet(graph),
      kernels_(kernels),
      buffer_of_(net::assign_buffers(
          graph, [](net::Shape /*shape*/) { return 0; }, /*in_place=*/false)),
      outputs_(graph.outputs()) {
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    shapes_.push_back(graph.shape(tensor));
  }
  std::string image;
  const auto move_to_image = [&](std::vector<float> values) -> std::optional<std::size_t> {
    if (values.empty()) return std::nullopt;
    return append_aligned(
        image, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  };
  for (const net::Op& op : graph.ops()) {
    Offsets& own = offsets_.emplace_back();
    std::visit(
        [&](auto& any) {
          if constexpr (requires { any.weights; })
            own.weights = move_to_image(std::move(any.weights));
          if constexpr (requires { any.frequencies; })
            own.weights = move_to_image(rotation_table(any));
          if constexpr (requires { any.scale; }) own.scale = move_to_image(std::move(any.scale));
          if constexpr (requires { any.bias; }) own.bias = move_to_image(std::move(any.bias));
        },
        ops_.emplace_back(op));
  }
  constants_.emplace(device, image);
}

std::vector<std::size_t> Program::lay_out(go::BoardSize size, int boards) const {
  std::vector<std::size_t> starts(std::ranges::max(buffer_of_) + 2);
  for (net::TensorId tensor = 0; tensor < std::ssize(shapes_); ++tensor) {
    const net::Shape shape = shapes_[tensor];
    std::size_t& bytes = starts[buffer_of_[tensor] + 1];
    bytes = std::max(bytes, sizeof(float) * boards * shape.points(size) * shape.channels);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::size_t Program::scratch_bytes(go::BoardSize size, int boards) const {
  return lay_out(size, boards).back();
}

void Program::enqueue(Stream& stream, const BatchIo& io, const DeviceMemory& scratch) const {
  Round(*this, stream, io, scratch).enqueue();
}

}  // namespace cuda::fp32
}  // namespace kiai::backend
