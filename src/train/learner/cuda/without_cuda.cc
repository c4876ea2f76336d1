// Built in place of the kernels when there is no nvcc.

#include "base/error.h"
#include "train/learner/cuda/step_kernels.h"

namespace kiai::train::step {

bool has_kernels() { return false; }
bool has_conv_kernels(int /*card*/) { return false; }
int multiprocessors(int /*card*/) { return 0; }

void launch(std::string_view /*kernel*/, Grid /*grid*/, void* /*args*/, int /*card*/,
            void* /*stream*/) {
  throw Error("this kiai was built without CUDA; ./run.sh says how to add it");
}

}  // namespace kiai::train::step
