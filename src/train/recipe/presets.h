// Named sets of settings.
#pragma once

#include <cstdint>

#include "base/options/options.h"

namespace kiai::train {

enum class Preset : std::uint8_t { kDefault, kLeelaZero, kPureZero };

void declare_preset(Options& options, Preset& preset);

// Adds what the preset and the architecture that `settings` name imply, where they leave it open.
Settings with_presets(Settings settings);

}  // namespace kiai::train
