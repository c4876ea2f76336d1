// One OpenCL device, its programs and its queues.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backend/config.h"
#include "backend/opencl/api.h"

namespace kiai::backend::opencl {

// In a work-group of every plain kernel but the product. Even phones allow this many.
inline constexpr int kGroupItems = 64;
// The queries in a work-group of the attention for tensor cores, which has two items for each.
inline constexpr int kMmaQueries = 128;

struct DeviceProperties {
  cl_device_id id = nullptr;
  std::string name;
  std::string driver;
  bool is_gpu = false;
  bool is_nvidia = false;
  bool has_mma = false;  // NVIDIA's tensor cores, from Ampere on.
  int listed_as = 0;
  bool shares_memory = false;
  int compute_units = 0;
  int most_items = 0;  // In a work-group.
  std::int64_t memory_bytes = 0;
  std::int64_t largest_buffer = 0;
};

// In the order of opencl_devices().
std::vector<DeviceProperties> list_devices();

using Buffer = Owned<cl_mem>;

// Any thread may use it.
class Device {
 public:
  Device(DeviceProperties properties, bool is_fp16);

  const DeviceProperties& properties() const { return properties_; }
  cl_context context() const { return context_.get(); }
  bool is_fp16() const { return is_fp16_; }
  bool uses_mma() const { return is_fp16_ && properties_.has_mma; }
  int real_bytes() const { return is_fp16_ ? 2 : 4; }

  Buffer allocate(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const;
  Buffer upload(std::span<const float> values) const;

  // Each is built when first asked for. Drivers keep what they build for later starts.
  cl_program general_program() const;
  cl_program product_program(const std::string& tile_defines, bool has_extras) const;
  cl_program attention_program(int key_width, int value_width) const;
  // These need fp16. Without tensor cores they are right, but very slow.
  cl_program mma_product_program(const std::string& tile_defines, bool has_extras) const;
  cl_program mma_attention_program(int key_width, int value_width) const;

 private:
  cl_program program(const std::vector<std::string_view>& sources,
                     const std::string& defines) const;

  DeviceProperties properties_;
  bool is_fp16_;
  Owned<cl_context> context_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Owned<cl_program>> programs_by_defines_;
};

// Throws NoDevice if there is none of that number.
Device open_device(int number, Precision precision);

struct Grid {
  std::array<int, 3> groups;
  int group_items = kGroupItems;
};

// Work that runs in order. It belongs to one thread at a time, and so do its kernels' arguments.
class Queue {
 public:
  explicit Queue(const Device& device);
  ~Queue() { api().clFinish(get()); }

  cl_command_queue get() const { return queue_.get(); }

  // Arguments are cl_mem, which may be null, int or float.
  template <class... Arguments>
  void launch(cl_program program, const char* name, const Grid& grid, Arguments... arguments) {
    cl_kernel kernel = kernel_of(program, name);
    cl_uint index = 0;
    (set_argument(kernel, index++, arguments), ...);
    enqueue(kernel, grid);
  }

  // For a kernel of the general program whose first argument is its number of items.
  template <class... Arguments>
  void launch_items(const char* name, int items, Arguments... arguments) {
    if (items == 0) return;
    launch(general_, name, {{(items - 1) / kGroupItems + 1, 1, 1}}, items, arguments...);
  }

  // The memory must stay until the next wait.
  void write(cl_mem to, std::span<const std::byte> from) const;
  void read(cl_mem from, std::span<std::byte> to) const;
  void flush() const { check(api().clFlush(get()), "start"); }
  void wait() const { check(api().clFinish(get()), "run the net"); }

 private:
  template <class T>
    requires std::is_same_v<T, cl_mem> || std::is_same_v<T, int> || std::is_same_v<T, float>
  static void set_argument(cl_kernel kernel, cl_uint index, T value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed by its handle.
    check(api().clSetKernelArg(kernel, index, sizeof(T), static_cast<const void*>(&value)),
          "take an argument");
  }

  cl_kernel kernel_of(cl_program program, const char* name);
  void enqueue(cl_kernel kernel, const Grid& grid) const;

  cl_program general_;
  Owned<cl_command_queue> queue_;
  std::map<std::pair<cl_program, std::string_view>, Owned<cl_kernel>> kernels_;
};

// An array on the device and its twin on the host, which is pinned so that copies do not block.
class Mirrored {
 public:
  // `queue` outlives it.
  Mirrored(const Device& device, const Queue& queue, std::size_t bytes);
  Mirrored(const Mirrored&) = delete;
  Mirrored& operator=(const Mirrored&) = delete;
  ~Mirrored();

  template <class T>
  T* on_host() const {
    return static_cast<T*>(mapped_);
  }
  cl_mem on_device() const { return on_device_.get(); }

  void send(std::size_t bytes) const { queue_.write(on_device(), {on_host<std::byte>(), bytes}); }
  void fetch(std::size_t bytes) const { queue_.read(on_device(), {on_host<std::byte>(), bytes}); }

 private:
  const Queue& queue_;
  Buffer on_device_;
  Buffer pinned_;
  void* mapped_;
};

}  // namespace kiai::backend::opencl
