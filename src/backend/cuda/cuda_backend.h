// Our own tensor-core kernels, launched through the NVIDIA driver, which is loaded on demand.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "backend/config.h"
#include "base/os/shared_library.h"

namespace kiai::backend {

inline constexpr SharedLibrary::Names kNvidiaDriver{"libcuda.so.1", "libcuda.so", "nvcuda.dll"};

// Throws, with the cause, if the kernels lack one of the ops. It needs no card.
void require_cuda_support(const net::Graph& graph);

// Checks each card against the reference, now and while it runs. Throws NoDevice, or Error if
// there is a card that cannot be used.
std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& config);

// Whether all the cards of `config` have them. Throws as make_cuda_backend does.
bool has_tensor_cores(const BackendConfig& config);

}  // namespace kiai::backend
