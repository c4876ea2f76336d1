// The definition of what each op means: plain loops with sums in double precision.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "backend/backend.h"

namespace kiai::backend {

// It has no checks for faults; make_backend adds them.
std::unique_ptr<Backend> make_reference_backend();

// One position's output row. A large net takes a minute, so it gives up between ops if asked to.
std::optional<std::vector<float>> evaluate_reference(const net::Graph& graph, go::BoardSize size,
                                                     net::NetInput input,
                                                     const std::stop_token& stop = {});

}  // namespace kiai::backend
