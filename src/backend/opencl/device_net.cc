#include "backend/opencl/device_net.h"

#include "backend/rotations.h"
#include "net/graph/buffers.h"

namespace kiai::backend::opencl {
namespace {

Buffer upload_padded(const Device& device, std::vector<float> values) {
  values.resize(round_up<std::size_t>(values.size(), kChannelStep));
  return device.upload(values);
}

// The device rearranges them itself, which for a large net is far quicker.
Buffer upload_weights(const Device& device, Queue& queue, const DeviceNet& net,
                      const net::Conv& conv, net::TensorId result) {
  const Buffer plain = net.fusion.extras_of(result).norm_epsilon
                           ? device.upload(weights_with_norm(*net.source, conv))
                           : device.upload(conv.weights);
  const int outputs = static_cast<int>(conv.bias.size());
  const int in_stride = net.stride(conv.input);
  const int out_stride = round_up(outputs, kChannelStep);
  const int taps = net.takes_winograd(conv) ? kFrequencies : conv.kernel * conv.kernel;
  const int count = taps * in_stride * out_stride;
  const bool is_spatial = net.is_spatial(conv.input);
  Buffer packed = device.allocate(std::size_t{1} * count * (is_spatial ? device.real_bytes() : 4));
  if (net.takes_winograd(conv)) {
    queue.launch_items("transform_weights", count, plain.get(), packed.get(),
                       net.channels(conv.input), outputs, in_stride, out_stride);
  } else {
    queue.launch_items("pack_weights", count / 4, plain.get(), packed.get(),
                       net.channels(conv.input), outputs, in_stride, out_stride, taps,
                       int{is_spatial});
  }
  queue.wait();
  return packed;
}

}  // namespace

DeviceNet::DeviceNet(const Device& device, const net::Graph& original, TileChoice chosen_tiles)
    : LoadedNet(original),
      source(std::make_shared<net::Graph>(original)),
      tiles(chosen_tiles),
      fusion(original),
      buffer_of(net::assign_buffers(
          original, [](net::Shape /*shape*/) { return 0; }, /*in_place=*/false,
          fusion.stored_as())) {
  Queue queue(device);
  for (const net::Op& op : original.ops()) {
    const net::TensorId result = net::Graph::result_of(static_cast<int>(constants.size()));
    Constants& own = constants.emplace_back();
    std::visit(
        [&](const auto& any) {
          if constexpr (requires { any.weights; }) {
            own.weights = upload_weights(device, queue, *this, any, result);
          }
          if constexpr (requires { any.frequencies; }) {
            own.weights = device.upload(rotation_table(any));
          }
          if constexpr (requires { any.scale; }) own.scale = upload_padded(device, any.scale);
          if constexpr (requires { any.bias; }) own.bias = upload_padded(device, any.bias);
        },
        op);
  }
}

}  // namespace kiai::backend::opencl
