// The back end for a net that is no op list, but a function of whole batches.
#pragma once

#include <functional>
#include <span>

#include "backend/backend.h"

namespace kiai::python {

// Writes the output rows of the batch's inputs, one after another.
using NetFunction = std::function<void(const backend::Batch& batch, std::span<float> outputs)>;

// Any thread may call `function`, but only one at a time. A batch throws what it throws, and also
// if an output is not finite.
backend::NetHandle net_of_function(NetFunction function, net::IoShape io,
                                   std::optional<go::BoardSize> only_size);

// It runs those nets and no others. Posing as a GPU makes its callers fill large batches.
backend::Backend& function_backend(bool poses_as_gpu = true);

}  // namespace kiai::python
