// Our own tensor-core kernels, launched through the NVIDIA driver, which is loaded on demand.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "base/error.h"

namespace kiai {

// The machine has no NVIDIA driver or card: nothing to warn about.
class NoCudaDevice : public Error {
 public:
  using Error::Error;
};

// Uses the first card. Throws NoCudaDevice, or Error if there is a card that cannot be used.
std::unique_ptr<Backend> make_cuda_backend(bool allow_on_chip);

}  // namespace kiai
