#include "backend/opencl/api.h"

#include <fmt/format.h>

#include "backend/backend.h"
#include "base/os/shared_library.h"

namespace kiai::backend::opencl {
namespace {

Api load_api() {
  const SharedLibrary library({"libOpenCL.so.1", "libOpenCL.so", "OpenCL.dll"});
  if (!library) {
    throw NoDevice(
        fmt::format("OpenCL is not installed ({}); your GPU's driver brings it, on Debian with "
                    "ocl-icd-libopencl1",
                    library.name()));
  }
  Api loaded;
#define KIAI_OPENCL_LOOK_UP(function)                                                      \
  if (!library.look_up(#function, loaded.function)) {                                      \
    throw Error(fmt::format("{} lacks " #function "; update the driver", library.name())); \
  }
  KIAI_OPENCL_FUNCTIONS(KIAI_OPENCL_LOOK_UP)
#undef KIAI_OPENCL_LOOK_UP
  return loaded;
}

}  // namespace

const Api& api() {
  static const Api loaded = load_api();
  return loaded;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const bool lacks_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
                            status == CL_INVALID_BUFFER_SIZE;
  throw Error(fmt::format(
      "the OpenCL device failed to {} (status {}); {}, or use --backend cpu", action, status,
      lacks_memory ? "it may be out of memory, so try a smaller net" : "update its driver"));
}

}  // namespace kiai::backend::opencl
