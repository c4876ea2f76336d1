// Which compiled code a real driver would load. The emulator runs the kernels' source either way.
#pragma once

#include <cuda.h>

namespace kiai::emulator {

// What cuModuleLoadData answers for a card such as 86, with a driver for a CUDA such as 12020.
CUresult check_fatbin(const void* fatbin, int capability, int driver_version);

}  // namespace kiai::emulator
