// The only code that sees libnats.
#pragma once

#include "cluster/bus.h"

namespace kiai {

// Each queue has a copy on as many servers as `config` names, up to three.
std::unique_ptr<Bus> connect_to_nats(const BusConfig& config);

}  // namespace kiai
