// One card and the resources on it. A Device may be used from any thread and must outlive them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "backend/cuda/driver.h"
#include "base/error.h"

namespace kiai::backend::cuda {

class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

// Shares the card's primary context with LibTorch, so that training and self-play run side by
// side and not in time slices.
class Device {
 public:
  static int count();

  explicit Device(int number, bool keeps_spare_blocks = true);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const std::string& name() const { return name_; }
  // 90 for Hopper.
  int compute_capability() const { return compute_capability_; }
  // A card without them, such as a GTX 16, runs their instructions too, but slowly.
  bool has_tensor_cores() const;
  int attribute(CUdevice_attribute attribute) const;

  // Makes this card the calling thread's. Every other call needs that first.
  void bind() const;

  // The module stays loaded as long as the device.
  CUmodule load_module(std::string_view fatbin);

  std::size_t free_bytes();
  // Only the first call on each device prints, since every batch would say the same.
  void warn_of_low_memory(int batch_size, int boards_at_once);
  // Freeing device memory waits for all work on the card, and self-play drops a net every few
  // seconds, so blocks are kept for the next request of the same size.
  CUdeviceptr acquire(std::size_t bytes);
  void release(CUdeviceptr block, std::size_t bytes);

 private:
  void free_spare_blocks();

  bool keeps_spare_blocks_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  std::string name_;
  int compute_capability_ = 0;
  std::once_flag low_memory_warning_;
  std::mutex mutex_;
  std::vector<CUmodule> modules_;
  std::multimap<std::size_t, CUdeviceptr> spare_blocks_;
};

class DeviceMemory {
 public:
  DeviceMemory(Device& device, std::size_t bytes);
  // Returns once `content` is on the card.
  DeviceMemory(Device& device, std::string_view content);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() { device_.release(address_, bytes_); }

  CUdeviceptr address() const { return address_; }
  std::size_t bytes() const { return bytes_; }

  // For kernel arguments; the host must not dereference it.
  template <class T>
  T* at(std::size_t byte_offset) const {
    return reinterpret_cast<T*>(address_ + byte_offset);  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  Device& device_;
  std::size_t bytes_;
  CUdeviceptr address_;
};

// Host memory that kernels read and write directly, at the same address.
struct FreePinned {
  void operator()(void* memory) const { driver().cuMemFreeHost(memory); }
};
template <class T>
using Pinned = std::unique_ptr<T, FreePinned>;

void* allocate_pinned_bytes(std::size_t bytes);

template <class T>
Pinned<T> allocate_pinned(std::size_t count) {
  return Pinned<T>(static_cast<T*>(allocate_pinned_bytes(count * sizeof(T))));
}

CUfunction find_kernel(CUmodule module, const char* name);

struct LaunchShape {
  int blocks_x = 1;
  int blocks_y = 1;
  int threads = 1;
  int shared_bytes = 0;
};

// Every kernel takes one struct, and `args` points to it.
void launch(CUfunction kernel, LaunchShape shape, void* args, CUstream stream);

// Independent of every other stream, LibTorch's default one included.
class Stream {
 public:
  // The blocks of an urgent stream start before those that wait in other streams.
  explicit Stream(bool is_urgent = false);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  // Waits for its work.
  ~Stream();

  template <class Args>
  void launch(CUfunction kernel, LaunchShape shape, Args args) {
    cuda::launch(kernel, shape, &args, stream_);
  }
  void upload(CUdeviceptr to, std::string_view bytes);
  void clear(const DeviceMemory& memory);
  // Sleeps, unless the last wait was so short that waking up would cost a share of it. `is_alone`
  // says that the card has no other work.
  void wait(bool is_alone = false);

  CUstream handle() const { return stream_; }

 private:
  CUstream stream_ = nullptr;
  CUevent done_ = nullptr;
  bool expects_long_wait_ = true;
};

// Appends to a host image of device memory, and returns the aligned offset of what it added.
std::size_t append_aligned(std::string& image, std::string_view bytes);

}  // namespace kiai::backend::cuda
