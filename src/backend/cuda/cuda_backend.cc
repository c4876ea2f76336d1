#include "backend/cuda/cuda_backend.h"

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <utility>

#include "backend/audit.h"
#include "backend/cuda/fused/workspace.h"
#include "backend/cuda/layered_net.h"
#include "backend/cuda/on_chip_net.h"
#include "backend/team.h"

namespace kiai {
namespace cuda {
namespace {

constexpr int kOldestCapability = 75;

// A device with the kernels that were asked for: fused ones, or else layered and perhaps on-chip.
struct Card {
  Card(int number, const BackendConfig& config) : device(number), auditor(device.name()) {
    if (device.compute_capability() < kOldestCapability) {
      throw Error(fmt::format(
          "the {} is too old; kiai needs a Turing card (RTX 20, GTX 16) or later", device.name()));
    }
    if (config.fuses()) {
      const bool wants_wgmma = config.kernels == CudaKernels::kWgmma;
      fused.emplace(device, wants_wgmma ? fused::Family::kWgmma : fused::Family::kMma, config);
      return;
    }
    layered.emplace(device);
    if (config.kernels == CudaKernels::kAuto) on_chip = load_on_chip_kernel(device);
  }

  Device device;
  Auditor auditor;
  std::optional<fused::Kernels> fused;
  std::optional<LayeredKernels> layered;
  CUfunction on_chip = nullptr;
};

struct CudaNet final : LoadedNet {
  CudaNet(Card& card, const Graph& source, const Int8Ranges& ranges)
      : LoadedNet(source.io_shape()),
        graph(std::make_shared<Graph>(source)),
        is_int8(card.fused && !ranges.empty()) {
    if (card.fused) fused.emplace(card.device, *card.fused, *graph, ranges);
    if (card.layered) layered.emplace(card.device, *card.layered, *graph);
    if (card.on_chip != nullptr) on_chip = OnChipNet::compile(card.device, card.on_chip, *graph);
  }

  bool runs_on_chip(BoardSize size) const { return on_chip && OnChipNet::fits(size); }
  std::string_view kernels(BoardSize size) const override {
    if (fused) return fused->description();
    return runs_on_chip(size) ? "on-chip" : "layered";
  }

  std::shared_ptr<const Graph> graph;  // The auditor may need it after the net is gone.
  bool is_int8;
  std::optional<fused::Program> fused;
  std::optional<LayeredNet> layered;
  std::unique_ptr<OnChipNet> on_chip;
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
    if (net_->graph->only_size().value_or(shape().size) != shape().size) {
      throw std::logic_error("the net is for another board size");
    }
    if (net_->fused) return start_fused();
    if (net_->runs_on_chip(shape().size)) return net_->on_chip->enqueue(stream_, io_for(size()));

    const std::size_t needed = net_->layered->scratch_bytes(shape().size, shape().capacity);
    if (!scratch_ || scratch_->bytes() < needed) scratch_.emplace(card_.device, needed);
    net_->layered->enqueue(stream_, io_for(size()), *scratch_);
  }

  void start_fused() {
    if (!workspace_ || workspace_net_ != net_->id()) {
      workspace_.emplace(card_.device, stream_, *net_->fused, io_for(shape().capacity));
      workspace_net_ = net_->id();
    }
    workspace_->enqueue(size());
  }

  void finish() override {
    stream_.wait();
    card_.auditor.observe(net_->graph, *this, net_->is_int8);
  }

  Card& card_;
  const CudaNet* net_ = nullptr;  // Valid while it is in flight.
  Pinned<std::uint32_t> points_;
  Pinned<float> globals_;
  Pinned<float> outputs_;
  std::optional<DeviceMemory> scratch_;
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
    require_cuda_support(graph, config_);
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
