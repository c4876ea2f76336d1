#include "train/learner/cuda/step_kernels.h"

#include <map>
#include <mutex>

#include "backend/cuda/device.h"

namespace kiai::train {

std::string_view step_fatbin();
std::string_view step_conv_fatbin();
std::string_view step_weight_gradients_fatbin();

namespace step {
namespace {

namespace cuda = backend::cuda;

class LoadedKernels {
 public:
  explicit LoadedKernels(int card) : device_(card) {
    CUmodule module = device_.load_module(step_fatbin());
#define KIAI_ADD_KERNEL(name) add(module, #name);
    KIAI_STEP_KERNELS(KIAI_ADD_KERNEL)
    if (!is_hopper()) return;

    module = device_.load_module(step_conv_fatbin());
    add(module, "arrange_weights");
#define KIAI_ADD_CONV(inputs, outputs, side)                                                    \
  for (const char* name :                                                                       \
       {"conv_" #inputs "_" #outputs "_" #side, "conv_back_" #inputs "_" #outputs "_" #side}) { \
    add(module, name, ConvShape{inputs, outputs, side}.shared_bytes());                         \
  }
    KIAI_STEP_CONVS(KIAI_ADD_CONV)

    module = device_.load_module(step_weight_gradients_fatbin());
    add(module, "sum_weight_gradients", WeightGradientShape::kSharedBytes);
    add(module, "finish_weight_gradients");
  }

  const cuda::Device& device() const { return device_; }
  bool is_hopper() const { return device_.compute_capability() == 90; }
  CUfunction function(std::string_view name) const { return functions_.at(name); }

 private:
  void add(CUmodule module, const char* name, int shared_bytes = 0) {
    CUfunction function = functions_[name] = cuda::find_kernel(module, name);
    cuda::check(cuda::driver().cuFuncSetAttribute(
                    function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
                "reserve shared memory");
  }

  cuda::Device device_;
  std::map<std::string_view, CUfunction> functions_;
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

bool has_conv_kernels(int card) { return kernels_on(card).is_hopper(); }

int multiprocessors(int card) {
  return kernels_on(card).device().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

void launch(std::string_view kernel, Grid grid, void* args, int card, void* stream) {
  const LoadedKernels& loaded = kernels_on(card);
  loaded.device().bind();
  cuda::launch(loaded.function(kernel),
               {grid.blocks, grid.blocks_y, grid.threads, grid.shared_bytes}, args,
               static_cast<CUstream>(stream));
}

}  // namespace step
}  // namespace kiai::train
