#pragma once

#include "backend/backend.h"
#include "data/rows.h"

namespace kiai {

// Real training rows for benchmarks, from quick games of a tiny net.
Rows sample_rows(Backend& backend, BoardSize size, std::int64_t count,
                 std::shared_ptr<const Codec> codec = native::codec());

}  // namespace kiai
