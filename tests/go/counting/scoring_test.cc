#include "go/counting/scoring.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "go/counting/counting.h"
#include "go/records/sgf/reader.h"
#include "support/boards.h"
#include "support/shared_data.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;

Rules without_komi(std::string_view ruleset) {
  Rules rules = named_rules(ruleset).value();
  rules.komi = 0;
  return rules;
}

// Dead stones are drawn in lower case.
Count count_of(std::string_view diagram, std::string_view ruleset) {
  std::string stones(diagram);
  std::ranges::replace(stones, 'x', 'X');
  std::ranges::replace(stones, 'o', 'O');
  std::string marks;
  for (const std::string_view row : split_words(diagram)) marks += row;
  PointSet dead;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] == 'x' || marks[i] == 'o') dead.set(i);
  }
  return count_without(position_from(stones, kBlack, without_komi(ruleset)), dead);
}

TEST(Scoring, ARegionThatTouchesBothColoursIsNobodys) {
  const Position position = position_from(".X.O.. XX.OOO", kBlack, {.komi = 0.5F});
  EXPECT_EQ(draw(area_ownership(position.board()), position.size()), "XX.OOO XX.OOO");
  EXPECT_EQ(black_lead(position), -2.5F);
}

TEST(Scoring, AWholeKomiCanDraw) {
  EXPECT_EQ(outcome_of(black_lead(position_from("... .X. ...", kWhite, {.komi = 9}))), 0);
}

TEST(Scoring, OnlyTheCountByRulesRemovesPassDeadStones) {
  const Position position = position_from(".XO. XXOO .XO. OXOO", kBlack, without_komi("chinese"));
  EXPECT_EQ(black_lead(position), -3);
  EXPECT_EQ(black_lead_by_rules(position), 0);
}

TEST(ScoredArea, IsHiddenUntilTheLastPhaseOfTerritoryScoring) {
  Position position = position_from(".X.X XXXX", kBlack, without_komi("ancient-territory"));
  play(position, "pass pass pass");
  EXPECT_EQ(draw(scored_area(position, false).owners, position.size()), ".... ....");
  play(position, "pass");
  EXPECT_EQ(draw(scored_area(position, false).owners, position.size()), "XXXX XXXX");
  EXPECT_EQ(scored_area(position, false).group_tax, 2);
}

TEST(ScoredArea, CanBeFoundAsIfSuicideWereLegal) {
  const Position position = position_from("O.X.X ..XXX XXXXX");
  EXPECT_EQ(scored_area(position, false).owners[0], kBlack);
  EXPECT_EQ(scored_area(position, true).owners[0], kWhite);
}

constexpr std::string_view kOpenDame = R"(
    ..X.O..
    .oX.O..
    ..XXO.x
    ..X.OO.)";

TEST(Counting, ADeadStoneIsAPointOfAreaOrTwoOfTerritory) {
  EXPECT_EQ(count_of(kOpenDame, "chinese").black_lead, 13 - 12);
  EXPECT_EQ(count_of(kOpenDame, "japanese").black_lead, (8 + 1) - (7 + 1));
  EXPECT_EQ(draw(count_of(kOpenDame, "japanese").owners, {7, 4}),
            "XXX.OOO XXX.OOO XXXXOOO XXX.OOO");
}

TEST(Counting, EachLivingGroupPaysTheTax) {
  constexpr std::string_view kTwoAgainstOne = R"(
      .XO.OX.
      XXOOOXX
      .XO.OX.)";
  EXPECT_EQ(count_of(kTwoAgainstOne, "chinese").black_lead, 12 - 9);
  EXPECT_EQ(count_of(kTwoAgainstOne, "stone-scoring").black_lead, 8 - 7);
}

TEST(Counting, FindsSekiAndNothingElse) {
  struct Case {
    const char* what;
    std::string_view diagram;
    int seki_stones;
    float japanese_lead;
  };
  for (const Case& test : {
           Case{"open dame", kOpenDame, 0, 1},
           {"open dame beside two small eyes", ".X.X.O.O. XXXX.OOOO", 0, 0},
           {"open dame beside straight fours", "....X.O.... XXXXX.OOOOO", 0, 0},
           {"no eyes", ".X.OX.X. OOOOXXXX", 6, 2},
           {"an eye each", ".X.O.OX.X. XXXOOOXXXX", 9, 2},
           {"a large eye each", "..X.O..OX.X. XXXXOOOOXXXX", 11, 2},
           {"a false eye", ".X.O.O.OX.X. XXXOOOXXXXXX", 10, 2},
           {"a double ko", ".XOOOX.. XXXXOXX. .XOXOOX. XO.O.OX. OOOOOOX.", 24, 6},
           {"a lone group that lives by its outside liberties", "...X.O. .XXX.O. XXOOOO. OOO....",
            0, 4 - 7},
           {"an opening", "X..... ...... .....O", 0, 0},
       }) {
    const Count count = count_of(test.diagram, "japanese");
    EXPECT_EQ(count.seki.count(), test.seki_stones) << test.what;
    EXPECT_EQ(count.black_lead, test.japanese_lead) << test.what;
  }
}

TEST(Counting, APointThatMustBeConnectedIsNoTerritory) {
  struct Case {
    const char* what;
    std::string_view diagram;
    std::string_view owners;
  };
  for (const Case& test : {
           Case{"an atari", "..XO... ..XOO.. ...X.O.", "XXXOOOO XXXOOOO XX.X.OO"},
           {"a dead stone to capture first", "..XO... ..XOO.. ..oX.O.", "XXXOOOO XXXOOOO X..X.OO"},
           {"an atari by dead stones", ".XO.xOx .XO.... .XO....", "XXOOOOO XXOOOOO XXOOOOO"},
           {"a solid wall", "..X.O.. ..X.O.. ..X.O..", "XXX.OOO XXX.OOO XXX.OOO"},
           {"a dame that connects", "..XXO.. ..X.O.. ..XXO..", "XXXXOOO XXX.OOO XXXXOOO"},
       }) {
    EXPECT_EQ(draw(count_of(test.diagram, "japanese").owners, {7, 3}), test.owners) << test.what;
  }
  // Under area scoring the stone that connects is a point too.
  EXPECT_EQ(count_of("..XO... ..XOO.. ...X.O.", "chinese").black_lead, 0);
}

TEST(Counting, KeepsPrisonersFromBeforeAnEdit) {
  Game game({3, 2}, without_komi("japanese"));
  game.play(kWhite, 0);
  game.play(kBlack, 1);
  game.play(kBlack, 3);
  game.set_up(std::vector<Game::Stone>{{kBlack, 4}}, kWhite);
  EXPECT_EQ(count_without(game.position(), {}).black_lead, 3 + 1);
}

TEST(Counting, AgreesWithTheSharedFinishedGames) {
  KIAI_SKIP_WITHOUT_SHARED("cases");
  struct Case {
    const char* file;
    const char* ruleset;
    float black_lead;
  };
  for (const Case& test : {Case{"finished-handicap.sgf", "tromp-taylor", 4.5F},
                           {"finished-handicap.sgf", "chinese", 1.5F},
                           {"finished-handicap.sgf", "aga", 2.5F},
                           {"finished-handicap.sgf", "japanese", 3.5F},
                           {"finished-seki.sgf", "chinese", 6.5F},
                           {"finished-seki.sgf", "japanese", -3.5F}}) {
    Game game = read_sgf(read_file(shared_path("cases") / test.file, kMaxSgfBytes), {});
    Rules rules = *named_rules(test.ruleset);
    rules.komi = game.position().rules().komi;
    game.set_rules(rules);
    EXPECT_EQ(count_without(game.position(), {}).black_lead, test.black_lead)
        << test.file << test.ruleset;
    EXPECT_EQ(black_lead_by_rules(game.position()), test.black_lead) << test.file << test.ruleset;
  }
}

}  // namespace
}  // namespace kiai::test
