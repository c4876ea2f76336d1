#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/random.h"
#include "go/naive_go.h"
#include "go/scoring.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using enum Color;
using enum KoRule;

bool allows(const Position& position, std::string_view vertex) {
  return position.is_legal(move_at(vertex, position.size()));
}

void expect_same_state(const Position& position, const NaiveGo& naive) {
  for (Point point = 0; point < position.size().area(); ++point) {
    ASSERT_EQ(mark_of(position.board().at(point)), naive.board()[point]);
  }
  ASSERT_EQ(position.captures(kBlack), naive.lost('O'));
  ASSERT_EQ(position.captures(kWhite), naive.lost('X'));
}

// Returns Black's final lead.
float expect_random_game_agrees(BoardSize size, const Rules& rules, Random& random) {
  Position position(size, rules);
  NaiveGo naive(size, rules);
  MoveBuffer buffer;
  for (int turn = 0; turn < 60 + 3 * size.area() / 2 && !testing::Test::HasFailure(); ++turn) {
    const std::span<const Move> legal = position.legal_moves(buffer);
    EXPECT_EQ(std::vector(legal.begin(), legal.end()), naive.legal_moves())
        << draw(position.board());
    const Move move = legal[random.below(static_cast<int>(legal.size()))];
    position.play(move);
    naive.play(move);
    expect_same_state(position, naive);
    const auto probe = static_cast<Point>(random.below(size.area()));
    EXPECT_EQ(position.board().liberties(probe), naive.liberties(probe));
    if (size.area() <= 25) {
      EXPECT_EQ(black_lead(position), naive.black_lead());
    }
  }
  EXPECT_EQ(black_lead(position), naive.black_lead());
  return black_lead(position);
}

class AgreesWithNaiveRules : public testing::TestWithParam<std::tuple<KoRule, bool>> {
 protected:
  Rules rules(float komi) const { return {std::get<0>(GetParam()), std::get<1>(GetParam()), komi}; }

  Random random{derive_seed(static_cast<int>(rules(0).ko), static_cast<int>(rules(0).suicide))};
};

TEST_P(AgreesWithNaiveRules, OnTinyBoardsFullOfRepetitions) {
  std::set<float> outcomes;
  for (int game = 0; game < 150; ++game) {
    const BoardSize size{2 + random.below(3), 2 + random.below(3)};
    const float komi = static_cast<float>(random.below(9) - 4) / 2;
    outcomes.insert(outcome_of(expect_random_game_agrees(size, rules(komi), random)));
  }
  EXPECT_EQ(outcomes, (std::set<float>{-1, 0, 1}));
}

TEST_P(AgreesWithNaiveRules, OnLargerBoards) {
  for (const BoardSize size : {BoardSize{5, 5}, {7, 7}, {9, 9}, {2, 19}, {13, 7}, {19, 19}}) {
    expect_random_game_agrees(size, rules(7.5F), random);
  }
}

INSTANTIATE_TEST_SUITE_P(Rules, AgreesWithNaiveRules,
                         testing::Combine(testing::Values(kSimple, kPositional, kSituational),
                                          testing::Bool()));

constexpr std::string_view kKo = R"(
    .XO..
    XO.O.
    .XO..)";

TEST(Ko, CannotBeRetakenAtOnce) {
  for (const KoRule ko : {kSimple, kPositional, kSituational}) {
    Position position = position_from(kKo, kBlack, {.ko = ko});
    play(position, "C2");
    EXPECT_FALSE(allows(position, "B2"));
  }
}

TEST(Ko, CanBeRetakenAfterAThreat) {
  Position position = position_from(kKo);
  play(position, "C2 E1 E3");
  EXPECT_TRUE(allows(position, "B2"));
}

TEST(Ko, PassesLiftOnlyTheSimpleBan) {
  for (const KoRule ko : {kSimple, kPositional, kSituational}) {
    Position position = position_from(kKo, kBlack, {.ko = ko});
    play(position, "C2 pass pass");
    EXPECT_EQ(allows(position, "B2"), ko == kSimple);
  }
}

constexpr std::string_view kSendTwo = R"(
    .X.X.
    OOXX.
    .....)";

TEST(Superko, OnlyPositionalBansABoardThatRecursWithTheOtherPlayerToMove) {
  for (const KoRule ko : {kSimple, kPositional, kSituational}) {
    // Black sends two stones and takes one back: three moves, so the turn has changed.
    Position position = position_from(kSendTwo, kBlack, {.ko = ko});
    play(position, "A3 C3");
    EXPECT_EQ(allows(position, "B3"), ko != kPositional);
  }
}

constexpr std::string_view kSuicides = R"(
    .XO.O.
    OOO..O)";

TEST(Suicide, OfSeveralStonesFollowsTheRules) {
  EXPECT_FALSE(allows(position_from(kSuicides), "A2"));
  Position position = position_from(kSuicides, kBlack, {.suicide = true});
  play(position, "A2");
  EXPECT_EQ(draw(position.board()), "..O.O. OOO..O");
  EXPECT_EQ(position.captures(kWhite), 2);
}

TEST(Suicide, OfOneStoneIsNeverLegal) {
  EXPECT_FALSE(allows(position_from(kSuicides, kBlack, {.ko = kSimple, .suicide = true}), "F2"));
}

TEST(Suicide, IsNotAMoveThatCaptures) {
  Position position = position_from(".OX OX.");
  play(position, "A2");
  EXPECT_EQ(draw(position.board()), "X.X .X.");
}

TEST(Passes, TwoInARowEndTheGame) {
  Position position({5, 5}, {});
  play(position, "pass C3 pass");
  EXPECT_FALSE(position.is_over());
  play(position, "pass");
  EXPECT_TRUE(position.is_over());
  play(position, "A1");
  EXPECT_FALSE(position.is_over());
}

TEST(Key, IgnoresMoveOrderButNotTheTurnOrPasses) {
  const auto key_after = [](std::string_view moves) {
    Position position({5, 5}, {});
    play(position, moves);
    return position.key();
  };
  EXPECT_EQ(key_after("A1 B2 C3"), key_after("C3 B2 A1"));
  EXPECT_NE(key_after("A1 B2"), key_after("pass B2 A1"));
  EXPECT_NE(key_after("A1"), key_after("A1 pass pass"));
}

TEST(Scoring, ARegionThatTouchesBothColoursIsNobodys) {
  const Position position = position_from(".X.O.. XX.OOO", kBlack, {.komi = 0.5F});
  EXPECT_EQ(draw(area_ownership(position.board()), position.size()), "XX.OOO XX.OOO");
  EXPECT_EQ(black_lead(position), -2.5F);
}

TEST(Scoring, AWholeKomiCanDraw) {
  EXPECT_EQ(outcome_of(black_lead(position_from("... .X. ...", kWhite, {.komi = 9}))), 0);
}

TEST(Symmetries, AreDistinctAndKeepNeighboursTogether) {
  for (const BoardSize size : {BoardSize{5, 5}, {4, 7}}) {
    const Geometry& geometry = Geometry::of(size);
    std::set<std::vector<Point>> distinct;
    for (int s = 0; s < geometry.symmetry_count(); ++s) {
      const std::span<const Point> turned = geometry.symmetry(s);
      distinct.emplace(turned.begin(), turned.end());
      EXPECT_EQ(std::ssize(std::set(turned.begin(), turned.end())), size.area());
      for (Point point = 0; point < size.area(); ++point) {
        for (const Point neighbor : geometry.neighbors(point)) {
          EXPECT_EQ(std::ranges::count(geometry.neighbors(turned[point]), turned[neighbor]), 1);
        }
      }
    }
    EXPECT_EQ(std::ssize(distinct), size.width == size.height ? 8 : 4);
  }
}

TEST(Notation, ColumnsSkipIAndRowsCountFromTheBottom) {
  const BoardSize size{19, 13};
  EXPECT_EQ(parse_move("j1", size), size.point(8, 12));
  for (Point point = 0; point < size.area(); ++point) {
    EXPECT_EQ(parse_move(format_move(point, size), size), point);
  }
  EXPECT_EQ(parse_move("PASS", size), kPass);
}

TEST(Notation, RefusesWhatIsNotOnTheBoard) {
  for (const char* vertex : {"", "A", "I5", "K1", "A0", "A10", "A+1", "A-1", "A1x", "55"}) {
    EXPECT_EQ(parse_move(vertex, {9, 9}), std::nullopt) << vertex;
  }
}

TEST(Notation, ReadsSquareAndRectangularSizes) {
  EXPECT_EQ(parse_board_size("9"), (BoardSize{9, 9}));
  EXPECT_EQ(parse_board_size("9X13"), (BoardSize{9, 13}));
  for (const char* text : {"", "1", "20", "9x", "x9", "9x9x9"}) {
    EXPECT_EQ(parse_board_size(text), std::nullopt) << text;
  }
}

TEST(Notation, WritesResultsAsSgfDoes) {
  EXPECT_EQ(format_result(2.5F), "B+2.5");
  EXPECT_EQ(format_result(-7), "W+7");
  EXPECT_EQ(format_result(0), "0");
}

}  // namespace
}  // namespace kiai::test
