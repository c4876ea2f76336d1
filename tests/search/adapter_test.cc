#include "search/adapter.h"

#include <gtest/gtest.h>

#include "go/tactics/life.h"
#include "net/inputs/native_codec.h"
#include "support/boards.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace search;

constexpr std::string_view kBlackLeadsByFive = "..XO. ..XO. ..XO. ..XO. ..XO.";

void run_one_batch(GoSearch& search, backend::Batch& batch) {
  BatchEvaluator evaluator(batch);
  batch.clear();
  search.gather(evaluator, batch.room());
  batch.submit(fake_net());
  batch.wait();
  search.apply(evaluator);
}

mcts::SearchResult search(const go::Position& position, mcts::RootRule root, int visits,
                          FakeBackend& backend, std::uint64_t seed = 1) {
  GoSearch search(position, {.root = root, .gumbel_candidates = 32});
  search.begin_turn(visits, seed, go::pass_alive_area(position));
  const auto batch = backend.make_batch({position.size(), net::native::kIoShape, 4});
  while (!search.is_done()) run_one_batch(search, *batch);
  mcts::SearchResult result;
  search.report(result);
  return result;
}

// `color` is to move, and the opponent has just passed.
mcts::SearchResult search_after_pass(go::Color color, float komi, mcts::RootRule root) {
  go::Position position = position_from(kBlackLeadsByFive, go::opponent(color), {.komi = komi});
  position.play(go::kPass);
  FakeBackend backend([](net::NetInput input, std::span<float> row) {
    row[net::native::kSpatialOutputs * input.points.size() + net::native::kPassLogit] = 1;
  });
  return search(position, root, 100, backend);
}

TEST(GoSearch, PassesToEndAWonGame) {
  for (const mcts::RootRule root : {mcts::RootRule::kPuct, mcts::RootRule::kGumbel}) {
    for (const mcts::SearchResult& result : {search_after_pass(go::Color::kBlack, 4.5F, root),
                                             search_after_pass(go::Color::kWhite, 5.5F, root)}) {
      EXPECT_EQ(result.choice, go::kPass);
      EXPECT_GT(result.value, 0.5);
    }
  }
}

TEST(GoSearch, DoesNotPassIntoALostGame) {
  for (const mcts::RootRule root : {mcts::RootRule::kPuct, mcts::RootRule::kGumbel}) {
    EXPECT_NE(search_after_pass(go::Color::kBlack, 5.5F, root).choice, go::kPass);
    EXPECT_NE(search_after_pass(go::Color::kWhite, 4.5F, root).choice, go::kPass);
  }
}

TEST(GoSearch, ScoresAFinishedGameForThePlayerToMove) {
  GoGame game{position_from(kBlackLeadsByFive, go::Color::kWhite, {.komi = 2})};
  game.play(go::kPass);
  EXPECT_FALSE(game.outcome());
  game.play(go::kPass);
  EXPECT_EQ(game.outcome()->value, -1);
  EXPECT_EQ(game.outcome()->score, -3);
}

// The net can find the point only by looking at its own, turned, input.
TEST(GoSearch, UndoesEverySymmetry) {
  for (const char* diagram : {".... .... .... ....", "..... ..... ....."}) {
    go::Position position = position_from(diagram);
    play(position, "B1 C2");
    const go::Point wanted = move_at("B1", position.size());
    const auto batch_shape = backend::BatchShape{position.size(), net::native::kIoShape, 1};
    go::PointSet seen;
    FakeBackend backend([&](net::NetInput input, std::span<float> row) {
      for (std::size_t point = 0; point < input.points.size(); ++point) {
        if (((input.points[point] >> net::native::kSecondLastMove) & 1) == 0) continue;
        row[point] = 9;
        seen.set(point);
      }
    });
    const int symmetries = position.board().geometry().symmetry_count();
    for (int seed = 0; seed < 64; ++seed) {
      const auto batch = backend.make_batch(batch_shape);
      BatchEvaluator evaluator(*batch);
      go::MoveBuffer buffer;
      const int ticket = evaluator.enqueue({position}, position.legal_moves(buffer), seed);
      batch->submit(fake_net());
      batch->wait();
      float logit = 0;
      evaluator.read(ticket, {&wanted, 1}, {&logit, 1});
      EXPECT_EQ(logit, 9) << seed;
    }
    EXPECT_EQ(static_cast<int>(seen.count()), symmetries);
  }
}

TEST(GoSearch, NeverFillsItsOwnSettledEyes) {
  FakeBackend backend;
  const mcts::SearchResult result =
      search(position_from(".X.X. XXXXX ..... ..O.. ....."), mcts::RootRule::kPuct, 30, backend);
  EXPECT_EQ(result.moves.size(), 15U);
  for (const mcts::RootMove& move : result.moves) EXPECT_GE(move.action, 10);
}

TEST(GoSearch, HasAMoveWhenStoppedAtOnce) {
  FakeBackend backend;
  const go::Position position({5, 5}, {});
  for (const mcts::RootRule root : {mcts::RootRule::kPuct, mcts::RootRule::kGumbel}) {
    GoSearch search(position, {.root = root});
    search.begin(1000, 1);
    run_one_batch(search, *backend.make_batch({{5, 5}, net::native::kIoShape, 4}));
    mcts::SearchResult result;
    search.report(result);
    EXPECT_EQ(result.visits, 1);
    EXPECT_TRUE(position.is_legal(result.choice));
  }
}

}  // namespace
}  // namespace kiai::test
