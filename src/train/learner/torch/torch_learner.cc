#include "train/learner/torch/torch_learner.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/os/system.h"
#include "train/learner/torch/averager.h"
#include "train/learner/torch/c10d/shared_steps.h"
#include "train/learner/torch/gpu_stream.h"
#include "train/learner/torch/optimizer.h"

// Null unless LibTorch multiplies with OpenBLAS, whose threads it does not control.
extern "C" [[gnu::weak]] void openblas_set_num_threads(int threads);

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

// Undefined if the state has none.
at::Tensor typical_norm_in(const net::TensorMap& state, at::Device device) {
  const auto found = state.find(kTypicalGradientNorm);
  return found == state.end() ? at::Tensor()
                              : at::tensor(found->second.values).squeeze().to(device);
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

// While one exists, cuDNN guesses at its best kernels. Timing them pays only for frequent work.
struct UntimedConvolutions {
  UntimedConvolutions() { at::globalContext().setBenchmarkCuDNN(false); }
  ~UntimedConvolutions() { at::globalContext().setBenchmarkCuDNN(true); }
};

class TorchLearner final : public Learner {
 public:
  TorchLearner(const LearnerConfig& config, const net::TensorMap& state,
               const at::TensorOptions& compute)
      : config_(config),
        backprop_(config, state, compute),
        averager_(config.optimizer, layout_, state, compute.device()),
        optimizer_{.params = config.optimizer,
                   .tower = layout_.tower_stacks(),
                   .compute_type = compute.dtype().toScalarType(),
                   .momentum = layout_.load(state, "momentum", compute.device()),
                   .variance = layout_.load(state, "variance", compute.device()),
                   .typical_norm = typical_norm_in(state, compute.device())},
        window_(config.layout, config.size, config.window_rows, compute),
        loss_sums_(at::zeros({backprop_.loss_function().size()}, compute.dtype(at::kFloat))),
        has_unfitted_norms_(state.contains(kUnfittedNorms)) {}

  void store(const data::Rows& rows, std::span<const Slot> slots) override {
    window_.store(rows, slots);
  }

  void train(std::span<const Slot> batch, std::int64_t step, float rate_scale) override {
    explained("take a training step", "batch", [&] { take_step(batch, step, rate_scale); });
  }

  Losses take_losses() override {
    const std::int64_t steps = std::ssize(gradient_norms_);
    const at::Tensor means = (loss_sums_ / std::max<std::int64_t>(steps, 1)).cpu();
    loss_sums_.zero_();
    Losses losses = backprop_.loss_function().named(means);
    losses.steps = steps;
    if (steps > 0) losses.gradient_norm = at::stack(gradient_norms_).mean().item<double>();
    gradient_norms_.clear();
    return losses;
  }

  Losses held_out_losses(std::span<const Slot> rows) override {
    return explained("measure the held-out loss", "batch", [&] {
      const c10::DeviceGuard current(loss_sums_.device());
      const c10::NoGradGuard no_grad;
      const UntimedConvolutions untimed;
      Random random(config_.seed + 3);
      const TrainingBatch batch = window_.draw(rows, random);
      const ModelOutputs outputs = backprop_.run(current_, batch, {Pass::Kind::kPlay});
      const LossFunction& function = backprop_.loss_function();
      Losses losses = function.named(function(outputs, batch).cpu());
      losses.policy_entropy = function.policy_entropy(outputs, batch).item<double>();
      return losses;
    });
  }

  net::TensorMap state() const override {
    net::TensorMap state;
    layout_.save(current_, "current", state);
    averager_.save(layout_, state);
    layout_.save(optimizer_.momentum, "momentum", state);
    layout_.save(optimizer_.variance, "variance", state);
    if (optimizer_.typical_norm.defined()) {
      state[kTypicalGradientNorm] = {{1}, {optimizer_.typical_norm.item<float>()}};
    }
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
        backprop_.model().run(layout_.split(weights, at::kFloat),
                              at::tensor(planes).view({batch.size(), size.height, size.width, -1}),
                              at::tensor(globals).view({batch.size(), -1}),
                              Boards::alike(batch.size(), size), {Pass::Kind::kPlay});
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
  FlatTensors gradients_of(const TrainingBatch& batch) {
    const auto [sums, parts] = leader_.sum(batch);
    loss_sums_.add_(sums.losses);
    if (const at::Tensor& change = sums.changes[Parameter::kStatistics]; change.defined()) {
      current_[Parameter::kStatistics].add_(change);
    }
    if (config_.optimizer.averaging == OptimizerParams::Averaging::kEma) return sums.changes;
    for (std::int64_t i = 0; i < parts.count; ++i) {
      if (recent_.size() == kMeasuredBatches) recent_.pop_front();
      recent_.push_back(batch.slice(parts.first_row(i), parts.first_row(i + 1)));
    }
    return sums.changes;
  }

  // Fits the norms of an imported net to a batch. Without this, the first step's batch statistics
  // would change what the net computes.
  void fit_norms(const TrainingBatch& batch) {
    const c10::NoGradGuard no_grad;
    FlatTensors weights;
    std::ranges::transform(current_, weights.begin(), &at::Tensor::detach);
    backprop_.run(weights, batch, {Pass::Kind::kFit});
    averager_.restart(current_);
    has_unfitted_norms_ = false;
  }

  void measure_published_statistics() {
    const c10::NoGradGuard no_grad;
    double rows = 0;
    for (const TrainingBatch& batch : recent_) {
      rows += static_cast<double>(batch.rows());
      backprop_.run(averager_.published(), batch,
                    {Pass::Kind::kMeasure, static_cast<double>(batch.rows()) / rows});
    }
  }

  void take_step(std::span<const Slot> slots, std::int64_t step, float rate_scale) {
    const c10::DeviceGuard current(loss_sums_.device());
    Random random(derive_seed(config_.seed + 2, step));
    const TrainingBatch batch = window_.draw(slots, random);
    if (has_unfitted_norms_) fit_norms(batch);
    gradient_norms_.push_back(optimizer_.update(current_, gradients_of(batch), step, rate_scale));
    if (averager_.follow(current_, step, random)) measure_published_statistics();
  }

  LearnerConfig config_;
  Backprop backprop_;
  const ParameterLayout& layout_ = backprop_.layout();
  const FlatTensors& current_ = backprop_.weights();
  Leader leader_{config_.team, backprop_, config_.optimizer.accumulation};
  Averager averager_;
  Optimizer optimizer_;
  DeviceWindow window_;
  std::deque<TrainingBatch> recent_;
  at::Tensor loss_sums_;
  std::vector<at::Tensor> gradient_norms_;  // Of the same steps. A sum would cost each a kernel.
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
    const std::int64_t window_mb =
        config.window_rows * config.layout.row_bytes(config.size) / 1'000'000;
    return explained("reserve " + std::to_string(window_mb) + " MB for the window", "window-rows",
                     [&] {
                       const c10::DeviceGuard current(device_for(config));
                       return std::make_unique<TorchLearner>(config, state, set_up(config));
                     });
  }

  bool has_c10d() const override { return train::has_c10d(); }

  std::optional<int> nccl_card(const LearnerConfig& config) const override {
    if (!has_nccl() || !config.on_gpu) return std::nullopt;
    return device_for(config).index();
  }

  void assist(const LearnerConfig& config, Link& link) override {
    explained("take a training step", "the run's batch", [&] {
      const c10::DeviceGuard current(device_for(config));
      follow_leader(link, config, set_up(config));
    });
  }

 private:
  // The device must be current. Returns how to compute on it.
  static at::TensorOptions set_up(const LearnerConfig& config) {
    keep_freed_memory();
    at::set_num_threads(config.cpu_threads);
    if (config.cpu_threads == 1 && openblas_set_num_threads != nullptr) openblas_set_num_threads(1);
    at::Context::setFlushDenormal(true);
    at::globalContext().setBenchmarkCuDNN(true);
    const at::Device device = device_for(config);
    if (device.is_cuda()) use_urgent_stream(device.index());
    return compute_options(device);
  }
};

}  // namespace

std::unique_ptr<LearnerFactory> make_torch_learner_factory() {
  return std::make_unique<TorchLearnerFactory>();
}

}  // namespace kiai::train
