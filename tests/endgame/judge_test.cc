#include "endgame/judge.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>

#include "base/threads/thread_group.h"
#include "endgame/random_playouts.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace endgame;

// In these diagrams, dead stones are drawn in lower case.
go::Board board_with_dead(std::string diagram) {
  std::ranges::transform(diagram, diagram.begin(), [](char mark) { return std::toupper(mark); });
  return board_from(diagram);
}

std::string draw_dead(const go::Board& board, const Judgement& judgement) {
  return draw(board.size(), [&](go::Point point) {
    const char mark = mark_of(board.at(point));
    return judgement.dead[point] ? static_cast<char>(std::tolower(mark)) : mark;
  });
}

void expect_judged(const std::string& diagram) {
  const go::Board board = board_with_dead(diagram);
  const std::string judged = draw_dead(board, judge(board));
  EXPECT_EQ(split_words(judged), split_words(diagram));
}

std::string judge_evenly(std::string_view diagram, float ownership) {
  const go::Board board = board_from(diagram);
  return draw_dead(board, judge_by_ownership(board, std::vector(board.area(), ownership)));
}

TEST(Judgement, OwnershipDecidesOpenPositions) {
  EXPECT_EQ(judge_evenly("X... ...O", 0.9F), "X... ...o");
  EXPECT_EQ(judge_evenly("X... ...O", -0.9F), "x... ...O");
  EXPECT_EQ(judge_evenly("X... ...O", 0.1F), "X... ...O");
}

TEST(Judgement, PassAliveAreasOverruleOwnership) {
  EXPECT_EQ(judge_evenly(".X.O XXXX", -1), ".X.o XXXX");
}

TEST(RandomPlayouts, KillOneEyeAndSpareTwoEyesAndSeki) {
  for (const char* diagram :
       {".ooX... oooX... XXXX... .......", ".O.OX.. OOOOX.. XXXXX.. .......",
        ".X.oX.. ooooX.. XXXXX.. .......", ".XXX.OX.. OOOOOOX.. XXXXXXX.. ........."}) {
    const go::Board board = board_with_dead(diagram);
    EXPECT_EQ(draw_dead(board, judge_by_ownership(board, ownership_by_random_play(board, 64))),
              diagram);
  }
}

TEST(Judge, KillsALargeGroupWithOneEye) {
  expect_judged(R"(
      xxxxxxO..
      xxx.xxO..
      xxxxxxO..
      .xxxx.O..
      OOOOOOO..
      XXXXXXO..
      .....XO..
      .....XO..
      .....XO..)");
}

TEST(Judge, KillsByNakade) {
  expect_judged(R"(
      .OOxO....
      .OOxO....
      xxxxO....
      OOOOO....
      ...OOOOOO
      OOOOXXXXX
      XXXXX....
      .........
      .........)");
}

TEST(Judge, SparesStonesInSekiInsideAnEye) {
  expect_judged(R"(
      .OOO.XO..
      XXXXXXO..
      OOOOOOO..
      .........
      OOOOOOOOO
      XXXXXXXXX
      .........
      .........
      .........)");
}

// From a game of GNU Go's. Whoever takes a liberty at the top right loses by it.
TEST(Judge, SparesASekiInWhichEitherCouldSacrifice) {
  expect_judged(R"(
      OX.XOO.X.
      OX.XXOOOX
      OX.XXXO.X
      OXXXOOOO.
      OXOXXXOOO
      OOOOX.XXO
      O.OXXX.XX
      .OOX.XXX.
      ..OOX.X..)");
}

// White captures four stones in a square, and is left with one eye. Black must connect to show it.
TEST(Judge, PlaysOutACaptureThatDoesNotLive) {
  expect_judged(R"(
      ..X..XOOO....
      ...X.XXXOOOO.
      ...XXOOOOXXO.
      XXXXOOXXXXOOO
      XOOXOXXoX.XXX
      OOOXXo.o.XXX.
      .OXX...XXooX.
      .OXX...XoXooX
      .OX.X....XXo.
      ..OXoX...Xooo
      ..OXooo..XoXX
      ..OXXXo..XoXX
      ..OOX....Xoo.)");
}

TEST(Judge, CapturesDeadStonesThatKeepAnAttackerShortOfLiberties) {
  expect_judged(R"(
      o.X.XXoo.
      .oXXXooXX
      ooXoooooX
      oXXXooXX.
      XXOOXoX.X
      OO.OXXXXX
      OOOOOOXXX
      O.OO.OXX.
      OO.OOXXXX)");
}

TEST(Judge, KillsABentFourInTheCorner) {
  expect_judged(R"(
      .........
      .........
      ..XX.oXXX
      ..Xo.oXoX
      ....oXXoo
      .....Xooo
      ..X..Xo.X
      ...XXXooX
      ...Xooo..)");
}

TEST(Judge, LeavesAnOpeningAlone) {
  expect_judged(
      "......... ......... ..X...O.. ......... ......... ......... ..O...X.. ......... "
      ".........");
}

TEST(Judge, GivesEveryThreadTheSameAnswerAndKeepsNoHurriedOne) {
  // The bent four, mirrored, which only playing out settles.
  const go::Board board = board_from(R"(
      ...XOOO..
      ...XXXOOX
      ..X..XO.X
      .....XOOO
      ....OXXOO
      ..XO.OXOX
      ..XX.OXXX
      .........
      .........)");
  EXPECT_EQ(judge(board, 0).ownership, judge_at_a_glance(board).ownership);
  std::array<Judgement, 2> answers;
  {
    ThreadGroup threads;
    for (Judgement& answer : answers) {
      threads.start([&](const std::stop_token& /*stop*/) { answer = judge(board); });
    }
  }
  EXPECT_EQ(answers[0].ownership, answers[1].ownership);
  EXPECT_NE(answers[0].ownership, judge_at_a_glance(board).ownership);
}

TEST(Judgement, RandomPlayStopsWhenItsTimeRunsOut) {
  EXPECT_TRUE(ownership_by_random_play(go::Board({9, 9}), 1'000'000, 0.001).empty());
}

}  // namespace
}  // namespace kiai::test
