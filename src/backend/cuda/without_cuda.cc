// Built in place of the back end when there is no nvcc.

#include "backend/cuda/cuda_backend.h"

namespace kiai::backend {

std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& /*config*/) {
  const char* reason = "this kiai was built without CUDA; ./run.sh says how to add it";
  if (!SharedLibrary(kNvidiaDriver)) throw NoDevice(reason);
  throw Error(reason);
}

bool has_tensor_cores(const BackendConfig& /*config*/) { return false; }

}  // namespace kiai::backend
