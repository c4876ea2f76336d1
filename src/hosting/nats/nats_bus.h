// The only code that sees libnats.
#pragma once

#include "hosting/protocol/bus.h"

namespace kiai::hosting {

// Each queue has a copy on as many servers as `config` names, up to three.
std::unique_ptr<Bus> connect_to_nats(const BusConfig& config,
                                     const std::function<void()>& between_tries);

}  // namespace kiai::hosting
