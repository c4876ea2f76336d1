// Built in place of the back end when there are no OpenCL headers.
#include "backend/opencl/opencl_backend.h"

namespace kiai::backend {
namespace {

[[noreturn]] void lack_opencl() {
  throw NoDevice(
      "this kiai was built without OpenCL; install its headers (on Debian: apt-get install "
      "opencl-c-headers), then build again with ./run.sh");
}

}  // namespace

std::vector<OpenClDeviceInfo> opencl_devices() { lack_opencl(); }

std::unique_ptr<Backend> make_opencl_backend(const BackendConfig& /*config*/, int /*device*/) {
  lack_opencl();
}

std::string tune_opencl(const BackendConfig& /*config*/, const net::Graph& /*graph*/,
                        go::BoardSize /*size*/) {
  lack_opencl();
}

}  // namespace kiai::backend
