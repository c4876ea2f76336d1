// The settings that make up a net's shape.
#pragma once

#include "base/options/options.h"
#include "net/model/net_shape.h"

namespace kiai::train {

// A zero for the blocks or the channels suits the hardware.
void declare_net_shape(Options& options, net::NetShape& shape);

// Whether its other choices go with an extended net's inputs and outputs.
bool can_be_extended(const net::NetShape& shape);

// Throws UsageError if no such net can be built.
void check_net_shape(const net::NetShape& shape);

// Throws UsageError if there are `settings` for the rules, as text, and such a net is not told
// them.
void require_told_rules(const net::NetShape& shape, const std::string& settings);

// All that declare_net_shape declares.
Settings settings_of(net::NetShape shape);

// Two switches that change every block of block-kinds that has such a variant.
struct BlockShorthands {
  bool squeeze_excitation = false;
  bool nested_bottlenecks = false;

  void declare(Options& options);
  void apply_to(net::NetShape& shape) const;
  // For a run's stored settings, whose block-kinds already show their effect.
  static void erase_from(Settings& settings);
};

}  // namespace kiai::train
