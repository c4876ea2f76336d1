// The search on a game that is not Go.
#include "mcts/search.h"

#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "base/error.h"
#include "mcts/nim.h"
#include "support/allocations.h"

namespace kiai::mcts {
namespace {

using testing::ElementsAre;

// By the actions that lead to each node: its visits, value and number of untried moves.
using Outline = std::map<std::vector<Action>, std::tuple<std::uint32_t, double, std::size_t>>;

void add_to_outline(const Tree& tree, NodeId id, std::vector<Action> path, Outline& outline) {
  const Node& node = tree.node(id);
  outline[path] = {node.visits, node.tally.mean.value, tree.untried(id).size()};
  path.push_back(0);
  for (LinkId at = node.first_link; at != kNone; at = tree.link(at).next) {
    path.back() = tree.link(at).edge.action;
    if (tree.link(at).child != kNone) add_to_outline(tree, tree.link(at).child, path, outline);
  }
}

Outline outline_of(const Tree& tree, NodeId id = Tree::kRoot) {
  Outline outline;
  add_to_outline(tree, id, {}, outline);
  return outline;
}

// Nothing is in flight, each node averages its children, and each legal move appears once.
void expect_consistent(const Tree& tree, NodeId id, Nim game) {
  const Node& node = tree.node(id);
  ASSERT_EQ(node.state, game.stones == 0 ? Node::State::kTerminal : Node::State::kOpen);
  if (game.stones == 0) return;
  std::uint32_t visits = 1;
  double value_sum = tree.detail(id).own.mean.value;
  std::uint32_t action_bits = 0;
  for (const Edge edge : tree.untried(id)) action_bits += 1U << edge.action;
  for (LinkId at = node.first_link; at != kNone; at = tree.link(at).next) {
    const Link& link = tree.link(at);
    action_bits += 1U << link.edge.action;
    ASSERT_EQ(link.in_flight, 0U);
    ASSERT_EQ(link.visits, link.child == kNone ? 0 : tree.node(link.child).visits);
    if (link.child == kNone) continue;
    visits += link.visits;
    value_sum -= double{tree.node(link.child).tally.mean.value} * link.visits;
    expect_consistent(tree, link.child, {game.stones - link.edge.action - 1, game.width});
  }
  ASSERT_EQ(node.visits, visits);
  ASSERT_NEAR(node.tally.mean.value, value_sum / visits, 1e-6);
  ASSERT_EQ(action_bits, (1U << std::min(game.stones, game.width)) - 1);
}

class BothRoots : public testing::TestWithParam<RootRule> {
 protected:
  SearchParams params{.root = GetParam()};
  FakeEvaluator evaluator{.noise = 1};
};

TEST_P(BothRoots, FindAForcedWin) {
  for (const int stones : {1, 2, 3, 5, 6, 7, 9, 10}) {
    const SearchResult result = search_once({stones}, params, 1500);
    EXPECT_EQ(result.choice + 1, stones % 4) << stones;
    EXPECT_GT(result.value, 0.5) << stones;
  }
}

TEST_P(BothRoots, SeeAForcedLoss) {
  for (const int stones : {4, 8}) EXPECT_LT(search_once({stones}, params, 1500).value, -0.5);
}

TEST_P(BothRoots, SpendExactlyTheirBudget) {
  for (const int visits : {1, 2, 3, 17, 100}) {
    for (const int room : {1, 5, 64}) {
      Search search(kWideGame, params);
      search.begin(visits, 1);
      evaluator.evaluations = 0;
      EXPECT_EQ(finish(search, evaluator, room).visits, visits);
      EXPECT_EQ(evaluator.evaluations, visits);
    }
  }
}

TEST_P(BothRoots, FollowThePriorWithOneVisit) {
  const SearchResult result = search_once({50, 2}, params, 1, {.slope = -std::log(3.0F)});
  EXPECT_EQ(result.choice, 1);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_NEAR(result.policy[i], result.moves[i].action == 1 ? 0.75 : 0.25, 1e-3);
  }
}

TEST_P(BothRoots, KeepTheTreeConsistentWithAnyRoom) {
  Random random(7);
  params.gumbel_noise = true;
  for (int game = 0; game < 30; ++game) {
    Search search(Nim{5 + random.below(30), 2 + random.below(6)}, params);
    while (search.game().stones > 0) {
      search.begin(1 + random.below(80), random.next());
      while (!search.is_done()) {
        const int room = std::array{0, 1, 3, 40}[random.below(4)];
        evaluator.evaluations = 0;
        search.gather(evaluator, room);
        ASSERT_LE(evaluator.evaluations, room);
        ASSERT_EQ(search.has_pending(), evaluator.evaluations > 0);
        search.apply(evaluator);
        if (search.tree().empty()) continue;
        ASSERT_NO_FATAL_FAILURE(expect_consistent(search.tree(), Tree::kRoot, search.game()));
      }
      const SearchResult result = finish(search, evaluator);
      ASSERT_NEAR(std::reduce(result.policy.begin(), result.policy.end()), 1, 1e-4);
      search.advance(random.chance(0.8) ? result.choice : 0);
    }
  }
}

TEST_P(BothRoots, KeepExactlyTheSubtreeOfThePlayedMove) {
  Search search(kWideGame, params);
  search.begin(300, 1);
  const Action choice = finish(search, evaluator, 8).choice;
  LinkId at = search.tree().node(Tree::kRoot).first_link;
  while (search.tree().link(at).edge.action != choice) at = search.tree().link(at).next;
  const Outline subtree = outline_of(search.tree(), search.tree().link(at).child);
  ASSERT_GT(subtree.size(), 10U);
  search.advance(choice);
  EXPECT_EQ(outline_of(search.tree()), subtree);
  EXPECT_EQ(search.tree().node_count(), subtree.size());
}

TEST_P(BothRoots, StartAfreshAfterAnUnsearchedMove) {
  Search search(kWideGame, params);
  search.begin(2, 1);
  search.advance((finish(search, evaluator).choice + 1) % kWideGame.width);
  EXPECT_TRUE(search.tree().empty());
}

TEST_P(BothRoots, CountReusedVisitsOnlyUnderPuct) {
  Search search(kWideGame, params);
  search.begin(100, 1);
  search.advance(finish(search, evaluator).choice);
  const int reused = static_cast<int>(search.tree().node(Tree::kRoot).visits);
  ASSERT_GT(reused, 1);
  search.begin(100, 2);
  EXPECT_EQ(finish(search, evaluator).visits, GetParam() == RootRule::kPuct ? 100 : reused + 99);
}

TEST_P(BothRoots, LeaveOutAnExcludedWinningMove) {
  Search search(Nim{3}, params);
  search.begin(50, 1, std::array<Action, 2>{2, 9});
  const SearchResult result = finish(search, evaluator);
  EXPECT_THAT(visits_by_action(result), ElementsAre(testing::Key(0), testing::Key(1)));
  EXPECT_LT(result.value, 0);
}

TEST_P(BothRoots, TakeAnExcludedMovesVisitsOutOfAReusedTree) {
  evaluator.noise = 0;
  Search search(Nim{3}, params);
  search.begin(50, 1);
  ASSERT_EQ(finish(search, evaluator).choice, 2);
  search.begin(50, 1, std::array<Action, 1>{2});
  const SearchResult result = finish(search, evaluator);
  EXPECT_NE(result.choice, 2);
  double value_sum = result.raw.value;
  int visits = 1;
  for (const RootMove& move : result.moves) {
    value_sum += double{move.mean.value} * move.visits;
    visits += move.visits;
  }
  EXPECT_EQ(result.visits, visits);
  EXPECT_NEAR(search.tree().node(Tree::kRoot).tally.mean.value, value_sum / visits, 1e-5);
}

TEST_P(BothRoots, KeepOneMoveWhenAllAreExcluded) {
  Search search(Nim{9}, params);
  search.begin(20, 1, std::array<Action, 3>{0, 1, 2});
  const SearchResult result = finish(search, evaluator);
  ASSERT_EQ(result.moves.size(), 1U);
  EXPECT_EQ(result.choice, result.moves[0].action);
}

TEST_P(BothRoots, RepeatFromTheSameSeed) {
  params.gumbel_noise = true;
  const SearchResult first = search_once(kWideGame, params, 60, evaluator, 5, 4);
  const SearchResult second = search_once(kWideGame, params, 60, evaluator, 5, 4);
  EXPECT_EQ(visits_by_action(first), visits_by_action(second));
  EXPECT_EQ(first.policy, second.policy);
}

TEST_P(BothRoots, RefuseAValueThatIsNotANumber) {
  EXPECT_THROW(search_once(kWideGame, params, 5, {.noise = std::nanf("")}), Error);
}

TEST_P(BothRoots, AllocateNothingOnceWarm) {
  Search search(kWideGame, params);
  SearchResult result;
  const auto allocations_of_two_turns = [&] {
    const std::int64_t before = test::allocations;
    search.reset(kWideGame);
    for (int turn = 0; turn < 2; ++turn) {
      search.begin(200, turn);
      while (!search.is_done()) {
        search.gather(evaluator, 8);
        search.apply(evaluator);
      }
      search.report(result);
      search.advance(result.choice);
    }
    return test::allocations - before;
  };
  if (allocations_of_two_turns() == 0) GTEST_SKIP() << "allocations are not counted in this build";
  EXPECT_EQ(allocations_of_two_turns(), 0);
}

INSTANTIATE_TEST_SUITE_P(Search, BothRoots, testing::Values(RootRule::kPuct, RootRule::kGumbel),
                         [](const auto& root) {
                           return root.param == RootRule::kPuct ? "puct" : "gumbel";
                         });

TEST(Puct, CollisionsEndAGatherAndAreWithdrawn) {
  Search search(Nim{100, 2}, {});
  FakeEvaluator evaluator;
  search.begin(100, 1);
  for (int round = 0; round < 2; ++round) {
    search.gather(evaluator, 50);
    search.apply(evaluator);
  }
  EXPECT_EQ(evaluator.evaluations, 3);
  expect_consistent(search.tree(), Tree::kRoot, search.game());
}

TEST(Puct, SharesVisitsByThePriorAmongEqualMoves) {
  const SearchResult result = search_once({100'000, 2}, {}, 401, {.slope = std::log(3.0F)});
  EXPECT_NEAR(visits_by_action(result)[0], 300, 2);
}

// The visit counts above zero, largest first.
std::vector<int> halving_counts(int simulations) {
  const SearchResult result =
      search_once(kWideGame, {.root = RootRule::kGumbel}, simulations + 1, {.noise = 1}, 1, 16);
  std::vector<int> counts;
  for (const RootMove& move : result.moves) {
    if (move.visits > 0) counts.push_back(move.visits);
  }
  std::ranges::sort(counts, std::greater());
  EXPECT_EQ(visits_by_action(result)[result.choice], counts.front());
  return counts;
}

TEST(Gumbel, HalvesSixteenCandidatesOver32Simulations) {
  EXPECT_THAT(halving_counts(32), ElementsAre(4, 4, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1));
}

TEST(Gumbel, HalvesSixteenCandidatesOver200Simulations) {
  EXPECT_THAT(halving_counts(200), ElementsAre(49, 49, 21, 21, 9, 9, 9, 9, 3, 3, 3, 3, 3, 3, 3, 3));
}

TEST(Gumbel, LooksOnePlyAheadWithFewSimulations) {
  EXPECT_THAT(halving_counts(5), ElementsAre(1, 1, 1, 1, 1));
}

// On a scale of 0 to 1 the values are 0.50 and 0.56, the net's is 0.48, and their blend 0.5083.
TEST(Gumbel, ImprovedPolicyMatchesAWorkedExample) {
  const std::vector<RootMove> moves{
      {0, std::log(0.5F), 1, {0}}, {1, std::log(0.3F), 1, {0.12F}}, {2, std::log(0.2F), 0}};
  std::vector<float> policy;
  const float value = improve_policy(moves, {-0.04F}, {}, {}, policy).value;
  EXPECT_THAT(policy, testing::Pointwise(testing::FloatNear(1e-3F), {0.069F, 0.888F, 0.042F}));
  EXPECT_NEAR(value, 0.888 * 0.12 + 0.042 * 0.0167, 1e-3);
}

TEST(Gumbel, NoiseSamplesThePrior) {
  const SearchParams params{.root = RootRule::kGumbel, .gumbel_noise = true};
  std::array<int, 3> counts{};
  for (int seed = 0; seed < 7000; ++seed) {
    ++counts[search_once({1000}, params, 4, {.slope = std::log(2.0F)}, seed).choice];
  }
  EXPECT_NEAR(counts[0], 4000, 150);
  EXPECT_NEAR(counts[1], 2000, 150);
  EXPECT_NEAR(counts[2], 1000, 150);
}

TEST(Gumbel, NoiseStaysOutOfTheImprovedPolicy) {
  const SearchParams params{.root = RootRule::kGumbel, .gumbel_noise = true};
  EXPECT_THAT(search_once(kWideGame, params, 9).policy,
              testing::Each(testing::FloatNear(0.05F, 1e-6F)));
}

TEST(Utility, IsZeroSumAndBounded) {
  const Utility utility{0.4F, 9, 3};
  EXPECT_FLOAT_EQ(utility({0.2F, 3}), 0.2F);
  EXPECT_NEAR(utility({0, 1e4F}), 0.4, 1e-3);
  EXPECT_FLOAT_EQ((-utility)(-Evaluation{0.2F, 7}), -utility({0.2F, 7}));
}

}  // namespace
}  // namespace kiai::mcts
