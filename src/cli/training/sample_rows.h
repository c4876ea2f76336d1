#pragma once

#include "backend/backend.h"
#include "data/replay/rows.h"

namespace kiai::cli {

// Real training rows for benchmarks, from quick games of a tiny net.
data::Rows sample_rows(backend::Backend& backend, go::BoardSize size, std::int64_t count,
                       data::RowLayout layout);

}  // namespace kiai::cli
