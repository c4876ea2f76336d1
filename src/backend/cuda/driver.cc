#include "backend/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "backend/cuda/cuda_backend.h"

namespace kiai::cuda {
namespace {

template <class Function>
void look_up(void* library, const char* symbol, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(library, symbol));
  if (function == nullptr) {
    throw Error(fmt::format("the NVIDIA driver lacks {}; update the driver", symbol));
  }
}

std::string describe(const Driver& api, CUresult result) {
  const char* text = nullptr;
  api.cuGetErrorString(result, &text);
  return text != nullptr ? text : fmt::format("CUDA status {}", static_cast<int>(result));
}

Driver load_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw NoCudaDevice("no NVIDIA driver is installed (libcuda.so.1)");

  Driver api;
#define KIAI_QUOTE(symbol) #symbol
#define KIAI_LOOK_UP(name) look_up(library, KIAI_QUOTE(name), api.name);
  KIAI_CUDA_FUNCTIONS(KIAI_LOOK_UP)

  const CUresult started = api.cuInit(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) {
    throw NoCudaDevice("the NVIDIA driver finds no card");
  }
  if (started != CUDA_SUCCESS) {
    throw Error(fmt::format("the NVIDIA driver does not start: {}", describe(api, started)));
  }
  int version = 0;
  api.cuDriverGetVersion(&version);
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw Error(fmt::format(
        "the NVIDIA driver supports CUDA {}, and this kiai was built with CUDA {}; update the "
        "driver, or build with the older nvcc",
        version / 1000, CUDA_VERSION / 1000));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load_driver();
  return api;
}

void check(CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  throw Error(fmt::format("the GPU failed to {}: {}", action, describe(driver(), result)));
}

}  // namespace kiai::cuda
