// Built in place of the back end when there is no nvcc.

#include "backend/cuda/cuda_backend.h"

namespace kiai::backend {
namespace {

[[noreturn]] void lack_cuda() {
  const char* reason = "this kiai was built without CUDA; ./run.sh says how to add it";
  if (!SharedLibrary(kNvidiaDriver)) throw NoDevice(reason);
  throw Error(reason);
}

}  // namespace

int count_cuda_devices() { lack_cuda(); }

std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& /*config*/, int /*device*/) {
  lack_cuda();
}

std::unique_ptr<Backend> make_cuda_fp32_backend(const BackendConfig& /*config*/, int /*device*/) {
  lack_cuda();
}

bool has_tensor_cores(int /*device*/) { lack_cuda(); }

}  // namespace kiai::backend
