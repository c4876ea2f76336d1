// Our own tensor-core kernels, launched through the NVIDIA driver, which is loaded on demand.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "backend/config.h"
#include "base/error.h"

namespace kiai {

// The machine has no NVIDIA driver, or no card of the kind asked for.
class NoCudaDevice : public Error {
 public:
  using Error::Error;
};

// Throws, with the cause, if the kernels lack one of the ops. It needs no card.
void require_cuda_support(const Graph& graph);

// Checks each card against the reference, now and while it runs. Throws NoCudaDevice, or Error if
// there is a card that cannot be used.
std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& config);

}  // namespace kiai
