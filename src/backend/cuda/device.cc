#include "backend/cuda/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/numeric.h"
#include "base/stopwatch.h"

namespace kiai::backend::cuda {

int Device::count() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "identify itself");
  return count;
}

Device::Device(int number, bool keeps_spare_blocks) : keeps_spare_blocks_(keeps_spare_blocks) {
  if (number >= count()) {
    throw Error(fmt::format("there is no GPU {}; --gpus takes numbers below {}", number, count()));
  }
  check(driver().cuDeviceGet(&device_, number), "identify itself");
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size(), device_), "identify itself");
  name_ = name.data();
  compute_capability_ = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  check(driver().cuDevicePrimaryCtxRetain(&context_, device_), "open a context");
  bind();
}

Device::~Device() {
  bind();
  free_spare_blocks();
  for (CUmodule module : modules_) driver().cuModuleUnload(module);
  driver().cuDevicePrimaryCtxRelease(device_);
}

// The driver has no attribute for this. Of the Turing cards, only those named RTX or Tesla have
// them.
bool Device::has_tensor_cores() const {
  return compute_capability_ > 75 || name_.find("RTX") != std::string::npos ||
         name_.find("Tesla") != std::string::npos;
}

int Device::attribute(CUdevice_attribute attribute) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, attribute, device_), "identify itself");
  return value;
}

// It does not throw, because destructors call it. A failure shows up in the call that follows.
void Device::bind() const { driver().cuCtxSetCurrent(context_); }

CUmodule Device::load_module(std::string_view fatbin) {
  CUmodule module = nullptr;
  const CUresult result = driver().cuModuleLoadData(&module, fatbin.data());
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    throw Error(fmt::format(
        "this kiai has no machine code for the {}, and the NVIDIA driver is too old to compile it; "
        "update the driver to one for CUDA {}.{}",
        name_, CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10));
  }
  check(result, "load kiai's kernels");
  const std::scoped_lock lock(mutex_);
  return modules_.emplace_back(module);
}

std::size_t Device::free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(driver().cuMemGetInfo(&available, &total), "tell its free memory");
  const std::scoped_lock lock(mutex_);
  for (const auto& [bytes, block] : spare_blocks_) available += bytes;
  return available;
}

void Device::warn_of_low_memory(int batch_size, int boards_at_once) {
  std::call_once(low_memory_warning_, log_line,
                 fmt::format("The {} is short of memory, so a batch of {} runs {} at a time", name_,
                             batch_size, boards_at_once));
}

CUdeviceptr Device::acquire(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto spare = spare_blocks_.extract(bytes)) return spare.mapped();
  CUdeviceptr block = 0;
  if (driver().cuMemAlloc(&block, bytes) == CUDA_SUCCESS) return block;
  free_spare_blocks();
  const CUresult result = driver().cuMemAlloc(&block, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw OutOfDeviceMemory(fmt::format(
        "the {} lacks {} MB of memory; close other programs that use it, or take a smaller net",
        name_, ceil_div<std::size_t>(bytes, 1 << 20)));
  }
  check(result, "allocate memory");
  return block;
}

void Device::release(CUdeviceptr block, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  spare_blocks_.emplace(bytes, block);
  if (keeps_spare_blocks_) return;
  bind();
  free_spare_blocks();
}

void Device::free_spare_blocks() {
  for (const auto& [bytes, block] : spare_blocks_) driver().cuMemFree(block);
  spare_blocks_.clear();
}

DeviceMemory::DeviceMemory(Device& device, std::size_t bytes)
    : device_(device), bytes_(std::max<std::size_t>(bytes, 1)), address_(device.acquire(bytes_)) {}

DeviceMemory::DeviceMemory(Device& device, std::string_view content)
    : DeviceMemory(device, content.size()) {
  Stream stream;
  stream.upload(address_, content);
  stream.wait();
}

void* allocate_pinned_bytes(std::size_t bytes) {
  void* memory = nullptr;
  check(
      driver().cuMemHostAlloc(&memory, std::max<std::size_t>(bytes, 1), CU_MEMHOSTALLOC_DEVICEMAP),
      "pin host memory");
  return memory;
}

CUfunction find_kernel(CUmodule module, const char* name) {
  CUfunction kernel = nullptr;
  check(driver().cuModuleGetFunction(&kernel, module, name), "find a kernel");
  return kernel;
}

void launch(CUfunction kernel, LaunchShape shape, void* args, CUstream stream) {
  check(driver().cuLaunchKernel(kernel, shape.blocks_x, shape.blocks_y, 1, shape.threads, 1, 1,
                                shape.shared_bytes, stream, &args, nullptr),
        "launch a kernel");
}

Stream::Stream(bool is_urgent) {
  check(driver().cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, is_urgent ? -1 : 0),
        "create a stream");
  check(driver().cuEventCreate(&done_, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
        "create an event");
}

Stream::~Stream() {
  driver().cuStreamSynchronize(stream_);
  driver().cuStreamDestroy(stream_);
  driver().cuEventDestroy(done_);
}

void Stream::upload(CUdeviceptr to, std::string_view bytes) {
  check(driver().cuMemcpyHtoDAsync(to, bytes.data(), bytes.size(), stream_), "receive data");
}

void Stream::clear(const DeviceMemory& memory) {
  check(driver().cuMemsetD8Async(memory.address(), 0, memory.bytes(), stream_), "clear memory");
}

// The driver spins on a core while it waits for a stream, but sleeps on a blocking event.
// Waking takes about 0.1 ms, for which the card stands idle unless it has other work.
void Stream::wait(bool is_alone) {
  const double long_wait_seconds = is_alone ? 5e-3 : 1e-3;
  const Stopwatch waited;
  if (expects_long_wait_) {
    check(driver().cuEventRecord(done_, stream_), "run the net");
    check(driver().cuEventSynchronize(done_), "run the net");
  } else {
    check(driver().cuStreamSynchronize(stream_), "run the net");
  }
  expects_long_wait_ = waited.seconds() > long_wait_seconds;
}

std::size_t append_aligned(std::string& image, std::string_view bytes) {
  const auto offset = round_up<std::size_t>(image.size(), 128);
  image.resize(offset);
  image += bytes;
  return offset;
}

}  // namespace kiai::backend::cuda
