// The part of the CUDA driver API that kiai uses. Every call does its work at once.
#include "backend/cuda/driver.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "emulator/block.h"
#include "emulator/fatbin.h"
#include "emulator/kernels.h"
#include "emulator/memory.h"
#include "emulator/settings.h"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name):
// cuda.h chose the names.

struct CUctx_st {
  int card = 0;
  std::int64_t kernels_launched = 0;
  std::int64_t kernels_started_early = 0;
};

struct CUfunc_st {
  const kiai::emulator::KernelCode* code;
  CUcontext context;
  int max_shared_bytes = 48 * 1024;
};

struct CUmod_st {
  std::deque<CUfunc_st> functions;
};

struct CUgraphNode_st {
  CUDA_KERNEL_NODE_PARAMS params;
  std::string args;
  CUgraphNode after = nullptr;
  bool starts_early = false;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  CUcontext context;
};
struct CUevent_st {
  CUcontext context;
};

namespace kiai::emulator {
namespace {

std::mutex driver_mutex;
std::map<int, CUctx_st> contexts;
thread_local CUcontext bound = nullptr;

int capability(int card) { return settings().cards.at(card); }

int shared_limit(int card) {
  return 1024 * (capability(card) == 90 ? 227 : capability(card) >= 80 ? 99 : 64);
}

void* pointer_to(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUresult launch(const CUgraphNode_st& node, CUstream stream) {
  const CUDA_KERNEL_NODE_PARAMS& params = node.params;
  if (params.func->context != bound || (stream != nullptr && stream->context != bound))
    return CUDA_ERROR_INVALID_HANDLE;
  const int shared_bytes = static_cast<int>(params.sharedMemBytes);
  if (params.gridDimX == 0 || params.gridDimY == 0 || params.gridDimY > 65'535 ||
      params.blockDimX > 1024 || params.blockDimX % 32 != 0 ||
      shared_bytes > params.func->max_shared_bytes) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const std::scoped_lock lock(driver_mutex);
  ++bound->kernels_launched;
  if (node.starts_early) ++bound->kernels_started_early;
  Place place{.block_size = {params.blockDimX, 1}, .grid_size = {params.gridDimX, params.gridDimY}};
  for (place.block.y = 0; place.block.y < params.gridDimY; ++place.block.y) {
    for (place.block.x = 0; place.block.x < params.gridDimX; ++place.block.x) {
      run_block(place, shared_bytes, node.starts_early, params.func->code->takes_host_memory,
                [&] { params.func->code->run(node.args.data()); });
    }
  }
  return CUDA_SUCCESS;
}

CUgraphNode_st node_of(const CUDA_KERNEL_NODE_PARAMS& params) {
  return {params,
          {static_cast<const char*>(params.kernelParams[0]), params.func->code->args_bytes}};
}

template <class T, class Value>
CUresult answer(T* result, Value value) {
  *result = value;
  return CUDA_SUCCESS;
}

template <class T>
CUresult destroy(T* object) {
  delete object;
  return CUDA_SUCCESS;
}

}  // namespace

int default_multiprocessors() {
  const char* count = std::getenv("KIAI_EMULATED_MULTIPROCESSORS");
  return count != nullptr ? std::stoi(count) : 3;
}

int default_driver_version() {
  const char* version = std::getenv("KIAI_EMULATED_CUDA");
  return version != nullptr ? std::stoi(version) : 99'000;
}

Settings& settings() {
  static Settings machine;
  return machine;
}

std::atomic<bool>& is_faulty() {
  static std::atomic<bool> faulty;
  return faulty;
}

std::int64_t kernels_launched(int card) {
  const std::scoped_lock lock(driver_mutex);
  return contexts[card].kernels_launched;
}

std::int64_t kernels_started_early(int card) {
  const std::scoped_lock lock(driver_mutex);
  return contexts[card].kernels_started_early;
}

}  // namespace kiai::emulator

using namespace kiai::emulator;

extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  return settings().cards.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) { return answer(version, settings().driver_version); }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, nullptr); }

CUresult cuDeviceGetCount(int* count) { return answer(count, settings().cards.size()); }
CUresult cuDeviceGet(CUdevice* device, int number) { return answer(device, number); }
CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  (void)std::snprintf(name, length, "%s sm_%d", settings().brand.c_str(), capability(device));
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const std::map<CUdevice_attribute, int> known{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, capability(device) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, capability(device) % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, settings().multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, shared_limit(device)}};
  return answer(value, known.at(attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const std::scoped_lock lock(driver_mutex);
  contexts[device].card = device;
  return answer(context, &contexts[device]);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return answer(&bound, context); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const CUresult result = check_fatbin(image, capability(bound->card), settings().driver_version);
  return result == CUDA_SUCCESS ? answer(module, new CUmod_st) : result;
}
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const KernelCode* code = find_code(name);
  if (code == nullptr || (code->needs_hopper && capability(bound->card) != 90)) {
    return CUDA_ERROR_NOT_FOUND;
  }
  return answer(function, &module->functions.emplace_back(CUfunc_st{code, bound}));
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_SUCCESS;
  if (value > shared_limit(function->context->card)) return CUDA_ERROR_INVALID_VALUE;
  return answer(&function->max_shared_bytes, value);
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  if (attribute != CU_FUNC_ATTRIBUTE_PTX_VERSION) return CUDA_ERROR_NOT_SUPPORTED;
  return answer(value, capability(function->context->card));
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  const std::scoped_lock lock(driver_mutex);
  *address = reinterpret_cast<CUdeviceptr>(allocate(bytes, /*is_on_card=*/true));
  return *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}
CUresult cuMemGetInfo(size_t* available, size_t* total) {
  const std::scoped_lock lock(driver_mutex);
  *total = settings().memory_bytes;
  return answer(available, free_bytes_on_card());
}
CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  const std::scoped_lock lock(driver_mutex);
  return answer(pointer, allocate(bytes, /*is_on_card=*/false));
}
CUresult cuMemFreeHost(void* pointer) {
  const std::scoped_lock lock(driver_mutex);
  release(pointer);
  return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr address) { return cuMemFreeHost(pointer_to(address)); }

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream /*stream*/) {
  const std::scoped_lock lock(driver_mutex);
  allocation_of(pointer_to(to), bytes).is_uploaded = true;
  std::memcpy(pointer_to(to), from, bytes);
  return CUDA_SUCCESS;
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream /*stream*/) {
  const std::scoped_lock lock(driver_mutex);
  allocation_of(pointer_to(to), bytes).is_uploaded = false;
  std::memset(pointer_to(to), value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned /*flags*/, int /*priority*/) {
  return answer(stream, new CUstream_st{bound});
}
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamSynchronize(CUstream /*stream*/) { return CUDA_SUCCESS; }

// kiai has events only to sleep on, so one that would spin is a mistake.
CUresult cuEventCreate(CUevent* event, unsigned flags) {
  if ((flags & CU_EVENT_BLOCKING_SYNC) == 0) return CUDA_ERROR_INVALID_VALUE;
  return answer(event, new CUevent_st{bound});
}
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return event->context == stream->context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}
CUresult cuEventSynchronize(CUevent /*event*/) { return CUDA_SUCCESS; }

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** args, void** /*extra*/) {
  return launch(
      node_of({function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, args}),
      stream);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) { return answer(graph, new CUgraph_st); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t dependency_count, const CUDA_KERNEL_NODE_PARAMS* params) {
  if (dependency_count > 1) return CUDA_ERROR_NOT_SUPPORTED;
  CUgraphNode_st& added = graph->nodes.emplace_back(node_of(*params));
  if (dependency_count == 1) added.after = *dependencies;
  return answer(node, &added);
}
CUresult cuGraphAddDependencies_v2(CUgraph /*graph*/, const CUgraphNode* from,
                                   const CUgraphNode* to, const CUgraphEdgeData* edge,
                                   size_t count) {
  if (count != 1) return CUDA_ERROR_NOT_SUPPORTED;
  (*to)->starts_early = edge->type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
  return answer(&(*to)->after, *from);
}
// Only a chain has one order.
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long /*flags*/) {
  for (std::size_t i = 1; i < graph->nodes.size(); ++i) {
    if (graph->nodes[i].after != &graph->nodes[i - 1]) return CUDA_ERROR_NOT_SUPPORTED;
  }
  return answer(executable, new CUgraphExec_st{*graph});
}
CUresult cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  for (const CUgraphNode_st& node : executable->nodes) {
    if (const CUresult result = launch(node, stream); result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

}  // extern "C"

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
