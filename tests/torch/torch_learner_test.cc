#include "train/learner/torch/torch_learner.h"

#include <gmock/gmock.h>

#include <cmath>

#include "backend/measure/accuracy.h"
#include "data/replay/replay.h"
#include "net/inputs/native_codec.h"
#include "support/fake_backend.h"
#include "support/games.h"
#include "support/shapes.h"
#include "torch/trial.h"
#include "train/checkpoint/export_check.h"
#include "train/learner/parameters.h"

namespace kiai {
namespace {

using test::store;

// Three blocks, so that the tower has pooling; a rectangle, so that rows and columns differ.
const net::NetShape kShape{3, 16};
constexpr go::BoardSize kSize{5, 4};

std::unique_ptr<train::Learner> make_learner(const net::TensorMap& state,
                                             std::int64_t window_rows = 2000) {
  const auto factory = train::make_torch_learner_factory();
  return factory->make({.shape = kShape,
                        .size = kSize,
                        .optimizer = {.learning_rate = 0.01F, .average_decay = 0.5F},
                        .window_rows = window_rows,
                        .on_gpu = factory->has_gpu(),
                        .is_fused = factory->has_gpu()},
                       state);
}

data::Rows random_rows(int count) {
  Random random(1);
  data::Rows rows{kSize};
  while (rows.count() < count) rows.append(test::random_game(kSize, 10, random));
  return rows;
}

train::Losses train_on(train::Learner& learner, data::RowRange rows, data::RowRange steps) {
  data::RowDeck deck(rows, 1);
  std::vector<train::Slot> batch(32);
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    for (train::Slot& slot : batch) slot = {deck.draw(), kSize};
    learner.train(batch, step, 1);
  }
  return learner.take_losses();
}

TEST(TorchLearner, StartsWithUniformGuesses) {
  const auto learner = make_learner(train::initial_state(kShape, 1));
  store(*learner, random_rows(40));
  const train::Losses losses = train_on(*learner, {0, 40}, {0, 1});
  EXPECT_NEAR(test::loss(losses, "policy"), std::log(kSize.area() + 1), 1e-4);
  EXPECT_NEAR(test::loss(losses, "value"), std::log(3), 1e-4);
  EXPECT_NEAR(test::loss(losses, "soft-policy"), std::log(kSize.area() + 1), 1e-4);
  EXPECT_NEAR(test::loss(losses, "next-policy"), 0.9 * std::log(kSize.area() + 1), 0.2);
  EXPECT_NEAR(test::loss(losses, "short-value"), 3 * std::log(3), 1e-4);
  EXPECT_NEAR(test::loss(losses, "ownership"), std::log(2), 1e-4);
}

TEST(TorchLearner, MeasuresHeldOutRowsWithoutLearningFromThem) {
  const auto learner = make_learner(train::initial_state(kShape, 1));
  std::vector<train::Slot> rows = store(*learner, random_rows(80));
  const train::Losses untrained = learner->held_out_losses(rows);
  EXPECT_NEAR(test::loss(untrained, "policy"), std::log(kSize.area() + 1), 1e-4);
  EXPECT_NEAR(untrained.policy_entropy, std::log(kSize.area() + 1), 1e-4);

  EXPECT_GT(train_on(*learner, {0, 10}, {0, 60}).gradient_norm, 0.01);
  const net::TensorMap state = learner->state();
  const train::Losses seen = learner->held_out_losses(std::span(rows).first(10));
  const train::Losses unseen = learner->held_out_losses(std::span(rows).subspan(10));
  EXPECT_LT(test::loss(seen, "policy") + 0.3, test::loss(unseen, "policy"));
  EXPECT_LT(seen.policy_entropy, untrained.policy_entropy - 0.1);
  EXPECT_TRUE(learner->state() == state);
  EXPECT_EQ(learner->take_losses().steps, 0);
}

// Only inputs and targets that are turned together can teach this.
TEST(TorchLearner, LearnsAMoveUnderEverySymmetry) {
  data::GameRecord game{.size = kSize};
  game.add_turn(kSize.point(1, 0), 1, 0, 0);
  game.add_turn(kSize.point(2, 1), 1, 0, 0);
  game.add_policy_entry(kSize.point(1, 1), 1);
  data::Rows rows{kSize};
  rows.append(game);
  const auto learner = make_learner(train::initial_state(kShape, 1));
  store(*learner, rows);
  train_on(*learner, {0, 1}, {0, 100});

  test::FakeBackend backend;
  const auto batch = backend.make_batch({kSize, net::native::kIoShape, 1});
  go::Position position(kSize, {});
  position.play(kSize.point(3, 3));
  backend::add_position(*batch, position);
  const std::vector<float> row = learner->evaluate(*batch);
  const std::vector<float> policy = backend::policy_of(row, position);
  EXPECT_GT(policy[kSize.point(3, 2)], 0.9);
}

TEST(TorchLearner, ExportsWhatItComputesAndTheCheckNoticesAWrongFold) {
  const auto learner = make_learner(train::initial_state(kShape, 1));
  store(*learner, random_rows(200));
  train_on(*learner, {0, 200}, {0, 30});
  net::TensorMap state = learner->state();
  EXPECT_NO_THROW(train::check_export(train::export_graph(kShape, state), *learner, kSize));

  std::ranges::fill(state.at("average/block2.first.mean").values, 0.0F);
  EXPECT_THROW(train::check_export(train::export_graph(kShape, state), *learner, kSize), Error);
}

TEST(TorchLearner, SavesAndRestoresItsWholeState) {
  const auto learner = make_learner(train::initial_state(kShape, 1));
  store(*learner, random_rows(40));
  train_on(*learner, {0, 40}, {0, 3});
  const net::TensorMap state = learner->state();
  EXPECT_NO_THROW(train::validate_state(kShape, state));
  for (const auto& [name, tensor] : train::initial_state(kShape, 1))
    EXPECT_FALSE(state.at(name) == tensor) << name;
  EXPECT_TRUE(make_learner(state)->state() == state);
}

TEST(TorchLearner, AStepOnTwoBoardsWeighsEachByItsRows) {
  constexpr go::BoardSize kSmall{3, 3};
  Random random(1);
  data::Rows small{kSmall};
  small.append(test::random_game(kSmall, 5, random));
  const auto learner = make_learner(train::initial_state(kShape, 1));
  store(*learner, random_rows(10));
  store(*learner, small, 20);
  learner->train({{{0, kSize}, {20, kSmall}, {1, kSize}, {2, kSize}}}, 0, 1);
  const train::Losses losses = learner->take_losses();
  EXPECT_EQ(losses.steps, 1);
  EXPECT_NEAR(test::loss(losses, "policy"), 0.75 * std::log(21) + 0.25 * std::log(10), 1e-4);
}

// Each half of these batches is normalised alone, and two have a small board on a large canvas.
TEST(TorchLearner, ASmallBoardAmongLargeOnesHasTheGradientsThatItHasAlone) {
  using enum net::NetShape::Norm;
  for (const net::NetShape::Norm norm : {kBatch, kGhost, kFixup}) {
    test::Trial trial{.shape = {3, 8}, .size = {3, 4}};
    trial.shape.norm = norm;
    trial.shape.ghost_rows = 2;
    trial.shape.block_kinds = test::kinds_named({"residual-se", "residual", "residual-se"});
    trial.shape.block_kinds[1] = test::every_layer_shape().block_kinds.front();
    trial.optimizer = {
        .method = train::OptimizerParams::Method::kSgd, .weight_decay = 0, .accumulation = 2};
    const data::Rows small = trial.rows(5);
    trial.size = {5, 5};
    const data::Rows large = trial.rows(30);
    const auto state_after = [&](go::BoardSize first, go::BoardSize second) {
      const auto learner = trial.learner(trial.opinionated(), large);
      store(*learner, small, 10);
      std::vector<train::Slot> batch;
      for (const go::BoardSize size : {first, second}) {
        for (int row = 0; row < 5; ++row)
          batch.emplace_back(row + (size == small.size ? 10 : 0), size);
      }
      learner->train(batch, 0, 1);
      return learner->state();
    };
    const auto sum = [](net::TensorMap total, const net::TensorMap& other) {
      for (auto& [name, tensor] : total) {
        std::ranges::transform(tensor.values, other.at(name).values, tensor.values.begin(),
                               std::plus());
      }
      return total;
    };
    const net::TensorMap mixed =
        sum(state_after(small.size, large.size), state_after(large.size, small.size));
    const net::TensorMap alone =
        sum(state_after(small.size, small.size), state_after(large.size, large.size));
    for (const auto& [name, tensor] : alone) {
      if (name.starts_with("momentum/")) {
        EXPECT_LT(test::relative_distance(mixed.at(name), tensor), 1e-3) << name;
      }
    }
  }
}

TEST(TorchLearner, NamesTheSettingWhenItsWindowDoesNotFit) {
  EXPECT_THAT([] { make_learner(train::initial_state(kShape, 1), std::int64_t{1} << 45); },
              testing::ThrowsMessage<Error>(testing::EndsWith("lower window-rows")));
}

TEST(TorchLearner, OverwritesSlotsAndShowsANanInTheLoss) {
  const auto learner = make_learner(train::initial_state(kShape, 1), /*window_rows=*/50);
  data::Rows rows = random_rows(40);
  store(*learner, rows);
  test::target_scalars(rows, 39, "score")[0] = std::nanf("");
  store(*learner, rows, 10);
  EXPECT_TRUE(std::isfinite(train_on(*learner, {0, 49}, {0, 2}).total));
  EXPECT_TRUE(std::isnan(train_on(*learner, {49, 50}, {2, 3}).total));
}

}  // namespace
}  // namespace kiai
