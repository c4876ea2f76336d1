// The settings that make up a net's shape.
#pragma once

#include "base/options.h"
#include "net/net_shape.h"

namespace kiai {

// A zero for the blocks or the channels suits the hardware.
void declare_net_shape(Options& options, NetShape& shape);

// Throws UsageError if no such net can be built.
void check_net_shape(const NetShape& shape);

// All that declare_net_shape declares.
Settings settings_of(NetShape shape);

}  // namespace kiai
