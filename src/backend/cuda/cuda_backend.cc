#include "backend/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <optional>

#include "backend/cuda/fused/workspace.h"
#include "backend/cuda/on_chip_net.h"
#include "backend/cuda/pinned_batch.h"
#include "backend/cuda/tower/tower_net.h"

namespace kiai::backend {
namespace cuda {
namespace {

constexpr int kOldestCapability = 75;

fused::Family family_for(const Device& device, CudaKernels kernels) {
  if (device.compute_capability() < kOldestCapability) {
    throw Error(fmt::format("the {} is too old; kiai needs a Turing card (RTX 20, GTX 16) or later",
                            device.name()));
  }
  const bool is_hopper = device.compute_capability() == 90;
  const bool needs_hopper = kernels == CudaKernels::kOnChip || kernels == CudaKernels::kTower ||
                            kernels == CudaKernels::kWgmma;
  if (kernels == CudaKernels::kAuto ? !is_hopper : !needs_hopper) return fused::Family::kMma;
  if (is_hopper) return fused::Family::kWgmma;
  throw NoDevice(fmt::format(
      "these kernels need a Hopper card, and the {} is none; use --kernels mma", device.name()));
}

// A device with the kernels that were asked for.
struct Card {
  Card(int number, const BackendConfig& config)
      : device(number),
        fused(device, family_for(device, config.kernels), config),
        asked(config.kernels),
        is_for_self_play(config.is_for_self_play) {
    if (fused.limits().family != fused::Family::kWgmma || asked == CudaKernels::kWgmma) return;
    if (asked != CudaKernels::kTower) on_chip = load_on_chip_kernels(device);
    if (asked != CudaKernels::kOnChip) tower = load_tower_kernels(device);
  }

  Device device;
  fused::Kernels fused;
  CUmodule on_chip = nullptr;
  CUmodule tower = nullptr;
  CudaKernels asked;
  bool is_for_self_play;
};

// A net in each form that some batch may run it in.
struct CudaNet final : LoadedNet {
  enum class Form : std::uint8_t { kFused, kOnChip, kTower };

  CudaNet(Card& card, const net::Graph& original, const Int8Fit& fit)
      : LoadedNet(original),
        source(std::make_shared<net::Graph>(original)),
        prefers_on_chip(card.asked == CudaKernels::kOnChip) {
    if (auto plan = tower::plan_tower(original, fit.ranges); plan && card.tower != nullptr) {
      tower.emplace(card.device, card.tower, original, fit.ranges, std::move(*plan));
      // Self-play keeps the card full, and other forms would only slow its loading.
      if (card.asked == CudaKernels::kTower || (card.is_for_self_play && tower->is_int8())) return;
    }
    program.emplace(card.device, card.fused, *source, fit);
    if (card.on_chip != nullptr && !is_int8()) {
      on_chip = OnChipNet::compile(card.device, card.on_chip, *source);
    }
  }

  Form form_for(go::BoardSize size, int boards, int concurrency) const {
    const bool fits_on_chip = on_chip && OnChipNet::fits(size);
    if (fits_on_chip && (prefers_on_chip || on_chip->is_narrow())) return Form::kOnChip;
    if (!program || (tower && tower->is_fastest_for(boards * concurrency))) return Form::kTower;
    return fits_on_chip && on_chip->is_fastest_for(boards) ? Form::kOnChip : Form::kFused;
  }
  std::string_view kernels(go::BoardSize size, int boards) const override {
    const Form form = form_for(size, boards, 1);
    if (form == Form::kTower) return tower->is_int8() ? "tower int8" : "tower";
    return form == Form::kOnChip ? "on-chip" : program->description();
  }
  bool is_int8() const override {
    return (tower && tower->is_int8()) || (program && program->is_int8());
  }
  std::shared_ptr<const net::Graph> graph() const override { return source; }

  std::shared_ptr<const net::Graph> source;
  std::optional<TowerNet> tower;
  std::optional<fused::Program> program;
  std::unique_ptr<OnChipNet> on_chip;  // Null if the net does not fit that kernel.
  bool prefers_on_chip;
};

class CudaBatch final : public PinnedBatch {
 public:
  // A lone batch, such as a calibration's, would otherwise queue behind self-play at every layer.
  CudaBatch(Card& card, const BatchShape& shape)
      : PinnedBatch(shape), card_(card), stream_(/*is_urgent=*/shape.concurrency == 1) {}
  ~CudaBatch() override { card_.device.bind(); }

 private:
  void start(const NetHandle& handle) override {
    const auto& net = dynamic_cast<const CudaNet&>(*handle);
    card_.device.bind();
    const CudaNet::Form form = net.form_for(shape().size, size(), shape().concurrency);
    if (form == CudaNet::Form::kTower) {
      return net.tower->enqueue(stream_, io_for(size()), shape().concurrency);
    }
    if (form == CudaNet::Form::kOnChip) {
      return net.on_chip->enqueue(stream_, io_for(size()), shape().concurrency);
    }
    if (!workspace_ || workspace_net_ != net.id()) {
      stream_.wait();
      workspace_.emplace(card_.device, stream_, *net.program, io_for(shape().capacity),
                         shape().concurrency);
      workspace_net_ = net.id();
    }
    workspace_->enqueue(size());
  }
  void start_again(const NetHandle& net) override { start(net); }
  void finish() override { stream_.wait(/*is_alone=*/shape().concurrency == 1); }

  Card& card_;
  std::optional<fused::Workspace> workspace_;
  std::uint64_t workspace_net_ = 0;  // The id of the net that it was made for.
  Stream stream_;                    // Last, so that its work ends before any memory is freed.
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(int number, const BackendConfig& config) : config_(config), card_(number, config) {}

  BackendInfo info() const override {
    return {.name = "cuda",
            .device = card_.device.name(),
            .is_gpu = true,
            .is_fp16 = true,
            .wants_int8 = config_.precision == Precision::kInt8,
            .has_int8_transformers = card_.fused.limits().family == fused::Family::kWgmma};
  }

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    entry_of(BackendKind::kCuda).require_support(graph);
    card_.device.bind();
    return std::make_shared<CudaNet>(card_, graph, fit);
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

int count_cuda_devices() { return cuda::Device::count(); }

std::unique_ptr<Backend> make_cuda_backend(const BackendConfig& config, int device) {
  return std::make_unique<cuda::CudaBackend>(device, config);
}

bool has_tensor_cores(int device) { return cuda::Device(device).has_tensor_cores(); }

}  // namespace kiai::backend
