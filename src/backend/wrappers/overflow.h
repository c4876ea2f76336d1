#pragma once

#include "backend/backend.h"

namespace kiai::backend {

// For outputs that were computed in fp32, where no wider type is left to try. Throws if one is
// no number, or is so large that it would become infinite when decoded.
void require_no_overflow(const Batch& batch);

}  // namespace kiai::backend
