// Arranges a net's numbers as the tower kernel reads them.
#pragma once

#include <string>

#include "backend/cuda/tower/plan.h"

namespace kiai::backend::cuda::tower {

// Returns what Args::constants points to, and notes in `plan` where each vector step's part starts.
std::string pack_constants(const net::Graph& graph, const Int8Ranges& ranges, Plan& plan);

}  // namespace kiai::backend::cuda::tower
