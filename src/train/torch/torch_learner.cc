#include "train/torch/torch_learner.h"

#include <algorithm>

#include "base/system.h"
#include "net/native_codec.h"
#include "train/torch/losses.h"
#include "train/torch/optimizer.h"

namespace kiai {
namespace {

// Weights stay in fp32 whatever they are computed in.
at::TensorOptions compute_options(bool on_gpu) {
  if (!on_gpu) return {at::kFloat};
  const bool has_bf16 = at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
  return at::TensorOptions(has_bf16 ? at::kBFloat16 : at::kFloat).device(at::kCUDA, 0);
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
  TorchLearner(const LearnerConfig& config, const TensorMap& state,
               const at::TensorOptions& compute)
      : config_(config),
        compute_type_(compute.dtype().toScalarType()),
        layout_(config.shape),
        current_(layout_.load(state, "current", compute.device())),
        average_(layout_.load(state, "average", compute.device())),
        optimizer_{.params = config.optimizer,
                   .channels = config.shape.channels,
                   .compute_type = compute_type_,
                   .momentum = layout_.load(state, "momentum", compute.device()),
                   .variance = layout_.load(state, "variance", compute.device())},
        window_(config.size, config.window_rows, compute),
        loss_sums_(at::zeros({3}, compute.dtype(at::kFloat))) {
    for (int group = 0; group < Parameter::kStatistics; ++group) current_[group].requires_grad_();
  }

  void store(const Rows& rows, std::span<const std::int64_t> slots) override {
    window_.store(rows, slots);
  }

  void train(std::span<const BatchPart> batch, std::int64_t step, float rate_scale) override {
    explained("take a training step", "batch", [&] { take_step(batch, step, rate_scale); });
  }

  Losses take_losses() override {
    const at::Tensor means = (loss_sums_ / std::max<std::int64_t>(loss_steps_, 1)).cpu();
    loss_sums_.zero_();
    const float* mean = means.data_ptr<float>();
    return {mean[0], mean[1], mean[2], std::exchange(loss_steps_, 0)};
  }

  TensorMap state() const override {
    TensorMap state;
    layout_.save(current_, "current", state);
    layout_.save(average_, "average", state);
    layout_.save(optimizer_.momentum, "momentum", state);
    layout_.save(optimizer_.variance, "variance", state);
    return state;
  }

  // On the CPU, because a GPU would round to TF32.
  std::vector<float> evaluate(const Batch& batch) const override {
    std::vector<std::int64_t> words;
    std::vector<float> globals;
    for (int i = 0; i < batch.size(); ++i) {
      std::ranges::copy(batch.input(i).points, std::back_inserter(words));
      std::ranges::copy(batch.input(i).globals, std::back_inserter(globals));
    }
    const BoardSize size = batch.shape().size;
    const at::Tensor planes = plane_table(at::kFloat)
                                  .index_select(0, at::tensor(words))
                                  .view({batch.size(), size.height, size.width, -1});
    FlatTensors weights;
    std::ranges::transform(average_, weights.begin(), &at::Tensor::cpu);
    const ModelOutputs outputs =
        run_model(config_.shape, layout_.split(weights, at::kFloat), planes,
                  at::tensor(globals).view({batch.size(), -1}), /*training=*/false);
    const at::Tensor rows =
        at::cat({outputs.spatial.narrow(1, 0, native::kSpatialOutputs).flatten(1),
                 outputs.vector.narrow(1, 0, native::kVectorOutputs)},
                1)
            .contiguous();
    return {rows.data_ptr<float>(), rows.data_ptr<float>() + rows.numel()};
  }

 private:
  // Adds this share of a step's gradients and losses.
  void accumulate(const TrainingBatch& batch, double share) {
    const at::Tensor globals = batch.scalars.narrow(1, Rows::kGlobals, native::kGlobals);
    const LossTerms losses =
        compute_losses(run_model(config_.shape, layout_.split(current_, compute_type_),
                                 batch.planes, globals.to(compute_type_), /*training=*/true),
                       batch);
    (share == 1 ? losses.total : losses.total * share).backward();
    const c10::NoGradGuard no_grad;
    loss_sums_.add_(at::stack({losses.total, losses.policy, losses.value}), share);
  }

  void take_step(std::span<const BatchPart> batch, std::int64_t step, float rate_scale) {
    Random random(derive_seed(config_.seed + 2, step));
    double rows = 0;
    for (const BatchPart& part : batch) rows += static_cast<double>(part.slots.size());
    for (const BatchPart& part : batch) {
      accumulate(window_.draw(part, random), static_cast<double>(part.slots.size()) / rows);
    }
    optimizer_.update(current_, step, rate_scale);

    const c10::NoGradGuard no_grad;
    // Early on, a long memory would mostly remember the random start.
    const auto age = static_cast<double>(step);
    const double decay = std::min<double>(config_.optimizer.average_decay, age / (age + 9));
    for (int group = 0; group < Parameter::kGroups; ++group) {
      average_[group].lerp_(current_[group], 1 - decay);
    }
    ++loss_steps_;
  }

  LearnerConfig config_;
  at::ScalarType compute_type_;
  ParameterLayout layout_;
  FlatTensors current_;
  FlatTensors average_;
  Optimizer optimizer_;
  DeviceWindow window_;
  at::Tensor loss_sums_;
  std::int64_t loss_steps_ = 0;
};

class TorchLearnerFactory final : public LearnerFactory {
 public:
  std::string library() const override {
    return "LibTorch " + std::to_string(TORCH_VERSION_MAJOR) + "." +
           std::to_string(TORCH_VERSION_MINOR);
  }

  bool has_gpu() const override { return at::hasCUDA(); }

  std::unique_ptr<Learner> make(const LearnerConfig& config, const TensorMap& state) override {
    keep_freed_memory();
    at::set_num_threads(config.cpu_threads);
    at::Context::setFlushDenormal(true);
    at::globalContext().setBenchmarkCuDNN(true);
    const std::int64_t window_mb = config.window_rows * Rows::row_bytes(config.size) / 1'000'000;
    return explained(
        "reserve " + std::to_string(window_mb) + " MB for the window", "window-rows", [&] {
          return std::make_unique<TorchLearner>(config, state, compute_options(config.on_gpu));
        });
  }
};

}  // namespace

std::unique_ptr<LearnerFactory> make_torch_learner_factory() {
  return std::make_unique<TorchLearnerFactory>();
}

}  // namespace kiai
