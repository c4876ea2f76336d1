#include <gmock/gmock.h>

#include <cmath>

#include "torch/trial.h"

namespace kiai::test {
namespace {

using Averaging = train::OptimizerParams::Averaging;

auto all_near(const std::vector<float>& expected, float tolerance = 1e-6F) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

// After each of the steps.
std::vector<net::TensorMap> states_of(const Trial& trial, int steps) {
  const auto learner = trial.learner(trial.opinionated(), trial.rows(16));
  std::vector<net::TensorMap> states;
  for (int step = 0; step < steps; ++step) {
    trial.train(*learner, 16, step);
    states.push_back(learner->state());
  }
  return states;
}

// Of a net with no opinions, the bias of the win logit has the gradient 1/3 - target.
TEST(Sgd, TakesNesterovSteps) {
  Trial trial;
  trial.optimizer.method = train::OptimizerParams::Method::kSgd;
  data::Rows rows = trial.rows(1);
  std::ranges::copy(std::array{1.0F, 0.0F, 0.0F}, target_scalars(rows, 0, "value").begin());
  const auto learner = trial.learner(trial.initial(), rows);
  trial.train(*learner, 1, 0, 1, /*rate=*/0);
  trial.train(*learner, 1, 1, 1);
  constexpr double kGradient = 1.0 / 3 - 1;
  EXPECT_NEAR(learner->state().at("current/head.vector.bias").values[net::native::kWinLogit],
              -0.01 * (kGradient + 0.9 * (kGradient + 0.9 * kGradient)), 1e-6);
}

// While the output layers are zero, no other layer has a gradient.
TEST(WeightDecay, ShrinksWeightsButNotGainsAndCanBeNone) {
  const auto expect_factor = [](train::OptimizerParams::Method method, float decay,
                                const std::string& name, float factor) {
    const Trial trial{.optimizer = {method, /*learning_rate=*/0.1F, decay}};
    const auto learner = trial.learner(trial.initial(), trial.rows(8));
    trial.train(*learner, 8);
    std::vector<float> expected = trial.initial().at("current/" + name).values;
    for (float& value : expected) value *= factor;
    EXPECT_THAT(learner->state().at("current/" + name).values, all_near(expected)) << name;
  };
  using enum train::OptimizerParams::Method;
  expect_factor(kMuon, 2, "block1.first.weight", 1 - 0.1F * 2);
  expect_factor(kMuon, 2, "stem.weight", 1 - 0.1F / 3 * 0.2F);
  expect_factor(kSgd, 2, "block1.first.weight", 1 - 0.1F * 1.9F * 0.002F);
  for (const auto method : {kMuon, kSgd}) {
    expect_factor(method, 2, "stem.gain", 1);
    expect_factor(method, 0, "block1.first.weight", 1);
    expect_factor(method, 0, "stem.weight", 1);
  }
}

TEST(Accumulation, GivesTheWholeBatchsGradientWhenNothingIsNormalised) {
  Trial whole;
  whole.shape.norm = net::NetShape::Norm::kFixup;
  Trial split = whole;
  split.optimizer.accumulation = 3;
  const std::vector<float> expected = states_of(whole, 1)[0].at("momentum/stem.weight").values;
  ASSERT_THAT(expected, testing::Contains(testing::Gt(1e-4)));
  EXPECT_THAT(states_of(split, 1)[0].at("momentum/stem.weight").values, all_near(expected));
}

TEST(Averaging, EmaDecaysEachStep) {
  Trial trial;
  trial.optimizer.average_decay = 0.2F;
  const std::vector<net::TensorMap> states = states_of(trial, 5);
  const auto bias = [&](int step, const std::string& copy) {
    return states[step].at(copy + "/stem.bias").values[0];
  };
  EXPECT_NEAR(bias(4, "average"), 0.2 * bias(3, "average") + 0.8 * bias(4, "current"), 1e-6);
}

TEST(Averaging, SwaIsTheMeanOfItsSnapshotsUntilItHasEnough) {
  Trial trial;
  trial.optimizer.averaging = Averaging::kSwa;
  trial.optimizer.snapshot_steps = 2;
  trial.optimizer.snapshots = 3;
  const std::vector<net::TensorMap> states = states_of(trial, 8);
  const auto bias = [&](int step, const std::string& copy) {
    return states[step].at(copy + "/stem.bias").values[0];
  };
  const double mean = (bias(1, "current") + bias(3, "current") + bias(5, "current")) / 3;
  EXPECT_NEAR(bias(6, "average"), mean, 1e-6);
  EXPECT_NEAR(bias(7, "average"), (2 * mean + bias(7, "current")) / 3, 1e-6);
}

TEST(Averaging, SwaMeasuresTheStatisticsOfTheAveragedWeights) {
  Trial trial;
  trial.optimizer.averaging = Averaging::kSwa;
  trial.optimizer.snapshot_steps = 1;
  // The first row is an empty board, which is the same under every symmetry.
  const auto learner = trial.learner(trial.opinionated(), trial.rows(1));
  trial.train(*learner, 1, 0, 4);
  const net::TensorMap state = learner->state();
  const std::vector<float>& weights = state.at("average/stem.weight").values;
  double mean = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const double share_on_board = (tap / 3 == 1 ? 1 : 0.75) * (tap % 3 == 1 ? 1 : 0.75);
    mean += share_on_board * weights[tap * net::native::kPlanes + net::native::kOnBoard];
  }
  EXPECT_NEAR(state.at("average/stem.mean").values[0], mean, 1e-5);
}

TEST(Averaging, SwagSamplesAGaussianFittedToItsSnapshots) {
  Trial trial{.shape = {1, 16}};
  trial.optimizer.averaging = Averaging::kSwag;
  trial.optimizer.snapshot_steps = 1;
  const std::vector<net::TensorMap> states = states_of(trial, 2);
  const auto values = [&](int step, const std::string& copy) -> const std::vector<float>& {
    return states[step].at(copy + "/block1.first.weight").values;
  };
  // Of two snapshots, the one deviation is half their difference, and the variance its square.
  // In its units a sample lies sqrt(1/2) (z + z') from the mean, with one z' for all weights.
  double sum = 0;
  double squares = 0;
  const auto count = static_cast<double>(values(0, "current").size());
  for (std::size_t i = 0; i < values(0, "current").size(); ++i) {
    const double deviation = (values(1, "current")[i] - values(0, "current")[i]) / 2;
    ASSERT_NEAR(values(1, "swag-mean")[i], values(0, "current")[i] + deviation, 1e-7);
    ASSERT_NEAR(values(1, "swag-variance")[i], deviation * deviation, 1e-10);
    const double distance = (values(1, "average")[i] - values(1, "swag-mean")[i]) / deviation;
    sum += distance;
    squares += distance * distance;
  }
  EXPECT_NEAR(squares / count - std::pow(sum / count, 2), 0.5, 0.05);
  EXPECT_GT(std::fabs(sum / count), 0.05) << "no low-rank part";

  EXPECT_NO_THROW(train::validate_state(trial.shape, states[1]));
  EXPECT_TRUE(trial.learner(states[1], trial.rows(1))->state() == states[1]);
}

TEST(Targets, WithoutTheOthersOnlyThePolicyAndTheValueTeach) {
  Trial trial;
  for (auto& entry : trial.optimizer.targets.weights) entry.second = 0;
  const data::Rows rows = trial.rows(16);
  data::Rows other = rows;
  for (int row = 0; row < 16; ++row) {
    std::ranges::fill(target_scalars(other, row, "short-value"), 0.3F);
    target_scalars(other, row, "score")[0] = 9;
    for (const char* name : {"next-policy", "ownership"}) {
      std::ranges::fill(target_grid(other, row, name), 2);
    }
  }
  const auto trained_on = [&](const data::Rows& stored) {
    const auto learner = trial.learner(trial.opinionated(), stored);
    const train::Losses losses = trial.train(*learner, 16, 0, 2);
    EXPECT_NEAR(losses.total, loss(losses, "policy") + loss(losses, "value"), 1e-5);
    return learner->state();
  };
  EXPECT_TRUE(trained_on(rows) == trained_on(other));
}

// Every row has the same inputs, so the best that the net can say is the labels' middle.
TEST(Targets, AnExtendedNetLearnsItsLeadAndHowFarItMisses) {
  Trial trial{
      {.blocks = 1, .channels = 8, .norm = net::NetShape::Norm::kFixup, .is_extended = true}};
  data::Rows rows{trial.size, trial.layout()};
  for (const float side : {1.0F, -1.0F}) {
    data::GameRecord game{.size = trial.size};
    game.add_turn(go::kPass, 1, 0, 0);
    game.add_policy_entry(go::kPass, 1);
    game.labels = {.chances = {{0.5F + 0.2F * side, 0.5F - 0.2F * side}},
                   .points = {{10 + 6 * side, -5}}};
    rows.append(game);
  }
  const auto learner = trial.learner(trial.initial(), rows);
  trial.train(*learner, 2, 0, 200);
  trial.train(*learner, 2, 200, 50, /*rate=*/0.1F);
  const net::Prediction said = trial.layout().codec->prediction(
      trial.play(*learner, rows, 0), net::Framing::of(go::Position(trial.size, {}), 0));
  EXPECT_NEAR(said.value(), 0, 0.05);
  EXPECT_NEAR(said.value_error, 0.4, 0.05);
  EXPECT_NEAR(said.score, 10, 1);
  EXPECT_NEAR(said.score_error, 6, 1);
  EXPECT_NEAR(said.lead, -5, 1);
}

TEST(Targets, TheValueMixesTheResultWithSearchValues) {
  for (const float share : {0.0F, 0.25F, 0.5F, 1.0F}) {
    Trial trial;
    trial.optimizer.targets.search_value_share = share;
    data::GameRecord game{.size = trial.size, .black_lead = 1};
    game.add_turn(0, 1, /*value=*/-1, 0);
    game.add_policy_entry(0, 1);
    data::Rows rows{trial.size, trial.layout()};
    rows.append(game);
    net::TensorMap state = trial.initial();
    state.at("current/head.vector.bias").values[net::native::kWinLogit] = 1;

    const double value = std::lerp(1, /*lambda-return=*/0.88 - 0.12, share);
    EXPECT_NEAR(loss(trial.train(*trial.learner(state, rows), 1), "value"),
                std::log(std::exp(1) + 2) - (1 + value) / 2, 1e-5);
  }
}

}  // namespace
}  // namespace kiai::test
