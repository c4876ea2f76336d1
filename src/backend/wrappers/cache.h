// The evaluation cache: a back end that wraps another and answers repeated inputs from memory.
#pragma once

#include <cstddef>
#include <memory>

#include "backend/backend.h"

namespace kiai::backend {

// Entries are keyed by the net and its exact inputs, so a hit is never stale and nothing needs
// clearing. A newer entry replaces an older one; outputs take at most about `max_bytes`.
// With 0, returns `inner` as it is.
std::unique_ptr<Backend> with_cache(std::unique_ptr<Backend> inner, std::size_t max_bytes);

}  // namespace kiai::backend
