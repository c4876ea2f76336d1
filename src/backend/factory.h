// Chooses a back end at run time.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "backend/config.h"

namespace kiai::backend {

// kAuto takes the fastest that works and can run `graphs`; any other kind throws with the reason if
// it cannot.
std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const net::Graph*>& graphs = {});

}  // namespace kiai::backend
