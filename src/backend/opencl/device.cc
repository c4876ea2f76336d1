#include "backend/opencl/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "backend/backend.h"
#include "base/text/text.h"
#include "go/types.h"

namespace kiai::backend {

std::string_view opencl_attention();
std::string_view opencl_common();
std::string_view opencl_mma_attention();
std::string_view opencl_mma_product();
std::string_view opencl_pointwise();
std::string_view opencl_product();
std::string_view opencl_reductions();
std::string_view opencl_rotations();
std::string_view opencl_warp();
std::string_view opencl_winograd();

namespace opencl {
namespace {

// For a query that fills an array, and first tells its length. A failure counts as nothing found.
template <class T, class Count>
std::vector<T> query_all(const auto& query) {
  Count count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> found(count);
  return query(count, found.data(), nullptr) == CL_SUCCESS ? found : std::vector<T>();
}

std::string query_text(const auto& query) {
  std::vector<char> letters = query_all<char, std::size_t>(query);
  letters.push_back(0);
  return std::string(trim(letters.data()));
}

template <class T>
T number_about(cl_device_id id, cl_device_info what) {
  T value{};
  api().clGetDeviceInfo(id, what, sizeof value, &value, nullptr);
  return value;
}

DeviceProperties properties_of(cl_device_id id) {
  constexpr cl_uint kNvidiaVendor = 0x10de;
  constexpr cl_device_info kNvidiaMajorCapability = 0x4000;  // Of cl_nv_device_attribute_query.
  const bool is_nvidia = number_about<cl_uint>(id, CL_DEVICE_VENDOR_ID) == kNvidiaVendor;
  const auto text_about = [id](cl_device_info what) {
    return query_text(std::bind_front(api().clGetDeviceInfo, id, what));
  };
  return {
      .id = id,
      .name = text_about(CL_DEVICE_NAME),
      .driver = text_about(CL_DRIVER_VERSION),
      .is_gpu = (number_about<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .is_nvidia = is_nvidia,
      .has_mma = is_nvidia && number_about<cl_uint>(id, kNvidiaMajorCapability) >= 8,
      .shares_memory = number_about<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      .compute_units = static_cast<int>(number_about<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .most_items = static_cast<int>(number_about<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .memory_bytes = number_about<cl_long>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer = number_about<cl_long>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
}

std::vector<DeviceProperties> find_devices() {
  std::vector<DeviceProperties> devices;
  int listed = 0;
  for (cl_platform_id platform : query_all<cl_platform_id, cl_uint>(api().clGetPlatformIDs)) {
    for (cl_device_id id : query_all<cl_device_id, cl_uint>(
             std::bind_front(api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))) {
      if (number_about<cl_bool>(id, CL_DEVICE_AVAILABLE) != CL_FALSE) {
        devices.emplace_back(properties_of(id)).listed_as = listed;
      }
      ++listed;
    }
  }
  std::ranges::stable_sort(devices, {}, [](const DeviceProperties& device) {
    return std::tuple(!device.is_gpu, device.shares_memory);
  });
  return devices;
}

std::string product_defines(const std::string& tile_defines, bool has_extras) {
  return fmt::format("{} -DHAS_EXTRAS={:d}", tile_defines, has_extras);
}

std::string head_defines(int key_width, int value_width) {
  return fmt::format("-DKEY_WIDTH={} -DVALUE_WIDTH={} -DMAX_SIDE={}", key_width, value_width,
                     go::kMaxSide);
}

}  // namespace

std::vector<DeviceProperties> list_devices() {
  // Listed once, because in some drivers these calls are not thread-safe.
  static const std::vector<DeviceProperties> devices = find_devices();
  if (!devices.empty()) return devices;
  throw NoDevice(
      "OpenCL finds no device; install your GPU's OpenCL driver, or name its library in "
      "OCL_ICD_VENDORS or, with Khronos's loader, OCL_ICD_FILENAMES");
}

Device::Device(DeviceProperties properties, bool is_fp16)
    : properties_(std::move(properties)),
      is_fp16_(is_fp16),
      context_(
          create("start", api().clCreateContext, nullptr, 1, &properties_.id, nullptr, nullptr)) {}

Buffer Device::allocate(std::size_t bytes, cl_mem_flags flags) const {
  return create("allocate memory", api().clCreateBuffer, context(), flags,
                std::max<std::size_t>(bytes, 1), nullptr);
}

Buffer Device::upload(std::span<const float> values) const {
  if (values.empty()) return nullptr;
  return create("take the weights", api().clCreateBuffer, context(),
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size_bytes(),
                const_cast<float*>(values.data()));
}

cl_program Device::general_program() const {
  return program({opencl_pointwise(), opencl_reductions(), opencl_winograd()}, "");
}

cl_program Device::product_program(const std::string& tile_defines, bool has_extras) const {
  return program({opencl_product()}, product_defines(tile_defines, has_extras));
}

cl_program Device::attention_program(int key_width, int value_width) const {
  return program({opencl_rotations(), opencl_attention()}, head_defines(key_width, value_width));
}

cl_program Device::mma_product_program(const std::string& tile_defines, bool has_extras) const {
  return program({opencl_warp(), opencl_mma_product()},
                 fmt::format("{} -DHAS_PTX={:d}", product_defines(tile_defines, has_extras),
                             properties_.has_mma));
}

cl_program Device::mma_attention_program(int key_width, int value_width) const {
  return program({opencl_warp(), opencl_rotations(), opencl_mma_attention()},
                 fmt::format("{} -DQUERIES={} -DHAS_PTX={:d}", head_defines(key_width, value_width),
                             kMmaQueries, properties_.has_mma));
}

cl_program Device::program(const std::vector<std::string_view>& sources,
                           const std::string& defines) const {
  const std::scoped_lock lock(mutex_);
  Owned<cl_program>& kept = programs_by_defines_[defines];
  if (kept) return kept.get();

  std::string source(opencl_common());
  for (const std::string_view part : sources) source += part;
  const char* text = source.c_str();
  auto built =
      create("read its kernels", api().clCreateProgramWithSource, context(), 1, &text, nullptr);
  const std::string options =
      fmt::format("-w -cl-mad-enable -cl-denorms-are-zero -DIS_FP16={:d} -DGROUP_ITEMS={} {}",
                  is_fp16_, kGroupItems, defines);
  if (api().clBuildProgram(built.get(), 1, &properties_.id, options.c_str(), nullptr, nullptr) !=
      CL_SUCCESS) {
    throw Error(fmt::format(
        "the driver of the {} cannot build kiai's kernels; update it, or use --backend cpu. It "
        "says: {}",
        properties_.name,
        query_text(std::bind_front(api().clGetProgramBuildInfo, built.get(), properties_.id,
                                   CL_PROGRAM_BUILD_LOG))
            .substr(0, 2000)));
  }
  return (kept = std::move(built)).get();
}

Device open_device(int number, Precision precision) {
  const std::vector<DeviceProperties> devices = list_devices();
  if (number >= std::ssize(devices)) {
    throw NoDevice(fmt::format("OpenCL has no device {}; `kiai doctor` lists its {}, from 0",
                               number, devices.size()));
  }
  const DeviceProperties& properties = devices[number];
  return {properties,
          precision == Precision::kAuto ? properties.is_gpu : precision == Precision::kFp16};
}

Queue::Queue(const Device& device)
    : general_(device.general_program()),
      queue_(create("make a queue", api().clCreateCommandQueue, device.context(),
                    device.properties().id, 0)) {}

cl_kernel Queue::kernel_of(cl_program program, const char* name) {
  Owned<cl_kernel>& kernel = kernels_[{program, name}];
  if (!kernel) kernel = create("find a kernel", api().clCreateKernel, program, name);
  return kernel.get();
}

void Queue::enqueue(cl_kernel kernel, const Grid& grid) const {
  const std::array<std::size_t, 3> group{static_cast<std::size_t>(grid.group_items), 1, 1};
  std::array<std::size_t, 3> all{};
  std::ranges::transform(grid.groups, group, all.begin(), std::multiplies());
  check(api().clEnqueueNDRangeKernel(get(), kernel, all.size(), nullptr, all.data(), group.data(),
                                     0, nullptr, nullptr),
        "launch a kernel");
}

void Queue::write(cl_mem to, std::span<const std::byte> from) const {
  if (from.empty()) return;
  check(api().clEnqueueWriteBuffer(get(), to, CL_FALSE, 0, from.size(), from.data(), 0, nullptr,
                                   nullptr),
        "take a batch");
}

void Queue::read(cl_mem from, std::span<std::byte> to) const {
  if (to.empty()) return;
  check(api().clEnqueueReadBuffer(get(), from, CL_FALSE, 0, to.size(), to.data(), 0, nullptr,
                                  nullptr),
        "return a batch");
}

Mirrored::Mirrored(const Device& device, const Queue& queue, std::size_t bytes)
    : queue_(queue),
      on_device_(device.allocate(bytes)),
      pinned_(device.allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)) {
  cl_int status = CL_SUCCESS;
  mapped_ =
      api().clEnqueueMapBuffer(queue.get(), pinned_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               std::max<std::size_t>(bytes, 1), 0, nullptr, nullptr, &status);
  check(status, "pin memory");
}

Mirrored::~Mirrored() {
  api().clEnqueueUnmapMemObject(queue_.get(), pinned_.get(), mapped_, 0, nullptr, nullptr);
  api().clFinish(queue_.get());
}

}  // namespace opencl
}  // namespace kiai::backend
