#include "train/learner/torch/torch_learner.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/numeric.h"
#include "base/os/system.h"
#include "train/learner/cuda/step_kernels.h"
#include "train/learner/torch/averager.h"
#include "train/learner/torch/gpu_stream.h"
#include "train/learner/torch/losses.h"
#include "train/learner/torch/optimizer.h"
#include "train/learner/torch/recordings.h"

namespace kiai::train {
namespace {

// Recent batches on which the statistics of averaged weights are measured.
constexpr std::size_t kMeasuredBatches = 8;

// If self-play runs on OpenCL, its number may be one that CUDA does not have.
at::Device device_for(const LearnerConfig& config) {
  if (!config.on_gpu) return at::kCPU;
  const bool exists = std::cmp_less(config.card, at::getNumGPUs());
  return {at::kCUDA, static_cast<at::DeviceIndex>(exists ? config.card : 0)};
}

// For the current device. Weights stay in fp32 whatever they are computed in.
at::TensorOptions compute_options(at::Device device) {
  const bool has_bf16 =
      device.is_cuda() && at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
  return at::TensorOptions(has_bf16 ? at::kBFloat16 : at::kFloat).device(device);
}

// LibTorch's own errors come with a stack dump, and are nearly always a lack of memory.
template <class Work>
auto explained(const std::string& action, const char* setting, Work work) {
  try {
    return work();
  } catch (const c10::Error& error) {
    throw Error("LibTorch could not " + action + ": " + error.what_without_backtrace() +
                ". If memory ran out, lower " + setting);
  }
}

class TorchLearner final : public Learner {
 public:
  TorchLearner(const LearnerConfig& config, const net::TensorMap& state,
               const at::TensorOptions& compute)
      : config_(config),
        compute_type_(compute.dtype().toScalarType()),
        model_(config.shape, net::build_model(config.shape, config.size, config.layout.auxiliary),
               compute.device()),
        loss_function_(config.layout, compute.device()),
        layout_(list_parameters(config.shape, model_.model())),
        current_(layout_.load(state, "current", compute.device())),
        averager_(config.optimizer, layout_, state, compute.device()),
        optimizer_{.params = config.optimizer,
                   .tower = layout_.tower_stacks(),
                   .compute_type = compute_type_,
                   .momentum = layout_.load(state, "momentum", compute.device()),
                   .variance = layout_.load(state, "variance", compute.device())},
        window_(config.layout, config.size, config.window_rows, compute),
        loss_sums_(at::zeros({loss_function_.size()}, compute.dtype(at::kFloat))),
        has_unfitted_norms_(state.contains(kUnfittedNorms)) {
    for (const auto group : kTrainedGroups) current_[group].requires_grad_();
  }

  void store(const data::Rows& rows, std::span<const Slot> slots) override {
    window_.store(rows, slots);
  }

  void train(std::span<const Slot> batch, std::int64_t step, float rate_scale) override {
    explained("take a training step", "batch", [&] { take_step(batch, step, rate_scale); });
  }

  Losses take_losses() override {
    const at::Tensor means = (loss_sums_ / std::max<std::int64_t>(loss_steps_, 1)).cpu();
    loss_sums_.zero_();
    Losses losses = loss_function_.named(means);
    losses.steps = std::exchange(loss_steps_, 0);
    return losses;
  }

  net::TensorMap state() const override {
    net::TensorMap state;
    layout_.save(current_, "current", state);
    averager_.save(layout_, state);
    layout_.save(optimizer_.momentum, "momentum", state);
    layout_.save(optimizer_.variance, "variance", state);
    if (has_unfitted_norms_) state[kUnfittedNorms] = {{1}, {1}};
    return state;
  }

  // On the CPU, because a GPU would round to TF32.
  std::vector<float> evaluate(const backend::Batch& batch) const override {
    std::vector<float> planes;
    std::vector<float> globals;
    for (int i = 0; i < batch.size(); ++i) {
      for (const std::uint32_t word : batch.input(i).points) {
        for (int plane = 0; plane < config_.layout.planes; ++plane) {
          planes.push_back(static_cast<float>((word >> plane) & 1));
        }
      }
      std::ranges::copy(batch.input(i).globals, std::back_inserter(globals));
    }
    const go::BoardSize size = batch.shape().size;
    FlatTensors weights;
    std::ranges::transform(averager_.published(), weights.begin(), [](const at::Tensor& flat) {
      return flat.defined() ? flat.cpu() : flat;
    });
    const ModelOutputs outputs =
        model_.run(layout_.split(weights, at::kFloat),
                   at::tensor(planes).view({batch.size(), size.height, size.width, -1}),
                   at::tensor(globals).view({batch.size(), -1}), Boards::alike(batch.size(), size),
                   {Pass::Kind::kPlay});
    const net::OutputChannels auxiliary = config_.layout.auxiliary;
    const at::Tensor rows =
        at::cat(
            {outputs.spatial.slice(1, 0, outputs.spatial.size(1) - auxiliary.spatial).flatten(1),
             outputs.vector.slice(1, 0, outputs.vector.size(1) - auxiliary.vector)},
            1)
            .contiguous();
    return {rows.data_ptr<float>(), rows.data_ptr<float>() + rows.numel()};
  }

 private:
  ModelOutputs run(const FlatTensors& weights, const TrainingBatch& batch, Pass pass) const {
    return model_.run(layout_.split(weights, compute_type_), batch.planes,
                      batch.scalars.narrow(1, 0, config_.layout.globals), batch.boards, pass);
  }

  // The gradient of each trained group, and then the losses.
  std::vector<at::Tensor> differentiate(const TrainingBatch& batch) {
    // The kernels work in bf16, and a card without it would lose more on converting than they save.
    const bool is_fused = config_.is_fused && step::has_kernels() &&
                          (compute_type_ == at::kBFloat16 || !config_.on_gpu);
    const at::Tensor losses = loss_function_(
        run(current_, batch, {.kind = Pass::Kind::kTrain, .is_fused = is_fused}), batch);
    losses[0].backward();
    const c10::NoGradGuard no_grad;
    std::vector<at::Tensor> results(kTrainedGroups.size());
    for (const auto group : kTrainedGroups)
      std::swap(results[group], current_[group].mutable_grad());
    results.push_back(losses.detach());
    return results;
  }

  // Adds the gradients and losses of this share of a step's rows.
  void accumulate(const TrainingBatch& piece, double share, FlatTensors& gradients) {
    const std::vector<at::Tensor> results = config_.is_fused && config_.on_gpu
                                                ? recordings_.run(piece.tensors())
                                                : differentiate(piece);
    for (const auto group : kTrainedGroups) {
      at::Tensor& sum = gradients[group];
      sum = sum.defined() ? sum.add_(results[group], share) : results[group] * share;
    }
    loss_sums_.add_(results.back(), share);
  }

  FlatTensors gradients_of(const TrainingBatch& batch) {
    const std::int64_t rows = batch.rows();
    const std::int64_t pieces =
        ceil_div(rows, ceil_div<std::int64_t>(rows, config_.optimizer.accumulation));
    FlatTensors gradients;
    for (std::int64_t i = 0; i < pieces; ++i) {
      const TrainingBatch piece = batch.slice(rows * i / pieces, rows * (i + 1) / pieces);
      accumulate(piece, static_cast<double>(piece.rows()) / static_cast<double>(rows), gradients);
      if (config_.optimizer.averaging == OptimizerParams::Averaging::kEma) continue;
      if (recent_.size() == kMeasuredBatches) recent_.pop_front();
      recent_.push_back(piece);
    }
    return gradients;
  }

  // Fits the norms of an imported net to a batch. Without this, the first step's batch statistics
  // would change what the net computes.
  void fit_norms(const TrainingBatch& batch) {
    const c10::NoGradGuard no_grad;
    FlatTensors weights;
    std::ranges::transform(current_, weights.begin(), &at::Tensor::detach);
    run(weights, batch, {Pass::Kind::kFit});
    averager_.restart(current_);
    has_unfitted_norms_ = false;
  }

  void measure_published_statistics() {
    const c10::NoGradGuard no_grad;
    double rows = 0;
    for (const TrainingBatch& batch : recent_) {
      rows += static_cast<double>(batch.rows());
      run(averager_.published(), batch,
          {Pass::Kind::kMeasure, static_cast<double>(batch.rows()) / rows});
    }
  }

  void take_step(std::span<const Slot> slots, std::int64_t step, float rate_scale) {
    const c10::DeviceGuard current(loss_sums_.device());
    Random random(derive_seed(config_.seed + 2, step));
    const TrainingBatch batch = window_.draw(slots, random);
    if (has_unfitted_norms_) fit_norms(batch);
    optimizer_.update(current_, gradients_of(batch), step, rate_scale);
    if (averager_.follow(current_, step, random)) measure_published_statistics();
    ++loss_steps_;
  }

  LearnerConfig config_;
  at::ScalarType compute_type_;
  TorchModel model_;
  LossFunction loss_function_;
  ParameterLayout layout_;
  FlatTensors current_;
  Averager averager_;
  Optimizer optimizer_;
  DeviceWindow window_;
  Recordings recordings_{
      [this](const auto& tensors) { return differentiate(TrainingBatch::of(tensors)); }};
  std::deque<TrainingBatch> recent_;
  at::Tensor loss_sums_;
  std::int64_t loss_steps_ = 0;
  bool has_unfitted_norms_;
};

class TorchLearnerFactory final : public LearnerFactory {
 public:
  std::string library() const override {
    return "LibTorch " + std::to_string(TORCH_VERSION_MAJOR) + "." +
           std::to_string(TORCH_VERSION_MINOR);
  }

  bool has_gpu() const override { return at::hasCUDA(); }

  std::unique_ptr<Learner> make(const LearnerConfig& config, const net::TensorMap& state) override {
    keep_freed_memory();
    at::set_num_threads(config.cpu_threads);
    at::Context::setFlushDenormal(true);
    at::globalContext().setBenchmarkCuDNN(true);
    const std::int64_t window_mb =
        config.window_rows * config.layout.row_bytes(config.size) / 1'000'000;
    return explained(
        "reserve " + std::to_string(window_mb) + " MB for the window", "window-rows", [&] {
          const at::Device device = device_for(config);
          const c10::DeviceGuard current(device);
          if (device.is_cuda()) use_urgent_stream(device.index());
          return std::make_unique<TorchLearner>(config, state, compute_options(device));
        });
  }
};

}  // namespace

std::unique_ptr<LearnerFactory> make_torch_learner_factory() {
  return std::make_unique<TorchLearnerFactory>();
}

}  // namespace kiai::train
