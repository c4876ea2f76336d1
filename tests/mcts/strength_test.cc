// What the search adds for strength, each on a game that is not Go.
#include <gmock/gmock.h>

#include <numbers>

#include "base/numeric.h"
#include "base/threads/thread_group.h"
#include "mcts/back_up.h"
#include "mcts/nim.h"
#include "mcts/puct.h"
#include "mcts/search_result.h"

namespace kiai::mcts {
namespace {

// Nothing is in flight, no link is ahead of its child, and no visit is lost.
void expect_sound_graph(const Tree& tree, bool was_pruned = false) {
  for (NodeId id = 0; id < tree.node_count(); ++id) {
    const Node& node = tree.node(id);
    std::uint32_t below = 0;
    tree.for_each_link(id, [&](LinkId, const Link& link) {
      EXPECT_EQ(link.in_flight, 0U);
      EXPECT_LE(link.visits, link.child == kNone ? 0 : tree.node(link.child).visits);
      below += link.visits;
    });
    ASSERT_FALSE(node.is_stale);
    ASSERT_GT(node.tally.weight, 0);
    ASSERT_LE(std::abs(node.tally.mean.value), 1.001);
    if (node.state != Node::State::kOpen) continue;
    ASSERT_TRUE(was_pruned ? node.visits > below : node.visits == below + 1) << id;
  }
}

// A root whose own value is 0, over children given from the root's view.
struct Family {
  struct Child {
    float value;
    int visits;
    float variance = 0;
  };

  explicit Family(const std::vector<Child>& children) {
    tree.add(Node::State::kOpen, {Tally::of({}, 1)});
    std::vector<Action> actions(children.size());
    std::iota(actions.begin(), actions.end(), 0);
    std::vector<Edge> edges(actions.size());
    make_edges(actions, std::vector<float>(actions.size()), edges);
    tree.set_moves(Tree::kRoot, edges);
    for (const Action action : actions) {
      const Child& child = children[action];
      const auto weight = static_cast<float>(child.visits);
      const NodeId id =
          tree.add(Node::State::kOpen, {{{-child.value}, weight, weight, child.variance}});
      Link& link = tree.link(tree.link_for(Tree::kRoot, action));
      link.child = id;
      tree.node(id).utility = -child.value;
      link.visits = tree.node(id).visits = child.visits;
    }
  }

  Tally tally(const SearchParams& params) {
    update_tally(tree, Tree::kRoot, params, {});
    return tree.node(Tree::kRoot).tally;
  }
  Action choice(float lcb_stdevs) const {
    return rank_moves(tree, {.lcb_stdevs = lcb_stdevs}, {}).front().link.edge.action;
  }

  Tree tree;
};

TEST(Strength, SolvesAGameWithOneEvaluationForEachTransposition) {
  Search search(Nim{10}, {.transpositions = true});
  FakeEvaluator evaluator;
  search.begin(3000, 1);
  const SearchResult result = finish(search, evaluator);
  EXPECT_EQ(result.choice, 1);
  EXPECT_GT(result.value, 0.5);
  // The pairs of a pile and a ply that can occur.
  EXPECT_LE(evaluator.evaluations, 1 + 3 + 5 + 7 + 6 + 5 + 4 + 3 + 2 + 1);
}

TEST(Strength, KeepsTheGraphSoundThroughWholeGames) {
  Random random(3);
  FakeEvaluator evaluator{.noise = 1, .error = 0.1F};
  for (int game = 0; game < 20; ++game) {
    Search search(Nim{5 + random.below(30), 2 + random.below(6)}, SearchParams::for_strength());
    while (search.game().stones > 0) {
      search.begin(1 + random.below(200), random.next());
      const SearchResult result = finish(search, evaluator, 1 + random.below(20));
      ASSERT_NO_FATAL_FAILURE(expect_sound_graph(search.tree()));
      search.advance(random.chance(0.8) ? result.choice : 0);
    }
  }
}

TEST(Strength, ThreadsShareOneGraphAndOneBudget) {
  for (const std::size_t max_bytes : {0, 100'000}) {
    SearchParams params = SearchParams::for_strength();
    params.max_bytes = max_bytes;
    Search<Nim, std::mutex> search(kWideGame, params);
    search.begin(3000, 1);
    DelegationThread delegate(2);
    ThreadGroup threads;
    for (int room = 1; room <= 4; ++room) {
      threads.start([&, room](const std::stop_token& /*stop*/) {
        Walker<Nim> walker{.mailbox = room <= 2 ? &delegate.mailbox(room - 1) : nullptr};
        FakeEvaluator evaluator{.noise = 1};
        while (!search.is_done()) {
          search.gather(walker, evaluator, room);
          std::this_thread::yield();
          search.apply(walker, evaluator);
        }
      });
    }
    threads.join();
    EXPECT_EQ(search.tree().node(Tree::kRoot).visits, 3000U);
    expect_sound_graph(search.tree(), max_bytes > 0);
  }
}

TEST(Strength, PrunesToItsMemoryLimitAndGoesOn) {
  constexpr std::size_t kLimit = 200'000;
  Search search(kWideGame, {.max_bytes = kLimit});
  FakeEvaluator evaluator{.noise = 1};
  search.begin(10'000, 1);
  int prunings = 0;
  while (!search.is_done()) {
    search.gather(evaluator, 1);
    const Node before = search.tree().empty() ? Node{} : search.tree().node(Tree::kRoot);
    const std::size_t nodes = search.tree().node_count();
    search.apply(evaluator);
    ASSERT_LE(search.tree().bytes(), kLimit / 2);
    if (search.tree().node_count() >= nodes) continue;
    ++prunings;
    ASSERT_EQ(search.tree().node(Tree::kRoot).visits, before.visits + 1);
    ASSERT_NEAR(search.tree().node(Tree::kRoot).tally.mean.value, before.tally.mean.value, 0.01);
  }
  EXPECT_GT(prunings, 10);
  EXPECT_GT(search.tree().node(Tree::kRoot).tally.weight, 8000);
  expect_sound_graph(search.tree(), true);
}

TEST(Strength, ARestatedRootKeepsTheVisitsOfTheMovesItStillHas) {
  Search search(kWideGame, {});
  FakeEvaluator evaluator{.noise = 1};
  search.begin(300, 1);
  std::map<Action, int> expected = visits_by_action(finish(search, evaluator));
  std::erase_if(expected, [](const auto& entry) { return entry.first >= 10; });
  search.replace_root({kWideGame.stones, 10}, {});
  search.begin(1, 1);
  EXPECT_EQ(visits_by_action(finish(search, evaluator)), expected);
  expect_sound_graph(search.tree());
}

TEST(Strength, RootTemperatureFlattensThePolicy) {
  const SearchResult result =
      search_once({50, 2}, {.root_temperature = 2}, 1, {.slope = std::log(9.0F)});
  EXPECT_THAT(result.policy, testing::Contains(testing::FloatNear(0.75F, 1e-3F)));
}

TEST(Strength, WideRootNoiseTriesMoreMoves) {
  const auto tried = [](float noise) {
    const SearchResult result =
        search_once(kWideGame, {.wide_root_noise = noise}, 100, {.slope = 2});
    return std::ranges::count_if(result.moves,
                                 [](const RootMove& move) { return move.visits > 0; });
  };
  EXPECT_GT(tried(0.5F), 2 * tried(0));
}

TEST(Strength, TheLowerBoundPrefersASurelyBetterMoveWithAFairShare) {
  EXPECT_EQ(Family({{0, 100, 0.01F}, {0.2F, 40, 0.01F}}).choice(0), 0);
  EXPECT_EQ(Family({{0, 100, 0.01F}, {0.2F, 40, 0.01F}}).choice(5), 1);
  EXPECT_EQ(Family({{0, 100, 0.01F}, {0.2F, 40, 0.5F}}).choice(5), 0);
  EXPECT_EQ(Family({{0, 100, 0.01F}, {0.9F, 14, 0.01F}}).choice(5), 0);
}

TEST(Strength, ATallyHoldsTheSpreadWithinAndBetweenChildren) {
  const Tally tally = Family({{0.5F, 2, 0.1F}, {-1, 1}}).tally({});
  EXPECT_FLOAT_EQ(tally.weight, 4);
  EXPECT_FLOAT_EQ(tally.mean.value, 0);
  EXPECT_FLOAT_EQ(tally.utility_variance, (2 * 0.35F + 1) / 4);
}

TEST(Strength, ASharedChildCountsOnlyByItsLinksVisits) {
  Family family({{1, 30}});
  family.tree.link(0).visits = 3;
  EXPECT_FLOAT_EQ(family.tally({}).mean.value, 0.75F);
}

TEST(Strength, ValueWeightingDiscountsABlunderButKeepsTheWeight) {
  Family family({{0.5F, 50}, {-0.9F, 9}});
  const Tally plain = family.tally({});
  const Tally weighted = family.tally({.value_weighting = 0.5F});
  EXPECT_GT(weighted.mean.value, plain.mean.value + 0.1);
  EXPECT_LT(weighted.mean.value, 0.5);
  EXPECT_FLOAT_EQ(weighted.weight, plain.weight);
}

// The plain selector's rate of exploration grows a little on the way.
TEST(Strength, ABatchSharesOutItsSimulationsAsSingleChoicesWould) {
  const auto share_out = [](auto select) {
    Family family({{0.30F, 400}, {0.29F, 250}, {0.25F, 90}, {0.1F, 30}, {-0.5F, 9}});
    family.tree.node(Tree::kRoot).visits = 780;
    family.tally({});
    std::vector<float> counts(5);
    Random random(1);
    for (int i = 0; i < 20; ++i) {
      Link& link = family.tree.link(select(family.tree, Tree::kRoot, {}, {}, random));
      ++link.in_flight;
      ++counts[link.edge.action];
    }
    return counts;
  };
  BatchSelector selector;
  const std::vector<float> batched =
      share_out([&](Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                    Random& random) { return selector.select(tree, id, params, utility, random); });
  EXPECT_THAT(batched, testing::Pointwise(testing::FloatNear(2), share_out(select_by_puct)));
  EXPECT_LT(std::ranges::max(batched), 19);
}

TEST(Strength, AKeptTreeIsValuedAroundTheNewExpectedScore) {
  FakeEvaluator evaluator{.noise = 1};
  Search search(Nim{40}, {.transpositions = true});
  for (int turn = 0; turn < 3; ++turn) {
    search.begin(200, 1);
    search.advance(finish(search, evaluator).choice);
    search.begin(200, 1);
    const Tree& tree = search.tree();
    const std::function<void(NodeId, Utility, int)> check = [&](NodeId id, Utility utility,
                                                                int depth) {
      EXPECT_FLOAT_EQ(tree.node(id).utility, utility(tree.node(id).tally.mean));
      tree.for_each_link(id, [&](LinkId, const Link& link) {
        if (depth > 0 && link.visits > 0) check(link.child, -utility, depth - 1);
      });
    };
    const Utility utility =
        search.inspect([](const SearchState& state) { return state.utility(); });
    ASSERT_NE(utility.expected_score, 0);
    check(Tree::kRoot, utility, 3);
  }
}

TEST(Edges, KeepTheSoftmaxAndRankTheBest) {
  Random random(1);
  for (int count = 1; count < 40; ++count) {
    std::vector<Action> actions(count);
    std::iota(actions.begin(), actions.end(), 0);
    std::vector<float> logits(count);
    for (float& logit : logits) logit = 3 * random.normal();
    std::vector<Edge> edges(count);
    make_edges(actions, logits, edges);
    rank_edges(edges);
    softmax(logits);
    for (const Edge edge : edges) {
      EXPECT_NEAR(edge.share() / total_share(edges), logits[edge.action],
                  1e-3 * logits[edge.action]);
    }
    for (auto edge = edges.begin(); edge < edges.begin() + std::min(count, kRankedEdges); ++edge) {
      EXPECT_EQ(edge, std::ranges::min_element(edge, edges.end(), {}, &Edge::shortfall));
    }
  }
}

TEST(Strength, ALikePositionInheritsPartOfTheNetsError) {
  const SearchParams params{.subtree_bias = 0.5F};
  Family family({{0.4F, 20}});
  family.tree.detail(Tree::kRoot).bias_key = 7;
  family.tally(params);
  family.tally(params);
  for (const std::uint64_t key : {7, 8}) {
    const NodeId leaf = family.tree.add(Node::State::kOpen, {Tally::of({}, 1), 0, 0, key});
    update_tally(family.tree, leaf, params, {});
    EXPECT_NEAR(family.tree.node(leaf).tally.mean.bias, key == 7 ? 0.2 : 0, 1e-6);
  }
}

TEST(Strength, ASureEvaluationWeighsMore) {
  const SearchParams params{.uncertainty = true};
  EXPECT_FLOAT_EQ(weight_of_leaf({{}, 0, 0}, params, {}), 8);
  EXPECT_FLOAT_EQ(weight_of_leaf({{}, 0.25F - 0.25F / 8, 0}, params, {}), 1);
  EXPECT_LT(weight_of_leaf({{}, 0, 5}, params, {0.4F, 9}), 2);
  EXPECT_EQ(weight_of_leaf({}, params, {}), 1);
  EXPECT_EQ(weight_of_leaf({{}, 0, 0}, {}, {}), 1);
}

TEST(Strength, ABlurredScoreIsCloseToItsMeanUtility) {
  const Utility utility = Utility::of({.score_weight = 1, .blurs_score = true}, 0);
  Random random(1);
  for (const float stdev : {3.0F, 10.0F, 25.0F}) {
    double sum = 0;
    for (int i = 0; i < 20'000; ++i) sum += std::atan((5 + stdev * random.normal()) / 9);
    EXPECT_NEAR(utility({0, 5, stdev * stdev}), sum / 20'000 * 2 / std::numbers::pi, 0.03);
  }
}

}  // namespace
}  // namespace kiai::mcts
