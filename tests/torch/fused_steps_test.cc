// Whole steps on the trainer's kernels and graphs, against LibTorch alone in fp32.
#include "support/shapes.h"
#include "torch/fused_device.h"
#include "torch/trial.h"

namespace kiai {
namespace {

struct FusedCase {
  const char* name;
  net::NetShape shape;
  bool has_two_sizes = false;
  int accumulation = 1;
};

class FusedSteps : public test::FusedTest<FusedCase> {
 protected:
  // Enough to be recorded, and then replayed on other rows.
  static constexpr int kSteps = 5;
  static constexpr int kBatch = 12;

  // With SGD, each parameter's momentum is a mean of its gradients.
  static net::TensorMap state_after_training(bool is_fused, bool on_gpu) {
    test::Trial trial{.shape = GetParam().shape, .size = {6, 6}};
    trial.optimizer.method = train::OptimizerParams::Method::kSgd;
    trial.optimizer.learning_rate = 1e-4F;
    trial.optimizer.accumulation = GetParam().accumulation;
    constexpr int kRows = kSteps * kBatch;
    const auto learner = train::make_torch_learner_factory()->make({.shape = trial.shape,
                                                                    .size = trial.size,
                                                                    .layout = trial.layout(),
                                                                    .optimizer = trial.optimizer,
                                                                    .window_rows = 4 * kRows,
                                                                    .on_gpu = on_gpu,
                                                                    .is_fused = is_fused},
                                                                   trial.opinionated());
    std::vector<train::Slot> slots = test::store(*learner, trial.rows(kRows));
    if (GetParam().has_two_sizes) {
      trial.size = {4, 3};
      const std::vector<train::Slot> small = test::store(*learner, trial.rows(kRows), 2 * kRows);
      for (int i = 1; i < kRows; i += 2) slots[i] = small[i];
    }
    for (int step = 0; step < kSteps; ++step) {
      learner->train(std::span(slots).subspan(step * kBatch, kBatch), step, 1);
    }
    return learner->state();
  }
};

TEST_P(FusedSteps, GiveThePlainGradientsAndStatistics) {
  const net::TensorMap plain = state_after_training(/*is_fused=*/false, /*on_gpu=*/false);
  const net::TensorMap fused = state_after_training(/*is_fused=*/true, on_gpu());
  EXPECT_FALSE(fused == plain) << "bf16 has left no trace";
  for (const auto& [name, tensor] : plain) {
    // Rounding flips a few ReLUs and maxima, and each flip changes a gradient outright, so only
    // fused_ops_test.cc can be exact.
    const double limit = name.starts_with("momentum/") ? 0.4 : 0.01;
    EXPECT_LT(test::relative_distance(fused.at(name), tensor), limit) << name;
  }
}

// 24 channels leave some of a block's threads idle, and the local head unfused.
INSTANTIATE_TEST_SUITE_P(
    cuda, FusedSteps,
    testing::Values(
        FusedCase{"BatchNorm", {3, 16}}, FusedCase{"TwoSizes", {3, 24}, true},
        FusedCase{
            "Fixup", {.blocks = 3, .channels = 16, .norm = net::NetShape::Norm::kFixup}, true, 2},
        FusedCase{"Gated",
                  {.blocks = 1, .channels = 64, .block_kinds = test::kinds_named({"residual-se"})},
                  true},
        FusedCase{"Renorm",
                  {.blocks = 1,
                   .channels = 16,
                   .norm = net::NetShape::Norm::kRenorm,
                   .ghost_rows = 5,
                   .block_kinds = test::kinds_named({"nested"}),
                   .sai_value = true},
                  true},
        FusedCase{"OwnConvolutions", {3, 64}, true},
        FusedCase{"OwnBottleneck",
                  {.blocks = 1, .channels = 128, .block_kinds = test::kinds_named({"nested"})}},
        FusedCase{"LeelaZero", {1, 16, net::NetShape::Family::kLeelaZero}}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace kiai
