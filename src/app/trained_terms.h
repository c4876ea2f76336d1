// The game that a net was trained on, as its own file tells.
#pragma once

#include "app/nets.h"
#include "net/formats/native/safetensors.h"

namespace kiai::app {

// Empty if no run of kiai made the net.
std::optional<NetChoice::Terms> trained_terms(const net::Metadata& provenance);

// The same, with rules that a player can choose by name. It reads none of the weights.
std::optional<NetChoice::Terms> playable_terms(const Path& net);

}  // namespace kiai::app
