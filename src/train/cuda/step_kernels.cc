#include "train/cuda/step_kernels.h"

#include "backend/cuda/device.h"

namespace kiai {

std::string_view step_fatbin();

namespace cuda::step {
namespace {

struct LoadedKernels {
  LoadedKernels() {
    CUmodule module = device.load_module(step_fatbin());
#define KIAI_FIND_KERNEL(name) functions.push_back(find_kernel(module, #name));
    KIAI_STEP_KERNELS(KIAI_FIND_KERNEL)
  }

  Device device{0};
  std::vector<CUfunction> functions;
};

}  // namespace

bool has_kernels() { return true; }

void launch(Kernel kernel, int blocks, void* args, void* stream) {
  // Never destroyed: at exit the driver may have gone first.
  static const auto* const loaded = new LoadedKernels;
  loaded->device.bind();
  cuda::launch(loaded->functions[static_cast<int>(kernel)],
               {.blocks_x = blocks, .threads = kThreads}, args, static_cast<CUstream>(stream));
}

}  // namespace cuda::step
}  // namespace kiai
