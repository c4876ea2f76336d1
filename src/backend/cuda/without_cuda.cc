// Built in place of the back end when there is no nvcc.

#include "backend/cuda/cuda_backend.h"

namespace kiai {

std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& /*config*/) {
  const char* reason = "this kiai was built without CUDA; install nvcc and run ./run.sh again";
  if (!SharedLibrary(kNvidiaDriver)) throw NoDevice(reason);
  throw Error(reason);
}

}  // namespace kiai
