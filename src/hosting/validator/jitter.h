// A net whose outputs are a little off, as on a device that rounds another way.
#pragma once

#include "backend/model.h"

namespace kiai::hosting {

// Each seed gives other errors. At a scale of 1 they are about those of INT8 at its limit.
backend::Model with_jitter(backend::Model model, float scale, std::uint64_t seed);

}  // namespace kiai::hosting
