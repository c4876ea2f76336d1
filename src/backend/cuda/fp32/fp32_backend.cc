#include <algorithm>
#include <optional>

#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/fp32/program.h"
#include "backend/cuda/pinned_batch.h"
#include "backend/wrappers/spot_check.h"

namespace kiai::backend {
namespace cuda::fp32 {
namespace {

// A batch runs in rounds that take at most this much, since the batches in fp16 need the card too.
constexpr std::size_t kMostScratchBytes = 64 << 20;

class Fp32Batch final : public PinnedBatch {
 public:
  Fp32Batch(Device& device, const BatchShape& shape) : PinnedBatch(shape), device_(device) {}
  ~Fp32Batch() override { device_.bind(); }

 private:
  void start(const NetHandle& handle) override {
    const auto& program = dynamic_cast<const Program&>(*handle);
    device_.bind();
    if (!scratch_ || scratch_net_ != program.id()) make_room_for(program);
    for (int first = 0; first < size(); first += round_boards_) {
      program.enqueue(stream_, io_for(std::min(round_boards_, size() - first), first), *scratch_);
    }
  }
  void finish() override { stream_.wait(); }

  void make_room_for(const Program& program) {
    scratch_.reset();
    const std::size_t room =
        std::min(kMostScratchBytes, device_.free_bytes() / 2 / shape().concurrency);
    round_boards_ = static_cast<int>(std::clamp<std::size_t>(
        room / program.scratch_bytes(shape().size, 1), 1, shape().capacity));
    scratch_.emplace(device_, program.scratch_bytes(shape().size, round_boards_));
    scratch_net_ = program.id();
  }

  Device& device_;
  std::optional<DeviceMemory> scratch_;
  std::uint64_t scratch_net_ = 0;  // The id of the net that it was made for.
  int round_boards_ = 1;
  Stream stream_;  // Last, so that its work ends before any memory is freed.
};

class Fp32Backend final : public Backend {
 public:
  // Spare blocks here would be memory that the back end in fp16 cannot reclaim.
  explicit Fp32Backend(int number)
      : device_(number, /*keeps_spare_blocks=*/false), kernels_(device_) {
    run_self_test(*this);
    run_transformer_self_test(*this);
  }

  BackendInfo info() const override {
    return {.name = "cuda", .device = device_.name(), .is_gpu = true};
  }

  NetHandle load(const net::Graph& graph) override {
    device_.bind();
    return std::make_shared<Program>(device_, kernels_, graph);
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    device_.bind();
    return std::make_unique<Fp32Batch>(device_, shape);
  }

 private:
  Device device_;
  Kernels kernels_;
};

}  // namespace
}  // namespace cuda::fp32

std::unique_ptr<Backend> make_cuda_fp32_backend(const BackendConfig& /*config*/, int device) {
  return std::make_unique<cuda::fp32::Fp32Backend>(device);
}

}  // namespace kiai::backend
