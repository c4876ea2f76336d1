// A graph with its weights on a device, laid out for the kernels. Any thread may use it.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"
#include "backend/fusion.h"
#include "backend/opencl/tiles.h"
#include "base/numeric.h"

namespace kiai::backend::opencl {

inline constexpr int kChannelStep = 16;  // Every row is padded to a multiple.
inline constexpr int kFrequencies = 36;  // Of a Winograd tile,
inline constexpr int kTileSide = 4;      // which has this many outputs each way.

// What one op has of these; the rest are null.
struct Constants {
  Buffer weights;  // For an Attention, its rotation_table.
  Buffer scale;
  Buffer bias;
};

struct DeviceNet final : LoadedNet {
  DeviceNet(const Device& device, const net::Graph& original, TileChoice chosen_tiles);

  std::string_view kernels(go::BoardSize /*size*/, int /*boards*/) const override {
    return "tiled";
  }
  std::shared_ptr<const net::Graph> graph() const override { return source; }

  int channels(net::TensorId tensor) const { return source->shape(tensor).channels; }
  int stride(net::TensorId tensor) const { return round_up(channels(tensor), kChannelStep); }
  bool is_spatial(net::TensorId tensor) const { return source->shape(tensor).spatial; }
  // Narrower layers would spend more on the transforms than they save.
  bool takes_winograd(const net::Conv& conv) const {
    return conv.kernel == 3 && channels(conv.input) > 24 && conv.bias.size() > kChannelStep;
  }

  std::shared_ptr<const net::Graph> source;
  TileChoice tiles;
  Fusion fusion;
  std::vector<Constants> constants;  // By op.
  std::vector<int> buffer_of;        // By tensor.
};

}  // namespace kiai::backend::opencl
