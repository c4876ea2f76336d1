#include "backend/cpu/packed_net.h"

#include <algorithm>

#include "backend/rotations.h"
#include "net/graph/buffers.h"

namespace kiai::backend::cpu {
namespace {

net::Op without_weights(const net::Conv& conv, int stride) {
  net::Conv bare{conv.input, conv.kernel,    {}, conv.bias, conv.board_bias,
                 conv.skip,  conv.activation};
  bare.bias.resize(stride);
  return bare;
}

template <class Any>
net::Op without_weights(Any op, [[maybe_unused]] int stride) {
  if constexpr (requires { op.scale; }) {
    op.scale.resize(stride);
    op.bias.resize(stride);
  }
  return op;
}

}  // namespace

PackedNet::PackedNet(const Kernels& kernels, const net::Graph& graph,
                     const Int8Kernels* int8_kernels, Int8Ranges ranges)
    : unit(kernels),
      int8_unit(int8_kernels),
      widest_head(graph.widest_head()),
      outputs(graph.outputs()),
      fusion(graph),
      buffer_of(net::assign_buffers(
          graph, [](net::Shape shape) { return shape.spatial ? 1 : 0; }, /*in_place=*/false,
          fusion.stored_as())),
      ranges_(std::move(ranges)) {
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    shapes.push_back(graph.shape(tensor));
  }
  std::vector<std::size_t> sizes;
  for (const net::Op& op : graph.ops()) sizes.push_back(packed_floats(op));
  weights = FloatArrays(sizes);

  for (int i = 0; i < std::ssize(graph.ops()); ++i) {
    const net::Op& op = graph.ops()[i];
    const int width = stride(net::Graph::result_of(i));
    ops.push_back(std::visit([&](const auto& any) { return without_weights(any, width); }, op));
    if (const auto* conv = std::get_if<net::Conv>(&op)) {
      if (method_of(*conv) == ConvMethod::kInt8) {
        int8_weights.try_emplace(i, *conv, ranges_.at(conv->input), int8_unit->zero_point);
      } else if (fusion.extras_of(net::Graph::result_of(i)).norm_epsilon) {
        pack(*conv, weights_with_norm(graph, *conv), weights[i]);
      } else {
        pack(*conv, conv->weights, weights[i]);
      }
    }
    if (const auto* attention = std::get_if<net::Attention>(&op)) {
      std::ranges::copy(rotation_table(*attention), weights[i]);
    }
  }
}

ConvMethod PackedNet::method_of(const net::Conv& conv) const {
  if (conv.input == net::kPlanesTensor || !shapes[conv.input].spatial || conv.kernel > 3) {
    return ConvMethod::kSparse;
  }
  if (conv.kernel == 1) return ConvMethod::kProduct;
  return ranges_.contains(conv.input) ? ConvMethod::kInt8 : ConvMethod::kWinograd;
}

std::size_t PackedNet::packed_floats(const net::Op& op) const {
  if (const auto* attention = std::get_if<net::Attention>(&op)) {
    return go::kMaxArea * attention->frequencies.size();
  }
  const auto* conv = std::get_if<net::Conv>(&op);
  if (conv == nullptr || method_of(*conv) == ConvMethod::kInt8) return 0;
  return conv->weights.size() / conv->bias.size() * unit.padded(std::ssize(conv->bias));
}

// To [panel][ky][kx][in][out in the panel]. For kSparse, all outputs are one panel.
void PackedNet::pack(const net::Conv& conv, std::span<const float> plain, float* packed) const {
  const std::ptrdiff_t count = std::ssize(conv.bias);
  const std::ptrdiff_t depth = std::ssize(plain) / count;
  const int panel = method_of(conv) == ConvMethod::kSparse ? unit.padded(count) : unit.panel;
  for (int first = 0; first < count; first += panel) {
    for (int i = 0; i < depth; ++i) {
      for (int out = first; out < first + panel; ++out) {
        *packed++ = out < count ? plain[out * depth + i] : 0;
      }
    }
  }
}

const FloatArrays& PackedNet::spectra(Tiling tiling) const {
  const std::scoped_lock lock(mutex_);
  if (spectra_by_side_.contains(tiling.side)) return spectra_by_side_[tiling.side];

  std::vector<std::size_t> sizes(ops.size());
  for (int i = 0; i < std::ssize(ops); ++i) {
    const auto* conv = std::get_if<net::Conv>(&ops[i]);
    if (conv == nullptr || method_of(*conv) != ConvMethod::kWinograd) continue;
    sizes[i] = conv->bias.size() * channels(conv->input) * tiling.frequencies();
  }
  FloatArrays spectra(sizes);
  for (int i = 0; i < std::ssize(ops); ++i) {
    if (sizes[i] == 0) continue;
    transform_weights(unit, tiling, weights[i], channels(std::get<net::Conv>(ops[i]).input),
                      stride(net::Graph::result_of(i)), spectra[i]);
  }
  return spectra_by_side_[tiling.side] = std::move(spectra);
}

}  // namespace kiai::backend::cpu
