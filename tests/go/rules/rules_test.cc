#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/options/options.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;
using enum KoRule;

bool allows(const Position& position, std::string_view vertex) {
  return position.is_legal(move_at(vertex, position.size()));
}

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

TEST(Passes, OneThatRepeatsEndsTheGameUnderSimpleKo) {
  Position position = position_from(kSendTwo, kWhite, {.ko = kSimple});
  play(position, "pass A3 C3 B3");
  EXPECT_TRUE(position.pass_would_end_game());
  play(position, "pass");
  EXPECT_TRUE(position.is_over());
}

TEST(Passes, TheFirstTakesTheButtonAndDoesNotCount) {
  Position position({5, 5}, *named_rules("aga-button"));
  play(position, "C3 pass");
  EXPECT_FALSE(position.button_available());
  EXPECT_EQ(position.white_bonus(), 0.5F);
  play(position, "pass");
  EXPECT_FALSE(position.is_over());
  EXPECT_TRUE(position.pass_would_be_friendly());
}

TEST(Cycles, ATripleKoHasNoResult) {
  Position position = position_from(R"(
      .XO...XO...XO.
      XO.O.X.XO.XO.O
      .XO...XO...XO.)",
                                    kBlack, {.ko = kSimple});
  constexpr std::string_view kRound = "C2 G2 N2 B2 H2 M2";
  play(position, kRound);
  EXPECT_FALSE(position.is_over());
  play(position, kRound);
  EXPECT_TRUE(position.has_no_result());
}

TEST(Encore, AKoIsRetakenOnlyAfterItsMarkIsCleared) {
  Position position = position_from(kKo, kBlack, *named_rules("japanese"));
  play(position, "pass pass C2");
  ASSERT_EQ(position.phase(), 1);
  EXPECT_TRUE(position.is_recapture_blocked(move_at("C2", position.size())));
  play(position, "B2");
  EXPECT_EQ(draw(position.board()), ".XO.. X.XO. .XO..");
  play(position, "pass B2");
  EXPECT_EQ(draw(position.board()), ".XO.. XO.O. .XO..");
  play(position, "B2 pass");
  EXPECT_FALSE(allows(position, "C2"));
}

TEST(Encore, IsLeftOutOfAGameButOpenToTheSearch) {
  Position position({5, 5}, *named_rules("japanese"));
  position.play_without_encore(kPass);
  position.play_without_encore(kPass);
  EXPECT_TRUE(position.is_over());
  EXPECT_EQ(position.phase(), 0);
  EXPECT_EQ(position.history_length(), 1);
  play(position, "pass");
  EXPECT_FALSE(position.is_over());
  EXPECT_EQ(position.phase(), 1);
}

TEST(History, IsCutWhereTheColoursStopAlternating) {
  Position position({5, 5}, {});
  play(position, "A1 B2 C3");
  position.set_to_move(kBlack);
  EXPECT_EQ(position.history_length(), 0);
  play(position, "D4 E5");
  EXPECT_EQ(position.history_length(), 2);
}

TEST(History, KeepsTheKoPointOfEarlierBoards) {
  Position position = position_from(kKo);
  play(position, "C2 E1 E3");
  EXPECT_EQ(position.ko_point_before(1), kNoMove);
  EXPECT_EQ(position.ko_point_before(2), move_at("B2", position.size()));
  EXPECT_EQ(draw(position.board_before(RecentTurns::kLength)), ".XO.. XO.O. .XO..");
}

TEST(Rulesets, AreFoundHoweverTheirNamesAreWritten) {
  for (const char* name : {"New Zealand", "new_zealand", "NEW-ZEALAND", "nz"}) {
    EXPECT_EQ(name_of_rules(named_rules(name).value()), "new-zealand") << name;
  }
  EXPECT_EQ(named_rules("korean")->komi, 6.5F);
  EXPECT_EQ(named_rules("aga-button")->komi, 7);
  for (const char* name : {"", "chinese japanese", "ko"}) EXPECT_FALSE(parse_rules(name)) << name;
  EXPECT_FALSE(name_of_rules({}));
}

TEST(Rulesets, LeaveAloneThePartsThatAreGiven) {
  using Given = std::vector<std::pair<const char*, const char*>>;
  const auto rules_after = [](const Given& given) {
    Rules rules;
    Options options;
    declare_ruleset(options, rules);
    for (const auto& [name, value] : given) options.set(name, value);
    return rules;
  };
  Rules expected = *named_rules("japanese");
  EXPECT_EQ(rules_after({{"rules", "japanese"}}), expected);
  expected.komi = 7;
  expected.tax = Tax::kNone;
  EXPECT_EQ(rules_after({{"komi", "7"}, {"tax", "NONE"}, {"rules", "japanese"}}), expected);
  EXPECT_EQ(rules_after({{"rules", "japanese"}, {"komi", "7"}, {"tax", "none"}}), expected);
  EXPECT_THROW(rules_after({{"rules", "club"}}), UsageError);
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
