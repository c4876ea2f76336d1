#include "base/random.h"
#include "library/game/origin.h"
#include "library/records.h"
#include "support/boards.h"

namespace kiai::library {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr go::Color kBlack = go::Color::kBlack;
constexpr go::Color kWhite = go::Color::kWhite;

go::Ownership stones_by_changes(const SavedGame& game, int node) {
  go::Ownership stones = node == 0 ? go::Ownership() : stones_by_changes(game, game[node].parent);
  for (const go::Game::Stone& stone : game[node].changes) stones[stone.point] = stone.color;
  return stones;
}

void edit_at_random(Edit& edit, Random& random) {
  const int node =
      std::max(random.below(edit.game().node_count()), random.below(edit.game().node_count()));
  const auto point = [&] {
    return static_cast<go::Point>(random.below(edit.game().size().area()));
  };
  const int kind = random.below(10);
  if (kind < 6) edit.play(node, edit.game()[node].to_move, std::array{point(), point(), point()});
  if (kind == 6) edit.set_stone(node, {static_cast<go::Color>(random.below(3)), point()});
  if (kind == 7) edit.set_mover(node, random.chance(0.5) ? kBlack : kWhite);
  if (kind == 8) edit.promote(node);
  if (kind == 9) toggle_mark(edit.tree().nodes[node], {"TR", point()}, edit.game().size());
}

TEST(SavedGames, AfterRandomEditsEachNodeAgreesWithAReplayOfItsLine) {
  Random random(1);
  SavedGame game = saved("(;SZ[4:3]KM[0]RU[NZ])");
  for (int step = 0; step < 400; ++step) {
    try {
      game = edited(game, [&](Edit& edit) { edit_at_random(edit, random); });
    } catch (const UsageError& error) {
      EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("not allowed"), HasSubstr("liberties")));
    }
  }
  ASSERT_GT(game.node_count(), 150);
  for (int node = 0; node < game.node_count(); ++node) {
    const go::Game line = game.game_at(node);
    EXPECT_EQ(stones_by_changes(game, node), line.position().board().stones());
    EXPECT_THAT(game[node].captures, ElementsAre(line.captures(kBlack), line.captures(kWhite)));
    EXPECT_EQ(game.find(game[node].id), node);
    if (node == 0) continue;
    Cutting cutting;
    const SavedGame without = edited(game, [&](Edit& edit) { cutting = edit.cut(node); });
    const int parent = without.require(game[game[node].parent].id);
    EXPECT_EQ(edited(without, [&](Edit& edit) { edit.paste(parent, cutting); }).tree(),
              game.tree());
  }
}

TEST(SavedGames, ANodeKeepsItsIdWhenItsLineIsPromoted) {
  const SavedGame game = saved("(;SZ[5](;B[aa];W[bb])(;B[cc];W[dd]))");
  const SavedGame promoted = edited(game, [](Edit& edit) { edit.promote(4); });
  EXPECT_EQ(promoted.find(game[4].id), promoted.last_node());
  EXPECT_NE(promoted.revision(), game.revision());
  EXPECT_NE(saved("(;C[a ])").revision(), saved("(;C[a])").revision());
}

TEST(SavedGames, TheTurnIsThatOfWhoeverMovesNext) {
  EXPECT_EQ(saved("(;SZ[5]AB[aa];C[Hm];W[bb])")[0].to_move, kWhite);
  EXPECT_EQ(saved("(;SZ[9]HA[2]AB[cc][gg])")[0].to_move, kWhite);
  EXPECT_EQ(saved("(;SZ[9]AB[cc][gg]AW[ee])")[0].to_move, kBlack);
  EXPECT_EQ(saved("(;SZ[5];B[aa];B[bb])")[1].to_move, kBlack);
  EXPECT_EQ(saved("(;SZ[5];B[aa];PL[B])")[2].to_move, kBlack);
}

TEST(SavedGames, ATryChangesNeitherTheGameNorItsReviewNorTheTurn) {
  for (const go::Color color : {kBlack, kWhite}) {
    SavedGame game = reviewed("(;SZ[5];B[aa];W[bb])", {1, 7});
    for (const go::Move move : {12, 13}) {
      game = edited(
          game, [&](Edit& edit) { edit.try_line(2, color, std::array<go::Move, 2>{move, 24}); });
    }
    EXPECT_EQ(game.node_count(), color == kBlack ? 8 : 9);
    EXPECT_EQ(game.last_node(), 2);
    EXPECT_EQ(game[2].to_move, kBlack);
    EXPECT_TRUE(game.is_reviewed());
  }
  const SavedGame problem = edited(saved("(;SZ[5]AB[aa]AW[bb])"), [](Edit& edit) {
    edit.try_line(0, kWhite, std::array<go::Move, 1>{1});
  });
  EXPECT_EQ(problem[0].to_move, kBlack);
}

TEST(SavedGames, ABadVariationIsKeptAndCannotBePlayedOn) {
  const SavedGame game = saved("(;SZ[5];B[aa](;W[bb])(;W[aa];B[cc])(;W[zz]))");
  EXPECT_EQ(game[4].fault, "at move 2, A5 is occupied");
  EXPECT_THAT(game[5].fault, HasSubstr("not a point"));
  EXPECT_THROW(game.game_at(4), UsageError);
  EXPECT_EQ(edited(game, [](Edit& edit) { edit.set_info("PB", "Ann"); }).node_count(), 6);
}

TEST(SavedGames, AMoveThatIsNotAllowedSaysWhy) {
  const SavedGame game = saved("(;SZ[5]RU[Chinese]AB[ba][ab]AW[ca][bb];W[aa])");
  const auto play = [&](int node, go::Color color, go::Move move) {
    return [&game, node, color, move] { Edit(game).play(node, color, {&move, 1}); };
  };
  EXPECT_THAT(play(1, kBlack, 1), ThrowsMessage<UsageError>(HasSubstr("(ko)")));
  EXPECT_THAT(play(1, kBlack, 0), ThrowsMessage<UsageError>(HasSubstr("there is a stone there")));
}

TEST(SavedGames, SetUpStonesNeverChangeThePositionOfAMove) {
  const SavedGame game = edited(saved("(;SZ[3]AB[aa:ca];W[bb])"),
                                [](Edit& edit) { edit.set_stone(0, {go::Color::kEmpty, 1}); });
  EXPECT_EQ(test::draw(game.game_at(1).position().board()), "XXX .O. ...");
  EXPECT_EQ(test::draw(game.game_at(2).position().board()), "X.X ... ...");
}

TEST(SavedGames, AnalysisLapsesWhenItsPositionOrTheKomiChanges) {
  const SavedGame game = reviewed("(;SZ[5]KM[1];B[aa];W[bb];B[cc])", {1, 2, 7});
  ASSERT_TRUE(game.is_reviewed());
  EXPECT_EQ(game[2].analysis->played[0].after.lead, -7);
  EXPECT_EQ(game.revision(), saved("(;SZ[5]KM[1];B[aa];W[bb];B[cc])").revision());

  std::string text = game.tree().to_sgf();
  const SavedGame moved = saved(text.replace(text.find("W[bb]"), 5, "W[dd]"));
  EXPECT_TRUE(moved[1].analysis);
  EXPECT_FALSE(moved[2].analysis || moved.is_reviewed());
  const SavedGame other_komi = edited(game, [](Edit& edit) { edit.set_komi(2); });
  EXPECT_FALSE(other_komi[0].analysis || other_komi.is_reviewed());
}

TEST(SavedGames, DamagedAnalysisReadsAsAbsent) {
  const std::string text = reviewed("(;SZ[5];B[aa])", {1}).tree().to_sgf();
  ASSERT_THAT(text, HasSubstr("XKC[ee 0 0.5000"));
  for (const char* value :
       {"XKC[zz 0 0.5000", "XKC[e 0 0.5000", "XKC[ee 0 7.5000", "XKC[ee 0 nan   ", "XKC[]XKC["}) {
    EXPECT_FALSE(saved(std::string(text).replace(text.find("XKC["), 15, value))[0].analysis)
        << value;
  }
}

TEST(SavedGames, ACommentThatAnotherWriterHasChangedKeepsBothTexts) {
  const auto comment = [](const char* text, const char* was) {
    return edited(saved("(;C[Now])"), [&](Edit& edit) { edit.set_comment(0, text, was); })
        .tree()
        .root()
        .text("C");
  };
  EXPECT_EQ(comment("Mine", "Now"), "Mine");
  EXPECT_EQ(comment("Mine", "Earlier"), "Now\n\nMine");
  EXPECT_EQ(comment("", "Earlier"), "Now");
}

TEST(SavedGames, ACorrectedKomiIsReadAsItWasGiven) {
  for (const float komi : {0.0F, 3.75F, 50.0F, -6.5F, 375.0F}) {
    const SavedGame game =
        edited(saved("(;AP[foxwq]KM[375];B[aa])"), [&](Edit& edit) { edit.set_komi(komi); });
    EXPECT_EQ(game.rules().komi, komi);
    EXPECT_FALSE(game.file().is_komi_guessed);
  }
}

}  // namespace
}  // namespace kiai::library
