// What a PUCT root does to explore for training.
#include <gmock/gmock.h>

#include "base/numeric.h"
#include "mcts/nim.h"
#include "mcts/root/forced_playouts.h"
#include "mcts/root/noise.h"

namespace kiai::mcts {
namespace {

auto near_each(const std::vector<float>& expected) {
  return testing::Pointwise(testing::FloatNear(1e-3F), expected);
}

std::vector<float> priors_by_action(const SearchResult& result) {
  std::vector<float> priors(result.moves.size());
  for (const RootMove& move : result.moves) priors.at(move.action) = move.logit;
  softmax(priors);
  return priors;
}

TEST(RootNoise, PlainConcentrationIsEven) {
  std::vector<float> alphas(361);
  share_out_concentration(std::vector(361, 1.0F / 361), 10.83F, false, alphas);
  EXPECT_THAT(alphas, testing::Each(testing::FloatNear(0.03F, 1e-6F)));
}

TEST(RootNoise, ShapingGivesHalfToLogPriorsAboveTheMean) {
  // Capped, the logarithms to base 10 are -2, -2, -3 and -9: above their mean by 2, 2, 1 and 0.
  std::vector<float> alphas(4);
  share_out_concentration(std::vector{0.9F, 0.099F, 1e-3F, 1e-9F}, 8, true, alphas);
  EXPECT_THAT(alphas, near_each({2.6F, 2.6F, 1.8F, 1}));
  share_out_concentration(std::vector{0.4F, 0.3F, 0.2F, 0.1F}, 8, true, alphas);
  EXPECT_THAT(alphas, near_each({2, 2, 2, 2}));
}

TEST(RootNoise, DrawsHaveTheDirichletMeanAndVariance) {
  constexpr int kDraws = 20'000;
  const std::vector alphas{0.03F, 0.47F, 2.5F};
  Random random(1);
  std::vector<double> sums(3);
  std::vector<double> squares(3);
  for (int i = 0; i < kDraws; ++i) {
    std::vector<float> draw = alphas;
    draw_dirichlet(draw, random);
    for (int k = 0; k < 3; ++k) {
      sums[k] += draw[k];
      squares[k] += draw[k] * draw[k];
    }
  }
  for (int k = 0; k < 3; ++k) {
    const double mean = alphas[k] / 3.0;
    const double variance = mean * (1 - mean) / 4;
    EXPECT_NEAR(sums[k] / kDraws, mean, 4 * std::sqrt(variance / kDraws));
    EXPECT_NEAR(squares[k] / kDraws - mean * mean, variance, 0.15 * variance);
  }
}

TEST(RootNoise, TakesItsShareOfThePriors) {
  // So high a concentration makes the noise all but even.
  const SearchParams params{.root_noise = 0.25F, .noise_concentration = 1e7F};
  EXPECT_THAT(priors_by_action(search_once({50, 2}, params, 1, {.slope = std::log(9.0F)})),
              near_each({0.8F, 0.2F}));
}

TEST(RootNoise, ReachesAReusedRootAndNeverAddsUp) {
  FakeEvaluator evaluator{.slope = std::log(9.0F)};
  Search search(Nim{50, 2}, {.root_noise = 0.25F, .noise_concentration = 1e7F});
  search.begin(50, 1);
  finish(search, evaluator);
  search.advance(0);
  for (int again = 0; again < 3; ++again) {
    search.begin(1, again);
    const SearchResult result = finish(search, evaluator);
    EXPECT_GT(result.visits, 20);
    EXPECT_THAT(priors_by_action(result), near_each({0.8F, 0.2F}));
  }
}

TEST(RootTemperature, MayChangeBetweenSearchesOfOneTree) {
  FakeEvaluator evaluator{.slope = std::log(9.0F)};
  Search search(Nim{50, 2}, {});
  const auto priors_at = [&](float temperature) {
    search.set_params({.root_temperature = temperature});
    search.begin(50, 1);
    return priors_by_action(finish(search, evaluator));
  };
  EXPECT_THAT(priors_at(1), near_each({0.9F, 0.1F}));
  search.advance(0);
  EXPECT_THAT(priors_at(2), near_each({0.75F, 0.25F}));
  EXPECT_THAT(priors_at(1), near_each({0.9F, 0.1F}));
}

TEST(RootCpuct, ReplacesCpuctAtTheRootAlone) {
  const auto moves_tried = [](const SearchParams& params) {
    FakeEvaluator evaluator;
    Search search(kWideGame, params);
    search.begin(100, 1);
    finish(search, evaluator);
    const Tree& tree = search.tree();
    const NodeId child = tree.link(tree.node(Tree::kRoot).first_link).child;
    return std::pair(20 - tree.untried(Tree::kRoot).size(), 20 - tree.untried(child).size());
  };
  EXPECT_THAT(moves_tried({.cpuct = 0.01F}), testing::Pair(1, 1));
  EXPECT_THAT(moves_tried({.cpuct = 0.01F, .root_cpuct = 100}), testing::Pair(20, 1));
  EXPECT_THAT(moves_tried({.cpuct = 100, .root_cpuct = 0.01F}), testing::Pair(1, 20));
}

// Taking 2 of 6 stones wins. The other two moves lose, which PUCT soon sees.
SearchResult search_with_forcing(float factor, bool prunes, int room = 1) {
  const SearchParams params{
      .cpuct = 0.5F, .root_fpu_reduction = 0, .forced_playouts = factor, .target_pruning = prunes};
  return search_once({6, 3}, params, 601, {}, 1, room);
}

TEST(ForcedPlayouts, EachTriedMoveGetsTheRootOfTwiceItsShare) {
  const auto most_in_vain = [](const SearchResult& result) {
    return std::max(visits_by_action(result).at(0), visits_by_action(result).at(2));
  };
  EXPECT_LT(most_in_vain(search_with_forcing(0, false)), 15);
  for (const int room : {1, 8}) {
    EXPECT_NEAR(most_in_vain(search_with_forcing(2, false, room)), std::sqrt(2 * 600 / 3), 1);
  }
}

TEST(ForcedPlayouts, PruningHidesThemFromThePolicy) {
  const float unforced = std::ranges::max(search_with_forcing(0, false).policy);
  EXPECT_LT(std::ranges::max(search_with_forcing(2, false).policy), unforced - 0.03F);
  EXPECT_GE(std::ranges::max(search_with_forcing(2, true).policy), unforced);
}

TEST(ForcedPlayouts, PruningStopsAtTheBestScoreOrAtWhatWasForced) {
  const auto move = [](float prior, int visits, float value) {
    return RootMove{0, std::log(prior), visits, {value}};
  };
  // The best scores 0.5 + 10 * 0.5 / 50 = 0.6.
  std::vector moves{move(0.5F, 49, 0.5F),
                    move(0.2F, 20, 0.55F),  // It would beat that with any fewer.
                    move(0.1F, 9, 0.47F),   // 0.47 + 1 / (1 + n) is below it from n = 7.
                    move(0.1F, 17, -1),     // Only sqrt(2 * 0.1 * 100) were forced.
                    move(0.1F, 5, -1)};     // That leaves one, which goes too.
  prune_forced_visits(moves, 2, 10, {});
  std::vector<int> visits(moves.size());
  std::ranges::transform(moves, visits.begin(), &RootMove::visits);
  EXPECT_THAT(visits, testing::ElementsAre(49, 20, 7, 13, 0));
}

}  // namespace
}  // namespace kiai::mcts
