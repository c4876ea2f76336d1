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

// Throws, with the cause, if there is no kernel for one of the ops. It needs no card.
inline void require_cuda_support(const Graph& graph) {
  for (const Op& op : graph.ops()) {
    if (std::holds_alternative<Conv>(op) || std::holds_alternative<Affine>(op) ||
        std::holds_alternative<Pool>(op)) {
      continue;
    }
    throw Error("the CUDA back end has no kernel for this net's " + std::string(name_of(op)) +
                " op, which --backend cpu runs");
  }
}

// Uses the first card. Throws NoCudaDevice, or Error if there is a card that cannot be used.
std::unique_ptr<Backend> make_cuda_backend(bool allow_on_chip);

}  // namespace kiai
