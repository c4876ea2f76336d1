#include "train/learner/cuda/step_kernels.h"

#include <map>
#include <mutex>
#include <vector>

#include "backend/cuda/device.h"

namespace kiai::train {

std::string_view step_fatbin();

namespace step {
namespace {

struct LoadedKernels {
  explicit LoadedKernels(int card) : device(card) {
    CUmodule module = device.load_module(step_fatbin());
#define KIAI_FIND_KERNEL(name) functions.push_back(backend::cuda::find_kernel(module, #name));
    KIAI_STEP_KERNELS(KIAI_FIND_KERNEL)
  }

  backend::cuda::Device device;
  std::vector<CUfunction> functions;
};

const LoadedKernels& kernels_on(int card) {
  static std::mutex mutex;
  // Never destroyed: at exit the driver may have gone first.
  static auto* const by_card = new std::map<int, LoadedKernels>;
  const std::scoped_lock lock(mutex);
  return by_card->try_emplace(card, card).first->second;
}

}  // namespace

bool has_kernels() { return true; }

void launch(Kernel kernel, int blocks, void* args, int card, void* stream) {
  const LoadedKernels& loaded = kernels_on(card);
  loaded.device.bind();
  backend::cuda::launch(loaded.functions[static_cast<int>(kernel)],
                        {.blocks_x = blocks, .threads = kThreads}, args,
                        static_cast<CUstream>(stream));
}

}  // namespace step
}  // namespace kiai::train
