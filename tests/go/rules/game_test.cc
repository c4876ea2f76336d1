#include "go/rules/game.h"

#include <gtest/gtest.h>

#include "go/rules/handicap.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;

std::string handicap_of(BoardSize size, int count) {
  std::string vertices;
  for (const Point point : fixed_handicap_points(size, count)) {
    vertices += (vertices.empty() ? "" : " ") + format_move(point, size);
  }
  return vertices;
}

// Black has taken one stone.
Game game_with_a_capture() {
  Game game({3, 2}, {});
  game.play(kWhite, 0);
  game.play(kBlack, 1);
  game.play(kBlack, 3);
  return game;
}

TEST(Game, UndoBringsCapturedStonesBack) {
  Game game = game_with_a_capture();
  EXPECT_EQ(game.captures(kBlack), 1);
  ASSERT_TRUE(game.undo());
  EXPECT_EQ(draw(game.position().board()), "OX. ...");
  EXPECT_EQ(game.captures(kBlack), 0);
}

TEST(Game, UndoStopsAtTheStartAndAtHandicapStones) {
  Game game({9, 9}, {});
  EXPECT_FALSE(game.undo());
  game.place_handicap(fixed_handicap_points({9, 9}, 3));
  game.play(kWhite, kPass);
  EXPECT_TRUE(game.undo());
  EXPECT_FALSE(game.undo());
  EXPECT_EQ(game.handicap(), 3);
  EXPECT_EQ(game.position().to_move(), kWhite);
}

TEST(Game, UndoKeepsChangedRules) {
  Game game = game_with_a_capture();
  game.set_rules({.komi = 0.5F});
  game.undo();
  EXPECT_EQ(game.position().rules().komi, 0.5F);
}

TEST(Game, AcceptsSuicide) {
  Game game = game_with_a_capture();
  game.play(kWhite, 0);
  EXPECT_EQ(game.captures(kBlack), 2);
}

TEST(Game, AMoveOnAStoneChangesNothing) {
  Game game = game_with_a_capture();
  EXPECT_THROW(game.play(kBlack, 1), Error);
  EXPECT_EQ(game.steps(), game_with_a_capture().steps());
  EXPECT_EQ(game.position().key(), game_with_a_capture().position().key());
}

TEST(Game, SetUpEditsStonesAndKeepsThePrisoners) {
  Game game = game_with_a_capture();
  game.set_up(std::vector<Game::Stone>{{kEmpty, 1}, {kWhite, 3}, {kBlack, 5}}, kBlack);
  EXPECT_EQ(draw(game.position().board()), "... O.X");
  EXPECT_EQ(game.captures(kBlack), 1);
  EXPECT_EQ(game.captures(kWhite), 0);
}

TEST(Game, SetUpWithoutLibertiesChangesNothing) {
  Game game = game_with_a_capture();
  EXPECT_THROW(game.set_up(std::vector<Game::Stone>{{kWhite, 0}}, kBlack), Error);
  EXPECT_EQ(game.position().key(), game_with_a_capture().position().key());
}

TEST(Game, AHandicapNeedsAnEmptyBoardAndDifferentPoints) {
  using Points = std::vector<Point>;
  EXPECT_THROW(game_with_a_capture().place_handicap(Points{2, 5}), Error);
  for (const Points& points : {Points{1}, Points{1, 1}, Points{1, kPass}, Points{0, 1, 2, 3}}) {
    EXPECT_THROW(Game({2, 2}, {}).place_handicap(points), Error);
  }
}

// Moves such as "bA1 wpass".
Game game_after(std::string_view moves, int expected_handicap = 0) {
  Game game({5, 5}, *named_rules("aga"));
  game.expect_handicap(expected_handicap);
  for (const std::string_view move : split_words(moves)) {
    game.play(*parse_color(move.substr(0, 1)), move_at(move.substr(1), {5, 5}));
  }
  return game;
}

TEST(Game, CountsBlacksOpeningMovesAsHandicap) {
  EXPECT_EQ(game_after("bA1 wE5 bA2 bA3").handicap(), 0);
  EXPECT_EQ(game_after("bA1 bA2 wE5 bA3").handicap(), 2);
  EXPECT_EQ(game_after("bA1 bA2 wE5 wE4").handicap(), 0);
}

TEST(Game, WhitesPassAddsNoStoneBeyondTheHandicapExpected) {
  constexpr std::string_view kMoves = "bA1 wpass bA2 wpass bA3 wE5";
  for (const int expected : {0, 2, 3}) {
    Game game = game_after(kMoves, expected);
    game.undo();
    EXPECT_EQ(game.handicap(), expected);
  }
  Game placed({9, 9}, {});
  placed.expect_handicap(kMaxArea);
  placed.place_handicap(fixed_handicap_points({9, 9}, 2));
  placed.play(kWhite, kPass);
  placed.play(kBlack, 0);
  EXPECT_EQ(placed.handicap(), 2);
}

TEST(Game, WhiteSetUpStonesMeanNoHandicap) {
  Game game({5, 5}, {});
  game.set_up(std::vector<Game::Stone>{{kBlack, 0}, {kBlack, 1}, {kWhite, 9}}, kBlack);
  game.play(kBlack, 2);
  EXPECT_EQ(game.handicap(), 0);
}

TEST(Game, TheHandicapBonusFollowsUndoAndTheRules) {
  Game game = game_after("bA1 bA2 bA3 bA4");
  EXPECT_EQ(game.position().white_bonus(), 3);
  game.undo();
  EXPECT_EQ(game.position().white_bonus(), 2);
  game.set_rules(*named_rules("chinese"));
  EXPECT_EQ(game.position().white_bonus(), 3);
}

TEST(Game, NewRulesApplyToThePast) {
  Game game = game_after("bA1 wpass bpass");
  EXPECT_TRUE(game.position().is_over());
  game.set_rules(*named_rules("aga-button"));
  EXPECT_FALSE(game.position().is_over());
  EXPECT_EQ(game.position().white_bonus(), 0.5F);
}

TEST(FixedHandicap, FollowsTheGtpTable) {
  EXPECT_EQ(handicap_of({19, 19}, 3), "D4 Q16 D16");
  EXPECT_EQ(handicap_of({19, 19}, 5), "D4 Q16 D16 Q4 K10");
  EXPECT_EQ(handicap_of({19, 19}, 6), "D4 Q16 D16 Q4 D10 Q10");
  EXPECT_EQ(handicap_of({19, 19}, 9), "D4 Q16 D16 Q4 D10 Q10 K4 K16 K10");
  EXPECT_EQ(handicap_of({12, 12}, 2), "C3 K10");
}

TEST(FixedHandicap, IsLimitedByTheBoard) {
  EXPECT_EQ(max_fixed_handicap({6, 6}), 0);
  EXPECT_EQ(max_fixed_handicap({7, 7}), 4);
  EXPECT_EQ(max_fixed_handicap({9, 9}), 9);
  EXPECT_EQ(max_fixed_handicap({9, 10}), 4);
  EXPECT_THROW(fixed_handicap_points({9, 9}, 1), Error);
  EXPECT_THROW(fixed_handicap_points({8, 8}, 5), Error);
}

}  // namespace
}  // namespace kiai::test
