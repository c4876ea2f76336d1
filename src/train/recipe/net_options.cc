#include "train/recipe/net_options.h"

#include <fmt/format.h>

#include "base/error.h"

namespace kiai::train {

void declare_net_shape(Options& options, net::NetShape& shape) {
  options.add_or_auto("blocks", shape.blocks, net::NetShape::kMaxBlocks, "Residual blocks");
  options.add_or_auto("channels", shape.channels, net::NetShape::kMaxChannels, "Width of the net");
  options.add_choice("architecture", shape.family, {"kiai", "leela-zero"},
                     "Whose inputs, tower and heads the net has");
  options.add_choice("norm", shape.norm, {"batch", "ghost", "renorm", "fixup"},
                     "Batch norm, ghost batch norm, batch renormalisation, or Fixup and no norm");
  options.add("ghost-rows", shape.ghost_rows, {2, 65'536},
              "Rows that share their statistics under the norms ghost and renorm");
  options.add_flag("global-pooling", shape.global_pooling,
                   "Feed pooled features to blocks 3, 5, 7... and to the policy");
  options.add_flag("squeeze-excitation", shape.squeeze_excitation,
                   "Gate each block's channels by its pooled features");
  options.add_flag("nested-bottlenecks", shape.nested_bottlenecks,
                   "Make each block of two blocks of half the width");
  options.add_flag("sai-value", shape.sai_value,
                   "Hide the komi from the net, and predict the win rate as a sigmoid of it");
  options.add_flag("go-features", shape.go_features,
                   "Show the net liberties, banned points and the last moves beside the stones");
}

void check_net_shape(const net::NetShape& shape) {
  if (shape.channels < net::NetShape::kMinChannels) {
    throw UsageError(fmt::format("channels must be at least {}", net::NetShape::kMinChannels));
  }
  if (shape.family == net::NetShape::Family::kLeelaZero &&
      (shape.squeeze_excitation || shape.nested_bottlenecks || shape.sai_value ||
       !shape.go_features)) {
    throw UsageError(
        "the leela-zero architecture has fixed inputs and layers; leave squeeze-excitation, "
        "nested-bottlenecks, sai-value and go-features alone, or use the kiai architecture");
  }
}

Settings settings_of(net::NetShape shape) {
  Options options;
  declare_net_shape(options, shape);
  Settings settings;
  for (const Option& option : options.all()) settings[option.name] = option.show();
  return settings;
}

}  // namespace kiai::train
