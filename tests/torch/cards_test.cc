// The trainer takes the first card that --gpus names.
#include <gmock/gmock.h>

#include "torch/fused_device.h"
#include "torch/trial.h"
#include "train/learner/cuda/step_kernels.h"
#include "train/learner/torch/aten.h"
#include "train/recipe/recipe.h"

namespace kiai {
namespace {

TEST(TrainersCard, IsTheFirstThatIsNamed) {
  const train::Hardware hardware{.plays_on_gpu = true, .learns_on_gpu = true};
  for (const auto& [gpus, card] : {std::pair{"0", 0}, {"1", 1}, {"3,0", 3}}) {
    train::Recipe recipe = train::Recipe::from({{"gpus", gpus}});
    recipe.complete_for(hardware);
    EXPECT_EQ(recipe.learner_config(hardware).card, card);
  }
}

TEST(TrainersCard, TrainsOnTheSecond) {
  if (!at::hasCUDA() || at::getNumGPUs() < 2) GTEST_SKIP() << "needs LibTorch on two GPUs";
  const test::Trial trial;
  const data::Rows rows = trial.rows(8);
  const auto learner = train::make_torch_learner_factory()->make({.shape = trial.shape,
                                                                  .size = trial.size,
                                                                  .window_rows = rows.count(),
                                                                  .on_gpu = true,
                                                                  .card = 1,
                                                                  .is_fused = true},
                                                                 trial.initial());
  test::store(*learner, rows);
  EXPECT_GT(trial.train(*learner, 8, 0, 5).total, 0);
  EXPECT_TRUE(at::detail::getCUDAHooks().hasPrimaryContext(1));
}

// The parameter is a number that no card has.
using TrainersKernels = test::FusedTest<int>;

TEST_P(TrainersKernels, LoadOnTheCardThatIsNamed) {
  train::step::PoolArgs args{};
  EXPECT_THAT([&] { train::step::launch("pool_rows", {1}, &args, GetParam(), nullptr); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("there is no GPU 63")));
}

INSTANTIATE_TEST_SUITE_P(cuda, TrainersKernels, testing::Values(63));

}  // namespace
}  // namespace kiai
