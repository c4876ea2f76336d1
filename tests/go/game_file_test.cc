#include "go/game_file.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/random.h"
#include "go/notation.h"
#include "go/sgf_parser.h"
#include "support/server_records.h"

namespace kiai {
namespace {

std::string root_text(const std::string& bytes, std::string_view property) {
  return read_game_file(bytes).tree.root().text(property);
}

std::string steps_of_file(const std::string& bytes) {
  const Game game = read_game_file(bytes).game;
  std::string text;
  for (const Game::Step& step : game.steps()) {
    if (const auto* play = std::get_if<Game::Play>(&step)) {
      text += color_name(play->color).substr(0, 1);
      text += format_move(play->move, game.position().size()) + ' ';
      continue;
    }
    for (const Game::Stone& stone : std::get<Game::SetUp>(step).stones) {
      text += format_move(stone.point, game.position().size()) + ' ';
    }
  }
  return text;
}

std::string refusal_of_file(const std::string& bytes) {
  try {
    read_game_file(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string with_part_replaced(std::string text, std::string_view part, std::string_view other) {
  return text.replace(text.find(part), part.size(), other);
}

TEST(GameFile, KeepsEveryNodePropertyAndVariation) {
  const GameFile file = read_game_file(
      "mail (;SZ[9]CA[latin1]XY[a][b];B[ee]C[ a\\]b\\\\\n](;W[cc]LB[aa:x\\:y])(;W[gg];B[]))(;)");
  EXPECT_EQ(
      file.tree.to_sgf(),
      "(;CA[UTF-8]SZ[9]XY[a][b]\n;B[ee]C[ a\\]b\\\\\n]\n(;W[cc]LB[aa:x\\:y])(;W[gg]\n;B[]))\n");
  EXPECT_EQ(file.tree.nodes[1].text("C"), " a]b\\\n");
  EXPECT_EQ(file.game.steps().size(), 2);
  EXPECT_TRUE(file.has_more_games);
}

TEST(GameFile, AnyTreeAndTextSurviveBeingWritten) {
  Random random(1);
  for (int round = 0; round < 50; ++round) {
    SgfTree tree;
    for (int count = 1; count < 20; ++count) {
      std::string text;
      while (random.chance(0.8)) text += "[]\\();a \n"[random.below(9)];
      const int node = tree.add_child(random.below(count));
      tree.nodes[node].add_comment(text);
      ASSERT_EQ(tree.nodes[node].text("C"), text);
    }
    ASSERT_EQ(parse_sgf_tree(tree.to_sgf()).tree.to_sgf(), tree.to_sgf());
  }
}

TEST(GameFile, TheTreeAndTheGameAgreeInAMalformedRecord) {
  const GameFile file = read_game_file("(;B[aa]()(;W[bb])W[cc])");
  EXPECT_EQ(file.tree.move_nodes().size(), 3);
  EXPECT_EQ(file.game.steps().size(), 3);
}

TEST(GameFile, APropertyThatOnlyTheCharsetSplitIsWrittenOnce) {
  EXPECT_EQ(read_game_file("(;AB[aa]CA[x]AB[bb])").tree.to_sgf(), "(;CA[UTF-8]AB[aa][bb])\n");
}

TEST(GameFile, AssumesJapaneseRulesAndAHandicapGamesKomi) {
  EXPECT_EQ(read_game_file("(;)").game.position().rules(), *named_rules("japanese"));
  EXPECT_EQ(read_game_file("(;HA[2]AB[dd][pp])").game.position().rules().komi, 0.5F);
  EXPECT_EQ(read_game_file("(;HA[2]KM[3]AB[dd][pp])").game.position().rules().komi, 3);
}

TEST(GameFile, TextBecomesUtf8) {
  EXPECT_EQ(root_text("(;PB[J\xfcrgen])", "PB"), "Jürgen");
  EXPECT_EQ(root_text("(;CA[Shift_JIS]PB[\x83\x5c]PW[x])", "PB"), "ソ");
  EXPECT_EQ(root_text("(;BR[\xbe\xc5\xb6\xce])", "BR"), "九段");
  EXPECT_EQ(root_text("(;CA[gb2312]PB[é])", "PB"), "é");
  EXPECT_EQ(root_text(std::string("\xff\xfe(\0;\0C\0[\0\xd1\x9e]\0)\0", 16), "C"), "黑");
  EXPECT_EQ(root_text(test::gib_file("\xc0\xcc\xbc\xbc\xb5\xb9 (9\xb4\xdc)"), "PB"), "이세돌");
}

TEST(GameFile, ReadsGib) {
  const std::string gib = test::gib_file();
  EXPECT_EQ(steps_of_file(gib), "bR17 wA1 bpass ");
  EXPECT_THAT(read_game_file(gib).tree.to_sgf(),
              testing::HasSubstr("KM[6.5]PB[ann]BR[3D]PW[bo (x)]WR[10K]RE[W+3.5]DT[2016-03-26]"));
  EXPECT_THAT(steps_of_file(test::gib_file("", 3)), testing::StartsWith("D16 Q16 D4 b"));
  EXPECT_EQ(root_text(with_part_replaced(gib, "DUM:0,GONGJE:65", "DUM:5,GONGJE:0"), "KM"), "-5");
}

TEST(GameFile, ReadsNgf) {
  const std::string ngf = test::ngf_file();
  EXPECT_EQ(steps_of_file(ngf), "bR17 wA1 bpass ");
  EXPECT_THAT(read_game_file(ngf).tree.to_sgf(),
              testing::HasSubstr("KM[6.5]PB[ann]BR[5K*]PW[bo]WR[9DP]RE[B+0.5]DT[2017-03-16]"));
  EXPECT_THAT(steps_of_file(test::ngf_file("", 2)), testing::StartsWith("Q16 D4 b"));
  EXPECT_EQ(root_text(test::ngf_file("White wins by resign!"), "RE"), "W+R");
  EXPECT_EQ(root_text(test::ngf_file("White loses on time"), "RE"), "B+T");
  EXPECT_EQ(root_text(test::ngf_file("232手完、黒2目半勝ち"), "RE"), "B+2.5");
}

TEST(GameFile, ReadsTheOlderNgf) {
  const std::string ngf =
      "GICup\nGIbo 1d\nGIann 5d\nGI\nGI\nGI2006-9-5\nGI9\nGI0\nGI0\nGI6\nGI1\nPMABBCDDC\n";
  EXPECT_EQ(steps_of_file(ngf), "bB7 ");
  EXPECT_EQ(root_text(ngf, "PB"), "ann");
}

TEST(GameFile, LineEndsAndAByteOrderMarkChangeNothing) {
  for (const std::string& clean : {test::gib_file(), test::ngf_file()}) {
    const SgfTree expected = read_game_file(clean).tree;
    EXPECT_EQ(read_game_file("\xef\xbb\xbf" + clean).tree, expected);
    for (const char dropped : {'\r', '\n'}) {
      std::string saved = clean;
      std::erase(saved, dropped);
      EXPECT_EQ(read_game_file(saved).tree, expected);
    }
  }
}

TEST(GameFile, ARefusalNamesTheLineAndTheCause) {
  const std::string gib = test::gib_file();
  const std::string ngf = test::ngf_file();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "it holds no game; give an SGF, GIB or NGF file"},
      {"(;B[aa];W[bb];B[cc]\n;W[aa])", "line 2: W \"aa\": A19 is occupied"},
      {"(;B[aa](;W[bb])\n(;W[cc]C[cut", "line 2: the record is cut off"},
      {with_part_replaced(gib, "0 18", "0 19"), "line 12: the move is not on the 19x19 board"},
      {with_part_replaced(gib, "0 18", "16 2"), "line 12: R17 is occupied"},
      {with_part_replaced(gib, "0 18", "0"), "line 12: STO lacks a number"},
      {"\\HS\n\\HE\n", "this GIB file has a header but no game"},
      {with_part_replaced(ngf, "19", "25"), "line 2: the board size must be from 2 to 19"},
      {with_part_replaced(ngf, "WBTTB", "WBT"), "line 14: the move is damaged"},
      {ngf.substr(ngf.find("www")), "this NGF file lacks part of its header"},
      {std::string(kMaxGameFileBytes + 1, '('), "it is larger than 8 MiB"}};
  for (const auto& [bytes, message] : cases) {
    EXPECT_THAT(refusal_of_file(bytes), testing::StartsWith(message));
  }
}

}  // namespace
}  // namespace kiai
