#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "base/random.h"
#include "base/text/utf8.h"
#include "go/random_play.h"
#include "go/records/sgf/reader.h"
#include "go/records/sgf/writer.h"
#include "support/boards.h"
#include "support/shared_data.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;
using testing::HasSubstr;

Position position_of(std::string_view sgf, int stop_before_move = INT_MAX) {
  return read_sgf(sgf, {}, stop_before_move).position();
}

std::string board_of(std::string_view sgf) { return draw(position_of(sgf).board()); }
float komi_of(const std::string& root) { return position_of("(;" + root + ")").rules().komi; }

// Empty if the record loads.
std::string refusal_of(std::string_view sgf) {
  try {
    read_sgf(sgf, {});
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

Game random_game(Random& random) {
  const BoardSize size{2 + random.below(18), 2 + random.below(18)};
  Rules rules = random_rules(random);
  rules.komi = static_cast<float>(random.below(4001) - 2000) / 2;
  Game game(size, rules);
  for (int steps = random.below(60); steps > 0; --steps) {
    const Color color = random.chance(0.5) ? kBlack : kWhite;
    const auto point = static_cast<Point>(random.below(size.area()));
    if (game.position().board().at(point) != kEmpty) {
      game.set_up(std::vector<Game::Stone>{{kEmpty, point}}, color);
    } else if (game.steps().size() < 2 && random.chance(0.5)) {
      game.set_up(std::vector<Game::Stone>{{color, point}}, color);
    } else {
      game.play(color, random.chance(0.1) ? kPass : point);
    }
  }
  return game;
}

std::string random_name(Random& random) {
  constexpr std::string_view kAwkward = "[]\\();B\n\r\x95\xc3\xa9";
  std::string name(random.below(8), ' ');
  for (char& c : name) c = kAwkward[random.below(kAwkward.size())];
  return name;
}

TEST(Sgf, AnyGameSurvivesARoundTripWhateverItsPlayersAreCalled) {
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    const Game game = random_game(random);
    const std::string sgf = write_sgf(game, {random_name(random), random_name(random), "B+R"});
    const Game read = read_sgf(sgf, {});
    ASSERT_EQ(read.steps(), game.steps()) << sgf;
    ASSERT_EQ(read.position().size(), game.position().size());
    ASSERT_EQ(read.position().rules(), game.position().rules());
    ASSERT_EQ(read.handicap(), game.handicap());
    ASSERT_TRUE(is_utf8(sgf));
    ASSERT_EQ(sgf.find("\n\n"), std::string::npos);
  }
}

TEST(SgfWriter, PutsOpeningStonesInTheRoot) {
  Rules rules = *named_rules("korean");
  rules.komi = 0.5F;
  Game game({4, 3}, rules);
  game.place_handicap(std::vector<Point>{1, 6});
  game.play(kWhite, 11);
  game.play(kBlack, kPass);
  EXPECT_EQ(write_sgf(game, {.black = "Zoë [3k]", .result = "W+R"}),
            "(;FF[4]GM[1]CA[UTF-8]AP[kiai]SZ[4:3]RU[Japanese]KM[0.5]HA[2]PB[Zoë "
            "[3k\\]]RE[W+R]AB[ba][cb]PL[W]\n"
            ";W[dc];B[])");
}

TEST(SgfReader, FollowsTheFirstVariationOfTheFirstGame) {
  EXPECT_EQ(board_of("(;SZ[3:2];B[aa](;W[ca])(;W[bb];B[cb]))(;SZ[9])"), "X.O ...");
}

TEST(SgfReader, SkipsTextAroundTheGame) {
  EXPECT_EQ(board_of("\xef\xbb\xbfTo: club (all)\r\n( ;SZ[2];B[aa])\r\n:-)"), "X. ..");
}

TEST(SgfReader, KeepsTextOutOfTheGame) {
  EXPECT_EQ(board_of(R"((;SZ[2]C[\];W[ab\])]C[\\];B[aa]))"), "X. ..");
}

TEST(SgfReader, ReadsLongAndLowerCasePropertyNames) {
  EXPECT_EQ(board_of("(;SiZe[2];White[bb])"), ".. .O");
  EXPECT_EQ(board_of("(;sz[2];w[bb])"), ".. .O");
}

TEST(SgfReader, ReadsPointRangesAndSetUpInMidGame) {
  EXPECT_EQ(board_of("(;AB[ba:ab][]SZ[4:2];W[da];AE[aa]AW[bb]AW[db])"), ".X.O XO.O");
}

TEST(SgfReader, ReadsEveryKindOfPass) {
  const Position position = position_of("(;;B[];W[tt];B[ ];W[Pass])");
  EXPECT_EQ(position.size(), (BoardSize{19, 19}));
  EXPECT_EQ(position.move_count(), 4);
  EXPECT_EQ(position.board().hash(), 0U);
}

TEST(SgfReader, StopsBeforeAMoveWithItsPlayerToMove) {
  const Position position = position_of("(;SZ[3:2];B[aa];C[no move];B[ba];W[ca])", 2);
  EXPECT_EQ(draw(position.board()), "X.. ...");
  EXPECT_EQ(position.to_move(), kBlack);
}

TEST(SgfReader, TakesTheTurnFromPlOrTheHandicap) {
  EXPECT_EQ(position_of("(;AB[aa][bb])").to_move(), kBlack);
  EXPECT_EQ(position_of("(;AB[aa]PL[W])").to_move(), kWhite);
  EXPECT_EQ(position_of("(;HA[2];AB[aa][bb])").to_move(), kWhite);
}

TEST(SgfReader, ReadsKomiDialects) {
  EXPECT_EQ(komi_of("KM[5,5]"), 5.5F);
  EXPECT_EQ(komi_of("KM[375]RU[Chinese]AP[GNU Go:3.8]AP[foxwq]"), 7.5F);
  EXPECT_EQ(komi_of("KM[350]RU[Chinese]AP[foxwq]"), 7);
  EXPECT_EQ(komi_of("KM[50]RU[Japanese]AP[foxwq]"), 0.5F);
  EXPECT_EQ(komi_of("KM[3.75]RU[Chinese]"), 7.5F);
  EXPECT_EQ(komi_of("KM[2,75]RU[cn]"), 5.5F);
  EXPECT_EQ(komi_of("KM[-3.25]AP[foxwq]"), -6.5F);
  EXPECT_EQ(komi_of("KM[3.5]RU[Chinese]"), 3.5F);
  EXPECT_EQ(komi_of("KM[3.75]RU[Japanese]"), 3.75F);
  EXPECT_EQ(komi_of("KM[3.75]RU[Chinese]AP[kiai]"), 3.75F);
  EXPECT_EQ(komi_of("KM[650]"), 6.5F);
  EXPECT_EQ(komi_of("KM[50]"), 50);
  EXPECT_EQ(komi_of("KM[325]"), 6.5F);
  EXPECT_EQ(komi_of("KM[750]RU[Chinese]AP[foxwq]"), 7.5F);
  EXPECT_EQ(komi_of("KM[150]"), 150);
  EXPECT_EQ(komi_of("KO[6.5]"), 6.5F);
  EXPECT_EQ(komi_of("KI[11]"), 5.5F);
  EXPECT_EQ(komi_of("KO[6.5]KM[0.5]"), 0.5F);
}

TEST(SgfReader, ReadsKomiInWords) {
  const std::map<std::string, float> komis{{"4目半", 4.5F},
                                           {"黒5目半", 5.5F},
                                           {"６目半コミ出し", 6.5F},
                                           {"六目半", 6.5F},
                                           {"半目", 0.5F},
                                           {"5目", 5},
                                           {"逆コミ5目半", -5.5F},
                                           {"なし", 0},
                                           {"3又3/4子", 7.5F},
                                           {"3.75子", 7.5F},
                                           {"黑贴2¾子", 5.5F},
                                           {"3子", 6},
                                           {"黑贴三又四分之三子", 7.5F},
                                           {"덤 6집반", 6.5F},
                                           {"6 1/2", 6.5F},
                                           {"-6½", -6.5F},
                                           {"7.5 Points", 7.5F}};
  for (const auto& [words, komi] : komis) {
    EXPECT_EQ(komi_of("KM[" + words + "]"), komi) << words;
    EXPECT_EQ(komi_of("KO[" + words + "]"), komi) << words;
  }
  for (const std::string words : {"十五目半", "33/4", "5 or 6", "6 1/0", "目"}) {
    EXPECT_EQ(komi_of("KM[" + words + "]"), Rules().komi) << words;
  }
}

TEST(SgfReader, PlacesAHandicapOnlyWhereNothingElseDoes) {
  const auto stones = [](const std::string& record) {
    return std::ranges::count(board_of("(;HA[4]" + record + ")"), 'X');
  };
  EXPECT_EQ(position_of("(;HA[4];W[cf])").board().at(BoardSize{19, 19}.point(3, 3)), kBlack);
  EXPECT_EQ(position_of("(;HA[4];W[cf])").handicap(), 4);
  EXPECT_EQ(stones(""), 4);
  EXPECT_EQ(stones(";B[aa];B[bb];W[cf]"), 2);
  EXPECT_EQ(stones(";W[];B[aa]"), 1);
  EXPECT_EQ(stones(";AB[aa][bb];W[cf]"), 2);
  EXPECT_THAT(refusal_of("(;HA[13];W[cf])"), HasSubstr("add them with AB"));
}

TEST(SgfReader, ADamagedVariationDoesNotCostTheMainLine) {
  EXPECT_EQ(board_of("(;SZ[2](;B[aa])(;B[bb]?C[cut"), "X. ..");
}

TEST(SgfReader, ReadsRulesHoweverTheyAreSpelled) {
  const std::map<std::string, std::string> names{
      {"JAPANESE", "japanese"},
      {"Japanese Rules (1989)", "japanese"},
      {"Korean", "japanese"},
      {"ko", "japanese"},
      {"cn", "chinese"},
      {"中国规则", "chinese"},
      {"Chinese-OGS", "chinese-kgs"},
      {"AGA (Area)", "aga"},
      {"New Zealand rules", "new-zealand"},
      {"Ing Goe", "goe"},
      {"TrompTaylor", "tromp-taylor"},
      {"koSITUATIONALscoreAREAtaxNONEsui0whbN-1fpok1", "aga"},
      {"club house rules", "stone-scoring"},
      {"kotatsu", "stone-scoring"},
      {"?", "stone-scoring"}};
  for (const auto& [spelling, name] : names) {
    const Game game = read_sgf("(;RU[" + spelling + "])", *named_rules("stone-scoring"));
    EXPECT_EQ(name_of_rules(game.position().rules()), name) << spelling;
    EXPECT_EQ(game.position().rules().komi, 7.5F) << spelling;
  }
}

TEST(SgfReader, CountsTheHandicapFromTheStones) {
  EXPECT_EQ(position_of("(;HA[3];AB[aa][bb][cc];W[dd])").handicap(), 3);
  EXPECT_EQ(position_of("(;HA[0];B[aa];B[bb];W[dd])").handicap(), 2);
  EXPECT_EQ(position_of("(;HA[1];B[aa];W[dd])").handicap(), 0);
}

TEST(SgfReader, ReadsUtf16) {
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char16_t unit : std::u16string_view(u"(;PB[\u5c5d]SZ[2];B[aa])")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  EXPECT_EQ(board_of(little), "X. ..");
  EXPECT_EQ(board_of(big), "X. ..");
}

TEST(SgfReader, ReadsARootWithoutItsSemicolon) {
  EXPECT_EQ(board_of("(SZ[2];B[aa](;W[bb])(;W[ab]))"), "X. .O");
}

TEST(SgfReader, KeepsTheDefaultKomiIfTheRecordHasNone) {
  for (const char* root : {"", "KM[]", "KM[?]"}) EXPECT_EQ(komi_of(root), Rules().komi) << root;
}

TEST(SgfReader, SecondBytesNeitherCloseNorEscape) {
  EXPECT_EQ(board_of("(;PB[\xb1\x95\\]SZ[2]CA[Shift_JIS];B[aa])"), "X. ..");
  EXPECT_EQ(board_of("(;PB[\xb3\\]SZ[2]CA[Big5];B[aa])"), "X. ..");
  EXPECT_EQ(board_of("(;PB[\xc9\xbd\xbc\xe4\xcc\xfd\xd3\xea\xbd\xad\xc9\xcf\xc7\xe5\xb7\xe7\x8f]]"
                     "SZ[2];B[aa])"),
            "X. ..");
}

TEST(SgfReader, ALastByteOfLatin1OrUtf8DoesNotSwallowTheBracket) {
  EXPECT_EQ(board_of("(;PB[Ren\xe9]SZ[2];B[aa])"), "X. ..");
  EXPECT_EQ(board_of("(;CA[GBK]PB[林]SZ[2];B[aa])"), "X. ..");
}

TEST(SgfReader, ReadsDeepNestingWithoutRecursion) {
  std::string sgf = "(;SZ[2]";
  for (int depth = 0; depth < 200000; ++depth) sgf += "(;";
  EXPECT_EQ(board_of(sgf + "B[aa]" + std::string(200001, ')')), "X. ..");
}

TEST(SgfReader, RefusalsNameTheLineAndTheCause) {
  EXPECT_THAT(refusal_of("hello (world)"), HasSubstr("no game"));
  EXPECT_THAT(refusal_of("(;\n;B[a"), HasSubstr("line 2: the record is cut off"));
  EXPECT_THAT(refusal_of("(;C[a\nb]]\n)"), HasSubstr("line 2: \"]\" stands outside"));
  EXPECT_THAT(refusal_of("(;SZ[52])"), HasSubstr("line 1: SZ \"52\": sides run from 2 to 19"));
  EXPECT_THAT(refusal_of("(;SZ[9]\n\n;B[ja])"), HasSubstr("line 3: B \"ja\": not a point"));
  EXPECT_THAT(refusal_of("(;AB[aa:tt])"), HasSubstr("not a point"));
  EXPECT_THAT(refusal_of("(;B[aa];W[aa])"), HasSubstr("A19 is occupied"));
  EXPECT_THAT(refusal_of("(;SZ[2]AB[aa:bb])"), HasSubstr("without liberties"));
  EXPECT_THAT(refusal_of("(;GM[3])"), HasSubstr("not a game of Go"));
}

TEST(SgfReader, EnforcesItsLimits) {
  EXPECT_THAT(refusal_of("(;)" + std::string(kMaxSgfBytes, ' ')), HasSubstr("larger than 8 MiB"));
  std::string sgf = "(";
  for (std::size_t i = 0; i < kMaxSgfSteps; ++i) sgf += ";B[]";
  EXPECT_EQ(refusal_of(sgf + ")"), "");
  EXPECT_THAT(refusal_of(sgf + ";B[])"), HasSubstr("at most 10000 moves"));
}

TEST(SgfReader, DamagedRecordsLoadOrAreRefusedInValidText) {
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string sgf = write_sgf(random_game(random), {.black = random_name(random)});
    sgf[random.next() % sgf.size()] = static_cast<char>(random.next());
    if (random.chance(0.3)) sgf.resize(random.next() % sgf.size());
    const std::string refusal = refusal_of(sgf);
    ASSERT_TRUE(is_utf8(refusal)) << refusal;
    refused += refusal.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 1000);
}

TEST(GobanRecords, AllLoadButThoseThatPlayOnAStone) {
  const Path folder = "/usr/share/goban";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "this test needs goban-original-games";
  const std::map<std::string, std::string> broken{{"M-65-5.sgf", "D11"},
                                                  {"M-77-1.mgt", "H14"},
                                                  {"M-77-2.mgt", "R3"},
                                                  {"M-77-4.mgt", "A6"},
                                                  {"T-22-4.mgt", "S4"}};
  int loaded = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(entry.path());
    const std::string sgf = read_file(entry.path(), kMaxSgfBytes);
    if (const auto fault = broken.find(entry.path().filename()); fault != broken.end()) {
      EXPECT_THAT(refusal_of(sgf), HasSubstr(fault->second + " is occupied"));
    } else {
      EXPECT_GT(position_of(sgf).move_count(), 60);
      ++loaded;
    }
  }
  EXPECT_EQ(loaded, 591);
}

std::string shared_record(const char* name) {
  return read_file(shared_path("cases") / name, kMaxSgfBytes);
}

TEST(SharedRecords, AllLoadButTheBrokenOnes) {
  KIAI_SKIP_WITHOUT_SHARED("cases");
  for (const auto& entry : std::filesystem::directory_iterator(shared_path("cases"))) {
    const Path& path = entry.path();
    if (path.extension() != ".sgf") continue;
    const std::string refusal = refusal_of(read_file(path, kMaxSgfBytes));
    EXPECT_EQ(!refusal.empty(), path.stem() == "cut-off" || path.stem() == "off-board")
        << path << refusal;
  }
}

TEST(SharedRecords, GiveTheirKomiAndStones) {
  KIAI_SKIP_WITHOUT_SHARED("cases");
  struct Case {
    const char* name;
    float komi;
    int black;
    int white;
  };
  for (const Case& expected : {Case{"bom.sgf", 5.5F, 2, 1},
                               {"deep-nesting.sgf", 6.5F, 2, 1},
                               {"edited-mid-game.sgf", 6.5F, 3, 2},
                               {"escapes.sgf", 3.5F, 2, 1},
                               {"fox-even.sgf", 7.5F, 3, 2},
                               {"fox-handicap.sgf", 0, 4, 2},
                               {"gbk-no-ca.sgf", 6.5F, 2, 2},
                               {"long-game.sgf", 7.5F, 131, 205},
                               {"long-names.sgf", 2.5F, 3, 2},
                               {"mail-header.sgf", 5.5F, 2, 1},
                               {"point-ranges.sgf", 7, 8, 6},
                               {"shift-jis.sgf", 4.5F, 2, 2},
                               {"two-games.sgf", 5.5F, 2, 1}}) {
    SCOPED_TRACE(expected.name);
    const Position position = position_of(shared_record(expected.name));
    EXPECT_EQ(position.rules().komi, expected.komi);
    EXPECT_EQ(std::ranges::count(draw(position.board()), 'X'), expected.black);
    EXPECT_EQ(std::ranges::count(draw(position.board()), 'O'), expected.white);
  }
}

TEST(SharedRecords, ALongGameLoadsUpToAnyMove) {
  KIAI_SKIP_WITHOUT_SHARED("cases");
  const Game game = read_sgf(shared_record("long-game.sgf"), {}, 451);
  EXPECT_EQ(game.captures(kBlack), 57);
  EXPECT_EQ(game.captures(kWhite), 61);
}

}  // namespace
}  // namespace kiai::test
