#include "backend/cuda/cuda_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "backend/cuda/fused/workspace.h"
#include "backend/cuda/on_chip_net.h"
#include "backend/wrappers/audit.h"
#include "backend/wrappers/fp32_fallback.h"
#include "backend/wrappers/multi_device.h"
#include "base/log.h"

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
  if (kernels == CudaKernels::kMma || (kernels == CudaKernels::kAuto && !is_hopper)) {
    return fused::Family::kMma;
  }
  if (is_hopper) return fused::Family::kWgmma;
  throw NoDevice(fmt::format(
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
  CudaNet(Card& card, const net::Graph& source, const Int8Ranges& ranges)
      : LoadedNet(source),
        graph(std::make_shared<net::Graph>(source)),
        fp16(card.device, card.fused, *graph, {}),
        fp32(*graph, card.device.name()),
        prefers_on_chip(card.prefers_on_chip) {
    if (!ranges.empty())
      trusts_int8 = int8.emplace(card.device, card.fused, *graph, ranges).is_int8();
    if (card.on_chip != nullptr) on_chip = OnChipNet::compile(card.device, card.on_chip, *graph);
  }

  // Null for the on-chip kernel.
  const fused::Program* program_for(go::BoardSize size, int boards) const {
    if (int8 && trusts_int8) return &*int8;
    const bool is_on_chip =
        on_chip && OnChipNet::fits(size) && (prefers_on_chip || on_chip->is_fastest_for(boards));
    return is_on_chip ? nullptr : &fp16;
  }
  std::string_view kernels(go::BoardSize size, int boards) const override {
    const fused::Program* program = program_for(size, boards);
    return program != nullptr ? program->description() : std::string_view("on-chip");
  }
  bool is_int8() const override { return trusts_int8; }

  std::shared_ptr<const net::Graph> graph;  // The auditor may need it after the net is gone.
  std::optional<fused::Program> int8;
  fused::Program fp16;
  mutable Fp32Fallback fp32;
  std::unique_ptr<OnChipNet> on_chip;
  bool prefers_on_chip;
  mutable std::atomic<bool> trusts_int8 = false;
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
    const go::BoardSize board = shape().size;
    return {.points = points_.get(),
            .globals = globals_.get(),
            .outputs = outputs_.get(),
            .boards = boards,
            .width = board.width,
            .height = board.height,
            .global_count = shape().io.globals,
            .output_floats = shape().output_floats(),
            .pool_size_factor = net::pool_size_factor(board),
            .pool_quadratic_factor = net::pool_quadratic_factor(net::pool_size_factor(board))};
  }

  void start(const NetHandle& handle) override {
    net_ = &dynamic_cast<const CudaNet&>(*handle);
    enqueue();
  }
  void start_again(const NetHandle& /*net*/) override { enqueue(); }

  void enqueue() {
    card_.device.bind();
    const fused::Program* program = net_->program_for(shape().size, size());
    is_int8_ = program != nullptr && program != &net_->fp16;
    if (program == nullptr) {
      return net_->on_chip->enqueue(stream_, io_for(size()), shape().concurrency);
    }
    if (const std::pair purpose(net_->id(), is_int8_);
        !workspace_ || workspace_purpose_ != purpose) {
      stream_.wait();
      workspace_.emplace(card_.device, stream_, *program, io_for(shape().capacity),
                         shape().concurrency);
      workspace_purpose_ = purpose;
    }
    workspace_->enqueue(size());
  }

  void finish() override {
    stream_.wait();
    if (is_int8_ && (has_overflowed() || card_.auditor.has_failed_in_int8(net_->graph))) {
      if (net_->trusts_int8.exchange(false)) {
        log_line(fmt::format("Using fp16 from now on, because the {} gave a wrong answer in INT8",
                             card_.device.name()));
      }
      enqueue();
      stream_.wait();
    }
    for (int row = 0; row < size(); ++row) {
      if (!is_all_finite(output(row)))
        net_->fp32.evaluate(shape().size, input(row), output_row(row));
    }
    card_.auditor.observe(net_->graph, *this, is_int8_);
  }

  bool has_overflowed() const {
    return !is_all_finite({outputs_.get(), size() * output(0).size()});
  }

  Card& card_;
  const CudaNet* net_ = nullptr;  // Valid while it is in flight.
  bool is_int8_ = false;
  Pinned<std::uint32_t> points_;
  Pinned<float> globals_;
  Pinned<float> outputs_;
  std::optional<fused::Workspace> workspace_;
  std::pair<std::uint64_t, bool> workspace_purpose_;  // A net, and whether in INT8.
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

  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }

  NetHandle load_int8(const net::Graph& graph, const Int8Ranges& ranges) override {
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

bool has_tensor_cores(const BackendConfig& config) {
  return std::ranges::all_of(config.gpus,
                             [](int number) { return cuda::Device(number).has_tensor_cores(); });
}

}  // namespace kiai::backend
