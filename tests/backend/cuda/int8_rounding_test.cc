#include "backend/cuda/fused/int8_rounding.h"

#include <gmock/gmock.h>

#include <cmath>

#include "backend/random_graph.h"

namespace kiai::test {
namespace {

using backend::cuda::fused::int8_step_of;
using backend::cuda::fused::round_to_int8;

TEST(Int8Rounding, WithoutMeansEachWeightGoesToTheNearest) {
  const std::vector<float> weights{-12.7F, 0.14F, 0.16F};
  EXPECT_THAT(round_to_int8(weights, int8_step_of(weights), std::vector<float>(3)),
              testing::ElementsAre(-127, 1, 2));
}

TEST(Int8Rounding, ADeadChannelStaysZero) {
  const std::vector<float> weights(4);
  EXPECT_THAT(round_to_int8(weights, int8_step_of(weights), std::vector<float>(4, 1)),
              testing::Each(0));
}

TEST(Int8Rounding, MakingUpForAShiftDoesNotOverflow) {
  const std::vector<float> weights{0.49F, 127};
  EXPECT_THAT(round_to_int8(weights, 1, std::vector<float>{2, 0.5F}), testing::ElementsAre(0, 127));
}

// Rounding to the nearest would shift each sum by about 2.3 steps, and move a weight by 0.29.
TEST(Int8Rounding, SumsKeepTheirMeansAtLittleCostInNoise) {
  constexpr int kChannels = 100;
  constexpr int kInputs = 256;
  RandomGraph random;
  const std::vector<float> means = random.normals(kInputs, 0.5F);
  double squared_shifts = 0;
  double squared_errors = 0;
  for (int channel = 0; channel < kChannels; ++channel) {
    const std::vector<float> weights = random.normals(kInputs, 1);
    const float step = int8_step_of(weights);
    const std::vector<std::int8_t> rounded = round_to_int8(weights, step, means);
    double shift = 0;
    for (int i = 0; i < kInputs; ++i) {
      const double error = static_cast<float>(rounded[i]) - weights[i] / step;
      shift += error * means[i];
      squared_errors += error * error;
    }
    squared_shifts += shift * shift;
  }
  EXPECT_LT(std::sqrt(squared_shifts / kChannels), 0.4);
  EXPECT_LT(std::sqrt(squared_errors / (kChannels * kInputs)), 0.3);
}

}  // namespace
}  // namespace kiai::test
