// Our own tensor-core kernels, launched through the NVIDIA driver, which is loaded on demand.
#pragma once

#include <memory>

#include "backend/backend.h"
#include "backend/config.h"
#include "base/os/shared_library.h"

namespace kiai::backend {

inline constexpr SharedLibrary::Names kNvidiaDriver{"libcuda.so.1", "libcuda.so", "nvcuda.dll"};

// These throw NoDevice, or Error if there is a driver or a card that cannot be used.
int count_cuda_devices();
std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& config, int device);
// Plain kernels without tensor cores, which redo the positions that overflow fp16.
std::unique_ptr<Backend> make_cuda_fp32_backend(const BackendConfig& config, int device);
bool has_tensor_cores(int device);

}  // namespace kiai::backend
