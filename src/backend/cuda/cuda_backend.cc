#include "backend/cuda/cuda_backend.h"

#include <fmt/core.h>

#include <optional>

#include "backend/cuda/layered_net.h"
#include "backend/cuda/on_chip_net.h"

namespace kiai {
namespace cuda {
namespace {

constexpr int kOldestCapability = 75;

Device& require_tensor_cores(Device& device) {
  if (device.compute_capability() < kOldestCapability) {
    throw Error(fmt::format("the {} is too old; kiai needs a Turing card (RTX 20, GTX 16) or later",
                            device.name()));
  }
  return device;
}

struct CudaNet final : LoadedNet {
  CudaNet(Device& device, const LayeredKernels& layered_kernels, CUfunction on_chip_kernel,
          const Graph& graph)
      : LoadedNet(graph.io_shape()),
        layered(device, layered_kernels, graph),
        on_chip(on_chip_kernel != nullptr ? OnChipNet::compile(device, on_chip_kernel, graph)
                                          : nullptr) {}

  bool runs_on_chip(BoardSize size) const { return on_chip && OnChipNet::fits(size); }
  std::string_view kernels(BoardSize size) const override {
    return runs_on_chip(size) ? "on-chip" : "layered";
  }

  LayeredNet layered;
  std::unique_ptr<OnChipNet> on_chip;  // May be null.
};

class CudaBatch final : public Batch {
 public:
  CudaBatch(Device& device, const BatchShape& shape)
      : Batch(shape),
        device_(device),
        points_(allocate_pinned<std::uint32_t>(shape.capacity * shape.size.area())),
        globals_(allocate_pinned<float>(shape.capacity * shape.io.globals)),
        outputs_(allocate_pinned<float>(shape.capacity * shape.output_floats())) {
    use_buffers({points_.get(), globals_.get(), outputs_.get()});
  }
  ~CudaBatch() override { device_.bind(); }

 private:
  void start(const NetHandle& handle) override {
    device_.bind();
    const auto& net = dynamic_cast<const CudaNet&>(*handle);
    const BoardSize board = shape().size;
    const BatchIo io{.points = points_.get(),
                     .globals = globals_.get(),
                     .outputs = outputs_.get(),
                     .boards = size(),
                     .width = board.width,
                     .height = board.height,
                     .global_count = shape().io.globals,
                     .output_floats = shape().output_floats(),
                     .pool_size_factor = pool_size_factor(board),
                     .pool_quadratic_factor = pool_quadratic_factor(pool_size_factor(board))};
    if (net.runs_on_chip(board)) return net.on_chip->enqueue(stream_, io);

    const std::size_t needed = net.layered.scratch_bytes(board, shape().capacity);
    if (!scratch_ || scratch_->bytes() < needed) scratch_.emplace(device_, needed);
    net.layered.enqueue(stream_, io, *scratch_);
  }

  void finish() override { stream_.wait(); }

  Device& device_;
  Pinned<std::uint32_t> points_;
  Pinned<float> globals_;
  Pinned<float> outputs_;
  std::optional<DeviceMemory> scratch_;
  Stream stream_;  // Last, so that its work ends before the memory above is freed.
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(bool allow_on_chip)
      : layered_kernels_(require_tensor_cores(device_)),
        on_chip_kernel_(allow_on_chip ? load_on_chip_kernel(device_) : nullptr) {}

  BackendInfo info() const override {
    return {.name = "cuda", .device = device_.name(), .is_gpu = true, .is_fp16 = true};
  }

  NetHandle load(const Graph& graph) override {
    require_cuda_support(graph);
    device_.bind();
    return std::make_shared<CudaNet>(device_, layered_kernels_, on_chip_kernel_, graph);
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    device_.bind();
    return std::make_unique<CudaBatch>(device_, shape);
  }

 private:
  Device device_;
  LayeredKernels layered_kernels_;
  CUfunction on_chip_kernel_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(bool allow_on_chip) {
  return std::make_unique<cuda::CudaBackend>(allow_on_chip);
}

}  // namespace kiai
