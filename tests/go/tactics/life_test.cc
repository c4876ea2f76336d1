#include "go/tactics/life.h"

#include <gtest/gtest.h>

#include "go/counting/scoring.h"
#include "go/random_play.h"
#include "go/tactics/benson.h"
#include "go/tactics/naive_life.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;

std::string pass_alive_of(std::string_view diagram, const Rules& rules = {}) {
  const Position position = position_from(diagram, kBlack, rules);
  return draw(pass_alive_area(position), position.size());
}

std::string pointless_in(std::string_view diagram, Color to_move) {
  const Position position = position_from(diagram, to_move);
  const auto pointless = pointless_moves(position, pass_alive_area(position));
  return draw(position.size(), [&](Point point) { return pointless[point] ? '#' : '.'; });
}

TEST(PassAlive, TwoEyesLive) {
  EXPECT_EQ(pass_alive_of(R"(
      .X.X..
      XXXX..
      ......)"),
            "XXXX.. XXXX.. ......");
}

TEST(PassAlive, OneEyeDoesNot) {
  EXPECT_EQ(pass_alive_of(R"(
      ...X..
      XXXX..
      ......)"),
            "...... ...... ......");
}

TEST(PassAlive, AFalseEyeDoesNotCount) {
  EXPECT_EQ(pass_alive_of(R"(
      .X.X..
      XXXO..
      ......)"),
            "...... ...... ......");
}

TEST(PassAlive, ChainsMayShareTheirEyes) {
  EXPECT_EQ(pass_alive_of(R"(
      .XX...
      X.X...
      XX....
      ......)"),
            "XXX... XXX... XX.... ......");
}

TEST(PassAlive, AnEyeWithAnEnemyStoneOutOfReachNeedsTheSuicideBan) {
  constexpr std::string_view kDiagram = R"(
      O.X.X..
      ..XXX..
      XXX....)";
  EXPECT_EQ(pass_alive_of(kDiagram), "XXXXX.. XXXXX.. XXX....");
  EXPECT_EQ(pass_alive_of(kDiagram, {.suicide = true}), "....... ....... .......");
}

constexpr std::string_view kSettled = R"(
    .XO.
    XXOO
    .XO.
    OXOO)";

TEST(PassAlive, ASettledBoardIsScoredWithoutItsDeadStones) {
  const Position position = position_from(kSettled);
  const Ownership alive = pass_alive_area(position);
  EXPECT_TRUE(is_settled(position.board(), alive));
  EXPECT_EQ(black_lead(final_ownership(position), {.komi = 0}), 0);
}

TEST(PassAlive, AnOpenBoardIsNotSettled) {
  const Position position = position_from(".X.X.. XXXX..");
  EXPECT_FALSE(is_settled(position.board(), pass_alive_area(position)));
}

TEST(PointlessMoves, SpareOnlyOwnTerritoryThatHoldsEnemyStones) {
  EXPECT_EQ(pointless_in(kSettled, kBlack), "#..# .... ...# ....");
  EXPECT_EQ(pointless_in(kSettled, kWhite), "#..# .... #..# #...");
}

// Returns the number of stones that were claimed to be safe.
int expect_survival_by_passing(Position position, Color owner, Random& random) {
  const Ownership alive = pass_alive_area(position);
  const Board before = position.board();
  for (int turn = 0; turn < 4 * before.area(); ++turn) {
    position.set_to_move(opponent(owner));
    position.play(random_stone(position, random, false));
  }
  int stones = 0;
  for (Point point = 0; point < before.area(); ++point) {
    if (alive[point] != owner || before.at(point) != owner) continue;
    EXPECT_EQ(position.board().at(point), owner) << draw(before);
    ++stones;
  }
  return stones;
}

TEST(PassAlive, ChainsSurviveAnyAttackWhileTheirOwnerPasses) {
  Random random(1);
  int stones = 0;
  for (int game = 0; game < 1000; ++game) {
    const BoardSize size{2 + random.below(7), 2 + random.below(7)};
    Position position(size, {.ko = KoRule::kSimple, .suicide = game % 2 == 0});
    for (int turn = random.below(2 * size.area()); turn > 0; --turn) {
      position.play(random_stone(position, random, true));
    }
    stones += expect_survival_by_passing(position, kBlack, random);
    stones += expect_survival_by_passing(position, kWhite, random);
  }
  EXPECT_GT(stones, 2000);
}

TEST(PassAlive, AgreesWithAPlainVersionInRandomGames) {
  Random random(2);
  int points = 0;
  for (int game = 0; game < 150; ++game) {
    const int most = game % 10 == 0 ? kMaxSide : 8;
    const BoardSize size = game == 0
                               ? BoardSize{19, 19}
                               : BoardSize{2 + random.below(most - 1), 2 + random.below(most - 1)};
    Position position(size, {.ko = KoRule::kSimple});
    // A player who often passes leaves the other wide eyes with prisoners in them.
    const double pass_share = game % 3 * 0.3;
    for (int turn = 0; turn < 3 * size.area(); ++turn) {
      const bool passes = position.to_move() == kWhite && random.chance(pass_share);
      position.play(passes ? kPass : random_stone(position, random, true));
      if (!random.chance(10.0 / size.area())) continue;
      const Board& board = position.board();
      const bool suicide = random.chance(0.5);
      const PointSet black = pass_alive_points(board, kBlack, suicide);
      const PointSet white = pass_alive_points(board, kWhite, suicide);
      ASSERT_EQ(black, naive_pass_alive(board, kBlack, suicide)) << draw(board);
      ASSERT_EQ(white, naive_pass_alive(board, kWhite, suicide)) << draw(board);
      ASSERT_TRUE((black & white).none()) << draw(board);
      points += (black | white).count();
    }
  }
  EXPECT_GT(points, 20'000);
}

}  // namespace
}  // namespace kiai::test
