// Opens a back end of the table, by name or by timing the devices that are there.
#pragma once

#include <memory>
#include <vector>

#include "backend/backend.h"
#include "backend/config.h"

namespace kiai::backend {

// With checks for faults around each device. kAuto takes the fastest back end that works and can
// run `graphs`; any other kind throws with the reason if it cannot.
std::unique_ptr<Backend> make_backend(const BackendConfig& config,
                                      const std::vector<const net::Graph*>& graphs = {});

// The config's first device with nothing around it, so that a wrong answer is seen and not mended.
// It is for tests and diagnosis. The kind is not kAuto.
std::unique_ptr<Backend> make_unchecked_backend(const BackendConfig& config);

}  // namespace kiai::backend
