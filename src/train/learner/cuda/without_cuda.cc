// Built in place of the kernels when there is no nvcc.

#include "base/error.h"
#include "train/learner/cuda/step_kernels.h"

namespace kiai::train::step {

bool has_kernels() { return false; }

void launch(Kernel /*kernel*/, int /*blocks*/, void* /*args*/, int /*card*/, void* /*stream*/) {
  throw Error("this kiai was built without CUDA; ./run.sh says how to add it");
}

}  // namespace kiai::train::step
