#include "play/game_runner.h"

#include <gmock/gmock.h>

#include "play/batch_loop.h"
#include "play/repeatable_search.h"
#include "support/allocations.h"
#include "support/fake_backend.h"
#include "support/hashed_answers.h"

namespace kiai::play {
namespace {

using Step = GameRunner::Step;

constexpr go::BoardSize kSmallBoard{4, 4};
constexpr int kVisitsAMove = 24;

// Plays the best move of a search that an audit can repeat.
class BestMove : public MovePolicy {
 public:
  TurnSearch plan_turn(const go::Position& position) override {
    return {{}, kVisitsAMove, turn_seed(1, position), /*keeps_tree=*/false};
  }
  go::Move choose_move(const go::Position& /*position*/,
                       const mcts::SearchResult& result) override {
    return result.choice;
  }
};

class Runner : public testing::Test {
 protected:
  Step next_move(GameRunner& runner) {
    Step step = Step::kWaiting;
    std::span games(&runner, 1);
    loop.run(games, [&](GameRunner& game) {
      step = game.advance(policy, evaluator);
      return step == Step::kWaiting;
    });
    return step;
  }

  test::FakeBackend backend{test::answer_by_hash};
  const backend::Model model{&backend, test::fake_net(), net::native::codec()};
  const go::Position empty{kSmallBoard, {}};
  BatchLoop loop;
  backend::Batch& batch = loop.add_batch(model, kSmallBoard, kRepeatableLeaves);
  search::BatchEvaluator evaluator{batch, *model.codec};
  BestMove policy;
};

TEST_F(Runner, EverySearchOfAGameCanBeRepeatedAlone) {
  GameRunner runner(empty, EndRule(), kRepeatableLeaves);
  for (go::Position before = empty; next_move(runner) == Step::kMoved; before = runner.position()) {
    const auto repeated = repeat_search(model, before, {}, {}, kVisitsAMove, 1);
    ASSERT_TRUE(repeated);
    EXPECT_EQ(repeated->policy, runner.result().policy);
    EXPECT_EQ(repeated->value, runner.result().value);
  }
  EXPECT_GT(runner.position().move_count(), 8);
  EXPECT_FALSE(repeat_search(model, runner.position(), {}, {}, kVisitsAMove, 1));
}

TEST_F(Runner, TheEndRuleLimitsTheGame) {
  GameRunner runner(empty, EndRule{.uses_pass_alive = false, .moves_per_point = 1}, 1);
  for (int move = 0; move < kSmallBoard.area() - 1; ++move) {
    runner.play(move % 2 == 0 ? static_cast<go::Move>(move / 2) : go::kPass);
  }
  EXPECT_EQ(next_move(runner), Step::kMoved);
  EXPECT_EQ(next_move(runner), Step::kOver);
}

TEST_F(Runner, WithoutAnEndRuleItAlwaysMoves) {
  GameRunner runner(empty, std::nullopt, 1);
  runner.play(go::kPass);
  runner.play(go::kPass);
  EXPECT_EQ(next_move(runner), Step::kMoved);
}

TEST_F(Runner, WaitsForRoomForAllOfItsLeaves) {
  GameRunner first(empty, EndRule(), kRepeatableLeaves);
  GameRunner second(empty, EndRule(), kRepeatableLeaves);
  GameRunner flexible(empty, EndRule(), GameRunner::kAllThatFit);
  for (const auto& [runner, size] : {std::pair(&first, 1), {&second, 1}, {&flexible, 2}}) {
    EXPECT_EQ(runner->advance(policy, evaluator), Step::kWaiting);
    EXPECT_EQ(batch.size(), size);
  }
}

TEST_F(Runner, AllocatesNothingOnceItsBuffersHaveGrown) {
  GameRunner runner(empty, EndRule(), kRepeatableLeaves);
  const search::GoGame start{empty};
  const auto allocations_of_a_game = [&] {
    const std::int64_t before = test::allocations;
    runner.start_game(start);
    while (next_move(runner) == Step::kMoved) continue;
    return test::allocations - before;
  };
  if (allocations_of_a_game() == 0) GTEST_SKIP() << "allocations are not counted in this build";
  // The search swaps between two trees, and each must have held each turn's.
  allocations_of_a_game();
  EXPECT_EQ(allocations_of_a_game(), 0);
}

TEST_F(Runner, GamesTakeTurnsAtABatchThatIsTooSmallForAll) {
  std::vector<int> rounds_served(3);
  for (int round = 0; round < 6; ++round) {
    loop.fill_and_submit(rounds_served, [&](int& served) {
      served += batch.room() > 0 ? 1 : 0;
      while (batch.room() > 0) evaluator.enqueue({empty}, {}, 1);
      return true;
    });
    EXPECT_EQ(loop.collect(), kRepeatableLeaves);
  }
  EXPECT_THAT(rounds_served, testing::Each(2));
}

TEST_F(Runner, TheLoopStopsWhenAskedTo) {
  std::vector<int> rounds(1);
  const auto advance = [](int& count) { return ++count < 5; };
  EXPECT_FALSE(loop.run(rounds, advance, [&] { return rounds[0] < 2; }));
  EXPECT_EQ(rounds[0], 2);
  EXPECT_TRUE(loop.run(rounds, advance));
  EXPECT_EQ(rounds[0], 5);
}

}  // namespace
}  // namespace kiai::play
