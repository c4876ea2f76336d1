// The net that the user chose for the commands that a person plays and reviews with.
#pragma once

#include <string>

namespace kiai::net {

// If set, it names the default, in place of the stored choice.
inline constexpr const char* kDefaultNetVariable = "KIAI_DEFAULT_NET";

// As load_named_net takes it: `builtin` if the user has not chosen. Throws if the chosen net is
// gone, or if the choice cannot be read.
std::string default_net();

// Stores the choice, as the very file that `name` stands for now. Throws, and keeps the old choice,
// unless that net loads and suits a default.
void set_default_net(const std::string& name);

// So that a kiai which this process starts plays the same, whatever the user has chosen. Call it
// before any thread starts.
void hide_default_net_from_children();

}  // namespace kiai::net
