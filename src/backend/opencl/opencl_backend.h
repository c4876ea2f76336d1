// Kernels for any GPU with an OpenCL driver, which is loaded on demand.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/config.h"

namespace kiai::backend {

struct OpenClDeviceInfo {
  std::string name;
  bool is_gpu = false;
  bool is_nvidia = false;
  int listed_as = 0;  // Its number in the drivers' own order, which other programs go by.
};

// Of all drivers, as `--gpus` numbers them: cards first, then integrated GPUs, then the rest.
// Throws NoDevice if there is none.
std::vector<OpenClDeviceInfo> opencl_devices();

// Throws, with the cause, if the kernels lack one of the ops. It needs no device.
void require_opencl_support(const net::Graph& graph);

// Throws NoDevice, or Error if there is a device that cannot be used.
std::unique_ptr<Backend> make_opencl_backend(const BackendConfig& config, int device);

// Times every tile on the config's devices, and keeps the fastest for later starts. Returns a
// report.
std::string tune_opencl(const BackendConfig& config, const net::Graph& graph, go::BoardSize size);

}  // namespace kiai::backend
