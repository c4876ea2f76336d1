// Built in place of the kernels when there is no nvcc.

#include "base/error.h"
#include "train/cuda/step_kernels.h"

namespace kiai::cuda::step {

bool has_kernels() { return false; }

void launch(Kernel /*kernel*/, int /*blocks*/, void* /*args*/, void* /*stream*/) {
  throw Error("this kiai was built without CUDA; install nvcc and run ./run.sh again");
}

}  // namespace kiai::cuda::step
