#include "match/elo/elo.h"

#include <gtest/gtest.h>

#include <cmath>

namespace kiai::match {
namespace {

TEST(Elo, ThreeWinsToOneIs191Points) { EXPECT_NEAR(estimate_elo({7500, 2500}).elo, 190.85, 0.1); }

TEST(Elo, FourHundredEvenGamesResolve34Points) {
  const EloEstimate estimate = estimate_elo({200, 200});
  EXPECT_NEAR(estimate.low, -34, 0.1);
  EXPECT_NEAR(estimate.high, 34, 0.1);
}

TEST(Elo, DrawsCountHalfAndNarrowTheInterval) {
  EXPECT_DOUBLE_EQ(estimate_elo({50, 10, 40}).elo, estimate_elo({70, 30}).elo);
  EXPECT_LT(estimate_elo({50, 10, 40}).error, estimate_elo({70, 30}).error);
}

TEST(Elo, StaysFiniteAndUncertainAtTheExtremes) {
  for (const GameTally tally :
       {GameTally{}, GameTally{100, 0}, GameTally{0, 100}, GameTally{0, 0, 100}}) {
    const EloEstimate estimate = estimate_elo(tally);
    EXPECT_TRUE(std::isfinite(estimate.low) && std::isfinite(estimate.high));
    EXPECT_GT(estimate.error, 0);
  }
}

TEST(Sprt, WeighsResultsAsLeelaZerosGateDoes) {
  const Sprt sprt{0, 35};
  EXPECT_NEAR(sprt.log_likelihood_ratio({1, 0}), 0.0957, 1e-4);
  EXPECT_NEAR(sprt.log_likelihood_ratio({0, 1}), -0.1058, 1e-4);
  EXPECT_NEAR(sprt.log_likelihood_ratio({0, 0, 2}), 0.0957 - 0.1058, 1e-4);
}

TEST(Sprt, DecidesOnlyBeyondTheBounds) {
  const Sprt sprt{0, 35};
  EXPECT_EQ(sprt.verdict({30, 0}), Sprt::Verdict::kUndecided);
  EXPECT_EQ(sprt.verdict({31, 0}), Sprt::Verdict::kElo1);
  EXPECT_EQ(sprt.verdict({0, 27}), Sprt::Verdict::kUndecided);
  EXPECT_EQ(sprt.verdict({0, 28}), Sprt::Verdict::kElo0);
}

}  // namespace
}  // namespace kiai::match
