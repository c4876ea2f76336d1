// The CUDA driver API, looked up at run time so that kiai links no CUDA library.
#pragma once

#include <cuda.h>

#include <string_view>

namespace kiai::backend::cuda {

// CUDA 12.0 has all of these. cuda.h maps several to versioned symbols; the members follow it.
// clang-format off
#define KIAI_CUDA_FUNCTIONS(X)                                                          \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetName) \
  X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)      \
  X(cuCtxSetCurrent) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)       \
  X(cuFuncSetAttribute) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost)   \
  X(cuMemcpyHtoDAsync) X(cuStreamCreateWithPriority) X(cuStreamDestroy)                 \
  X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventDestroy)             \
  X(cuStreamSynchronize) X(cuLaunchKernel) X(cuDeviceGetCount) X(cuFuncGetAttribute)    \
  X(cuMemsetD8Async) X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode)         \
  X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphExecDestroy) X(cuMemGetInfo)
// clang-format on

struct Driver {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define KIAI_CUDA_MEMBER(name) decltype(&::name) name = nullptr;
  KIAI_CUDA_FUNCTIONS(KIAI_CUDA_MEMBER)
#undef KIAI_CUDA_MEMBER
  // Adds edges that let kernels overlap. Null before CUDA 12.3.
  decltype(&::cuGraphAddDependencies_v2) add_graph_edges = nullptr;
};

// Loads and initialises the driver on first use. Throws as make_cuda_backend does.
const Driver& driver();

// Throws unless `result` is success. `action` completes "the GPU failed to ...".
void check(CUresult result, std::string_view action);

}  // namespace kiai::backend::cuda
