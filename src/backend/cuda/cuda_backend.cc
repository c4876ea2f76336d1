#include "backend/cuda/cuda_backend.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "backend/audit.h"
#include "backend/cuda/fused/workspace.h"
#include "backend/cuda/on_chip_net.h"
#include "backend/team.h"

namespace kiai {
namespace cuda {
namespace {

constexpr int kOldestCapability = 75;

fused::Family family_for(const Device& device, CudaKernels kernels) {
  if (device.compute_capability() < kOldestCapability) {
    throw Error(fmt::format("the {} is too old; kiai needs a Turing card (RTX 20, GTX 16) or later",
                            device.name()));
  }
  const bool is_hopper = device.compute_capability() == 90;
  if (kernels == CudaKernels::kMma || (kernels == CudaKernels::kAuto && !is_hopper)) {
    return fused::Family::kMma;
  }
  if (is_hopper) return fused::Family::kWgmma;
  throw NoCudaDevice(fmt::format(
      "these kernels need a Hopper card, and the {} is none; use --kernels mma", device.name()));
}

// A device with the kernels that were asked for.
struct Card {
  Card(int number, const BackendConfig& config)
      : device(number),
        auditor(device.name()),
        fused(device, family_for(device, config.kernels), config),
        prefers_on_chip(config.kernels == CudaKernels::kOnChip) {
    if (fused.limits().family == fused::Family::kWgmma && config.kernels != CudaKernels::kWgmma) {
      on_chip = load_on_chip_kernels(device);
    }
  }

  Device device;
  Auditor auditor;
  fused::Kernels fused;
  CUmodule on_chip = nullptr;
  bool prefers_on_chip;
};

struct CudaNet final : LoadedNet {
  CudaNet(Card& card, const Graph& source, const Int8Ranges& ranges)
      : LoadedNet(source),
        graph(std::make_shared<Graph>(source)),
        fused(card.device, card.fused, *graph, ranges),
        prefers_on_chip(card.prefers_on_chip) {
    if (card.on_chip != nullptr && !fused.is_int8()) {
      on_chip = OnChipNet::compile(card.device, card.on_chip, *graph);
    }
  }

  bool runs_on_chip(BoardSize size, int capacity) const {
    return on_chip && OnChipNet::fits(size) &&
           (prefers_on_chip || on_chip->is_fastest_for(capacity));
  }
  std::string_view kernels(BoardSize size, int capacity) const override {
    return runs_on_chip(size, capacity) ? "on-chip" : fused.description();
  }
  bool is_int8() const override { return fused.is_int8(); }

  std::shared_ptr<const Graph> graph;  // The auditor may need it after the net is gone.
  fused::Program fused;
  std::unique_ptr<OnChipNet> on_chip;
  bool prefers_on_chip;
};

class CudaBatch final : public Batch {
 public:
  CudaBatch(Card& card, const BatchShape& shape)
      : Batch(shape),
        card_(card),
        points_(allocate_pinned<std::uint32_t>(shape.capacity * shape.size.area())),
        globals_(allocate_pinned<float>(shape.capacity * shape.io.globals)),
        outputs_(allocate_pinned<float>(shape.capacity * shape.output_floats())) {
    use_buffers({points_.get(), globals_.get(), outputs_.get()});
  }
  ~CudaBatch() override { card_.device.bind(); }

 private:
  BatchIo io_for(int boards) const {
    const BoardSize board = shape().size;
    return {.points = points_.get(),
            .globals = globals_.get(),
            .outputs = outputs_.get(),
            .boards = boards,
            .width = board.width,
            .height = board.height,
            .global_count = shape().io.globals,
            .output_floats = shape().output_floats(),
            .pool_size_factor = pool_size_factor(board),
            .pool_quadratic_factor = pool_quadratic_factor(pool_size_factor(board))};
  }

  void start(const NetHandle& handle) override {
    card_.device.bind();
    net_ = &dynamic_cast<const CudaNet&>(*handle);
    if (net_->runs_on_chip(shape().size, shape().capacity)) {
      return net_->on_chip->enqueue(stream_, io_for(size()), shape().concurrency);
    }
    if (!workspace_ || workspace_net_ != net_->id()) {
      workspace_.emplace(card_.device, stream_, net_->fused, io_for(shape().capacity),
                         shape().concurrency);
      workspace_net_ = net_->id();
    }
    workspace_->enqueue(size());
  }

  void start_again(const NetHandle& net) override { start(net); }

  void finish() override {
    stream_.wait();
    card_.auditor.observe(net_->graph, *this, net_->is_int8());
  }

  Card& card_;
  const CudaNet* net_ = nullptr;  // Valid while it is in flight.
  Pinned<std::uint32_t> points_;
  Pinned<float> globals_;
  Pinned<float> outputs_;
  std::optional<fused::Workspace> workspace_;
  std::uint64_t workspace_net_ = 0;
  Stream stream_;  // Last, so that its work ends before the memory above is freed.
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(int number, const BackendConfig& config) : config_(config), card_(number, config) {}

  BackendInfo info() const override {
    return {.name = "cuda",
            .device = card_.device.name(),
            .is_gpu = true,
            .is_fp16 = true,
            .wants_int8 = config_.precision == Precision::kInt8};
  }

  NetHandle load(const Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const Graph& graph, const Int8Ranges& ranges) override {
    require_cuda_support(graph);
    card_.device.bind();
    return std::make_shared<CudaNet>(card_, graph, ranges);
  }

  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    card_.device.bind();
    return std::make_unique<CudaBatch>(card_, shape);
  }

 private:
  BackendConfig config_;
  Card card_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& config) {
  std::vector<std::unique_ptr<Backend>> cards;
  for (const int number : config.gpus) {
    audit_at_start(*cards.emplace_back(std::make_unique<cuda::CudaBackend>(number, config)));
  }
  return make_team(std::move(cards));
}

}  // namespace kiai
