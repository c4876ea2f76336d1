#include "train/net_options.h"

#include <fmt/core.h>

#include "base/error.h"

namespace kiai {

void declare_net_shape(Options& options, NetShape& shape) {
  options.add("blocks", shape.blocks, {0, NetShape::kMaxBlocks},
              "Residual blocks; 0 suits the hardware");
  options.add("channels", shape.channels, {0, NetShape::kMaxChannels},
              "Width of the net; 0 suits the hardware");
}

void check_net_shape(const NetShape& shape) {
  if (shape.channels < NetShape::kMinChannels) {
    throw UsageError(fmt::format("channels must be at least {}", NetShape::kMinChannels));
  }
}

Settings settings_of(NetShape shape) {
  Options options;
  declare_net_shape(options, shape);
  Settings settings;
  for (const Option& option : options.all()) settings[option.name] = option.show();
  return settings;
}

}  // namespace kiai
