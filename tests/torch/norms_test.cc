#include <gmock/gmock.h>

#include <cmath>

#include "torch/trial.h"

namespace kiai::test {
namespace {

using Norm = net::NetShape::Norm;

double first_loss(const Trial& trial, int batch) {
  return trial.train(*trial.learner(trial.opinionated(), trial.rows(batch)), batch).total;
}

TEST(Norms, GhostGroupsAndAccumulatedPartsAreEachNormalisedAlone) {
  const Trial whole;
  Trial ghost;
  ghost.shape.norm = Norm::kGhost;
  ghost.shape.ghost_rows = 4;
  Trial accumulating;
  accumulating.optimizer.accumulation = 4;
  EXPECT_NEAR(first_loss(ghost, 16), first_loss(accumulating, 16), 1e-5);
  EXPECT_GT(std::fabs(first_loss(ghost, 16) - first_loss(whole, 16)), 1e-3);
  EXPECT_NEAR(first_loss(ghost, 7), first_loss(whole, 7), 1e-5) << "the rest joins the last group";
}

// One channel detects a feature that 1 row in 1,000 has, and the policy plays there. The channel
// also reads the mover's stones with the weight `noise`. Returns that move's logit in play over its
// logit in training.
double play_over_training(Norm norm, float noise) {
  constexpr int kRows = 1000;
  Trial trial;
  trial.shape.norm = norm;
  const int length = trial.size.area() + 1;
  data::Rows rows = trial.rows(kRows);
  for (int row = 0; row < kRows; ++row) {
    const std::span<std::uint8_t> planes = rows.grid(row, 0);
    const std::span<std::uint8_t> policy = target_grid(rows, row, "policy");
    for (int point = 0; point < length; ++point) {
      const bool is_rare = row == 0 && point == 0;
      planes[point] &= ~(1 << net::native::kBanned);
      if (is_rare) planes[point] |= 1 << net::native::kBanned;
      policy[point] = is_rare ? 255 : 0;  // So the policy's loss is that one row's.
    }
  }

  net::TensorMap state = trial.initial();
  for (auto& [name, tensor] : state) {
    if (name.ends_with(".weight")) std::ranges::fill(tensor.values, 0.0F);
  }
  const auto current = [&](const std::string& name) -> std::vector<float>& {
    return state.at("current/" + name).values;
  };
  constexpr int kCentre = 4 * net::native::kPlanes;
  current("stem.weight")[kCentre + net::native::kBanned] = 100;
  current("stem.weight")[kCentre + net::native::kOwnStone] = 100 * noise;
  current("head.local.weight")[0] = 1;
  current("head.spatial.weight")[0] = 0.04F;

  const auto learner = trial.learner(state, rows);
  trial.train(*learner, kRows, 0, 30, /*rate=*/0);  // The running statistics settle.
  const double chance = std::exp(-kRows * loss(trial.train(*learner, kRows, 30, 1, 0), "policy"));
  // The row is an empty board, where all other logits are 0.
  return trial.play(*learner, rows, 0).front() / std::log(chance / (1 - chance) * (length - 1));
}

constexpr float kAsStrongAsTheFeature = 0.035F;  // In their shares of the channel's variance.

TEST(BlindSpot, GroupsOf64ScaleARareFeatureDifferentlyInTrainingAndPlay) {
  EXPECT_GT(play_over_training(Norm::kGhost, kAsStrongAsTheFeature), 2);
}

TEST(BlindSpot, RenormalisationRemovesIt) {
  EXPECT_NEAR(play_over_training(Norm::kRenorm, kAsStrongAsTheFeature), 1, 0.01);
}

TEST(BlindSpot, FixupRemovesIt) {
  EXPECT_NEAR(play_over_training(Norm::kFixup, kAsStrongAsTheFeature), 1, 0.01);
}

// The feature's group has sqrt(15) times the spread of all 15 groups, and r stops at 3, in each of
// the two norms on its way.
TEST(BlindSpot, RenormalisationOnlyShrinksItInAChannelThatIsOtherwiseSilent) {
  EXPECT_NEAR(play_over_training(Norm::kRenorm, 0), std::pow(std::sqrt(15) / 3, 2), 0.05);
  EXPECT_GT(play_over_training(Norm::kGhost, 0), 3);
}

}  // namespace
}  // namespace kiai::test
