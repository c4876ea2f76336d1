#include "backend/cuda/driver.h"

#include <fmt/format.h>

#include "backend/cuda/cuda_backend.h"

namespace kiai::backend::cuda {
namespace {

template <class Function>
void look_up(const SharedLibrary& library, const char* symbol, Function& function) {
  if (!library.look_up(symbol, function)) {
    throw Error(fmt::format("the NVIDIA driver lacks {}; update the driver", symbol));
  }
}

std::string describe(const Driver& api, CUresult result) {
  const char* text = nullptr;
  api.cuGetErrorString(result, &text);
  return text != nullptr ? text : fmt::format("CUDA status {}", static_cast<int>(result));
}

// Machine code runs on every driver of the major version that compiled it.
void require_recent(const Driver& api) {
  constexpr int kMajor = CUDA_VERSION / 1000;
  int version = 0;
  if (api.cuDriverGetVersion(&version) != CUDA_SUCCESS || version / 1000 >= kMajor) return;
  throw Error(fmt::format(
      "the NVIDIA driver supports CUDA {}.{}, and this kiai needs {}; update the driver to {}",
      version / 1000, version % 1000 / 10, kMajor,
      kMajor == 12 ? "525 or later" : "580 or later, or build kiai with CUDA 12"));
}

Driver load_driver() {
  const SharedLibrary library(kNvidiaDriver);
  if (!library) throw NoDevice(fmt::format("no NVIDIA driver is installed ({})", library.name()));

  Driver api;
#define KIAI_QUOTE(symbol) #symbol
#define KIAI_LOOK_UP(name) look_up(library, KIAI_QUOTE(name), api.name);
  KIAI_LOOK_UP(cuDriverGetVersion)
  require_recent(api);
  KIAI_CUDA_FUNCTIONS(KIAI_LOOK_UP)
  library.look_up("cuGraphAddDependencies_v2", api.add_graph_edges);

  const CUresult started = api.cuInit(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) {
    throw NoDevice("the NVIDIA driver finds no card");
  }
  if (started != CUDA_SUCCESS) {
    throw Error(fmt::format("the NVIDIA driver does not start: {}", describe(api, started)));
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

}  // namespace kiai::backend::cuda
