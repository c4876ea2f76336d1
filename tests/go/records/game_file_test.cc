#include "go/records/game_file.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/random.h"
#include "go/notation.h"
#include "support/server_records.h"

namespace kiai::go {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

GameFile first_game(const std::string& bytes, std::string_view encoding = {}) {
  return read_game(RecordFile(bytes, encoding), 0);
}

std::string root_text(const std::string& bytes, std::string_view property) {
  return first_game(bytes).tree.root().text(property);
}

std::string steps_of_file(const std::string& bytes) {
  const Game game = first_game(bytes).game;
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
    ASSERT_EQ(parse_sgf({tree.to_sgf()}, Variations::kKeep).tree.to_sgf(), tree.to_sgf());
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

TEST(GameFile, AKomiThatTheRecordDoesNotStateIsAGuessWithItsReason) {
  struct Case {
    std::string root;
    float komi;
    const char* reason;
  };
  for (const Case& one : {Case{"", 6.5F, "the record states none"},
                          {"RU[Chinese]", 7.5F, "the record states none"},
                          {"HA[2]AB[dd][pp]", 0.5F, "the record states none"},
                          {";B[dd];B[pp];W[dp]", 0.5F, "the record states none"},
                          {"KM[lots]", 6.5F, "KM \"lots\" cannot be read"},
                          {"AP[foxwq]KM[0]HA[0]RU[Chinese]", 7.5F, "Fox writes KM[0]"},
                          {"KM[3.75]", 7.5F, "in stones"},
                          {"KM[650]", 6.5F, "hundredths"}}) {
    SCOPED_TRACE(one.root);
    const GameFile file = first_game("(;" + one.root + ")");
    EXPECT_EQ(file.game.position().rules().komi, one.komi);
    EXPECT_TRUE(file.is_komi_guessed);
    EXPECT_THAT(file.notes, Contains(AllOf(HasSubstr("is a guess"), HasSubstr(one.reason))));
  }
}

TEST(GameFile, WhatTheRecordOrTheUserStatesNeedsNoNote) {
  for (const std::string root :
       {"KM[0]", "KM[3.75]", "AP[foxwq]KM[375]", "AP[foxwq]KM[0]HA[1]", "KO[3又3/4子]"}) {
    EXPECT_THAT(first_game("(;RU[Chinese]" + root + ")").notes, IsEmpty()) << root;
  }
  const GameFile file = read_game(RecordFile("(;)"), 0, {named_rules("aga"), 3.0F});
  EXPECT_THAT(file.notes, IsEmpty());
  EXPECT_EQ(name_of_rules(file.game.position().rules()), "aga");
  EXPECT_EQ(file.game.position().rules().komi, 3);
}

TEST(GameFile, RulesThatTheRecordDoesNotNameAreNoted) {
  EXPECT_THAT(first_game("(;KM[6.5])").notes, ElementsAre(HasSubstr("taken as Japanese")));
  EXPECT_THAT(first_game("(;KM[3又3/4子]RU[ours])").notes,
              ElementsAre(HasSubstr("taken as Chinese, because RU \"ours\"")));
}

TEST(GameFile, ReadsTheNihonKiinsDateAndEvent) {
  EXPECT_EQ(root_text("(TE[本因坊戦]RD[2024-10-05];B[aa])", "EV"), "本因坊戦");
  EXPECT_EQ(root_text("(TE[本因坊戦]RD[2024-10-05];B[aa])", "DT"), "2024-10-05");
  EXPECT_EQ(root_text("(;TE[1]B[aa])", "EV"), "");
  EXPECT_EQ(root_text("(;TE[theirs]EV[ours])", "EV"), "ours");
}

TEST(GameFile, HandicapStonesThatWereLeftOutJoinTheTree) {
  const GameFile file = first_game("(;RU[jp]KM[0]HA[2];W[cf])");
  EXPECT_EQ(file.tree.root().text("AB"), "dp\npd");
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("fixed points: D4 Q16")));
}

TEST(GameFile, TextBecomesUtf8) {
  EXPECT_EQ(root_text("(;PB[J\xfcrgen])", "PB"), "Jürgen");
  EXPECT_EQ(root_text("(;CA[Shift_JIS]PB[\x83\x5c]PW[x])", "PB"), "ソ");
  EXPECT_EQ(root_text("(;CA[gb2312]PB[é])", "PB"), "é");
  EXPECT_EQ(root_text(std::string("\xff\xfe(\0;\0C\0[\0\xd1\x9e]\0)\0", 16), "C"), "黑");
  EXPECT_EQ(
      root_text("(;C[\xb9\xf5\xa4\xce\xc3\xe6\xb2\xa1\xa4\xb7\xbe\xa1\xa4\xc1\xa4\xc7\xa4\xb9])",
                "C"),
      "黒の中押し勝ちです");
  EXPECT_EQ(root_text(test::gib_file("\xc0\xcc\xbc\xbc\xb5\xb9 (9\xb4\xdc)"), "PB"), "이세돌");
  EXPECT_EQ(root_text(with_part_replaced(test::ugf_file(), "ann", "\x83\x5c"), "PB"), "ソ");
}

TEST(GameFile, AGuessedEncodingIsNamedAndCanBeOverruled) {
  const std::string fox = "(;CA[UTF-8]RU[cn]KM[7.5]PB[\xc9\xbd\xbc\xe4\xcc\xfd\xd3\xea])";
  EXPECT_EQ(root_text(fox, "PB"), "山间听雨");
  EXPECT_THAT(first_game(fox).notes,
              ElementsAre(AllOf(HasSubstr("GB18030, which is a guess"), HasSubstr("--encoding"))));
  EXPECT_THAT(first_game(fox, "gbk").notes, IsEmpty());
  EXPECT_EQ(first_game("(;CA[Big5]PB[\xbe\xc5\xb6\xce])", "gbk").tree.root().text("PB"), "九段");
  EXPECT_THAT(first_game(fox, "utf-8").notes, ElementsAre(HasSubstr("not all valid as UTF-8")));
}

TEST(GameFile, TextOfNoKnownEncodingIsRefusedOnlyWhereItIsShown) {
  const std::string bytes = "(;PB[\x81\xff\x81\x01\x98];B[aa])";
  EXPECT_THAT([&] { first_game(bytes); }, testing::ThrowsMessage<Error>(HasSubstr("--encoding")));
  EXPECT_EQ(read_game_file(bytes).game.steps().size(), 1);
}

TEST(GameFile, ADamagedRecordGivesWhatIsThereAndSaysWhatIsMissing) {
  const std::string sgf = "(;RU[jp]KM[0];B[qc];W[as]";
  const std::string gib = test::gib_file();
  const std::string ngf = test::ngf_file();
  const std::string ugf = with_part_replaced(test::ugf_file(), "Moves=0", "Moves=3");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {sgf, "cut off: it has 2 moves"},
      {sgf + ";B", "cut off: it has 2 moves"},
      {sgf + "\n(;SZ[9])", "cut off: it has 2 moves"},
      {sgf + "\n);B[cc];W[dd])", "line 2 ends the record after 2 moves, so 2 more"},
      {sgf + ";)B[cc])", "so 1 more"},
      {sgf + ")(;B[cc])(;B[dd]))", "so 2 more"},
      {sgf + ";B[as];W[dd])", "Move 3 is on a stone (line 1: B \"as\": A1 is occupied)"},
      {gib.substr(0, gib.find("SKI")), "cut off"},
      {gib.substr(0, gib.find("SKI")) + "STO 0 4 1 3 1", "cut off"},
      {with_part_replaced(gib, "SKI 0 4", "STO 0 4 1 0 18"), "Move 3 is on a stone (line 13"},
      {ngf.substr(0, ngf.find("PMAD")), "cut off"},
      {ngf.substr(0, ngf.find("AAAA")), "cut off"},
      {ugf.substr(0, ugf.find("YA")), "cut off"},
      {ugf.substr(0, ugf.find(",B1,3")), "cut off"}};
  for (const auto& [bytes, note] : cases) {
    EXPECT_EQ(steps_of_file(bytes), "bR17 wA1 ") << bytes;
    EXPECT_THAT(first_game(bytes).notes, ElementsAre(HasSubstr(note))) << bytes;
  }
}

TEST(GameFile, EachGameOfACollectionStandsAlone) {
  const RecordFile file(
      "To: all (;-)\n(;PB[a]C[(;GM[1\\])])\n(;PB[b]?)\n\n(;PB[c](;B[aa])(;B[bb]))");
  ASSERT_EQ(file.game_count(), 3);
  EXPECT_EQ(file.read(0).tree.root().text("PB"), "a");
  EXPECT_THAT([&] { file.read(1); }, testing::ThrowsMessage<Error>(HasSubstr("line 3")));
  EXPECT_EQ(file.read(2).tree.nodes.size(), 3);
  EXPECT_EQ(RecordFile("(;B[aa])(;B[bb])").game_count(), 2);
  EXPECT_EQ(RecordFile(test::gib_file() + test::gib_file("cy")).read(1).tree.root().text("PB"),
            "cy");
  EXPECT_EQ(RecordFile(test::ugf_file() + test::ugf_file()).game_count(), 2);
}

TEST(GameFile, AVariationThatOpensLikeAGameIsWrittenSoThatItStays) {
  const RecordFile again(read_game_file("(;SZ[9];B[aa](;W[bb]);AP[editor]W[cc])").tree.to_sgf());
  ASSERT_EQ(again.game_count(), 1);
  EXPECT_EQ(again.read(0).tree.nodes.back().text("W"), "cc");
}

TEST(GameFile, AMissingParenthesisAndAStrayOneLoseNoGame) {
  EXPECT_EQ(RecordFile("(;GM[1];B[aa](;GM[1];B[bb])(;GM[1];B[cc]))").game_count(), 3);
}

TEST(GameFile, JoinedFilesKeepTheirOwnEncodings) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"(;SZ[9]CA[GB2312]", "\xba\xc3"},
      {"(;SZ[9]CA[UTF-8]", "好"},
      {"\xef\xbb\xbf(;CA[utf-8]SZ[9]", "好"},
      {"(\n;SZ[9]CA[Shift_JIS]", "\x8d\x44"},
      {"(;SZ[9]CA[ISO-2022-JP]", "\x1b$B9%\x1b(B"}};
  const auto text_of = [](const auto& file) {
    return file.first + "RU[cn]KM[7.5];B[ee]C[" + file.second + "];W[cc];B[gg];W[cg])\n";
  };
  for (const auto& first : files) {
    for (const auto& second : files) {
      SCOPED_TRACE(first.first + second.first);
      const RecordFile joined(text_of(first) + text_of(second));
      ASSERT_EQ(joined.game_count(), 2);
      for (const int index : {0, 1}) {
        const GameFile file = read_game(joined, index);
        EXPECT_EQ(file.game.steps().size(), 4);
        EXPECT_EQ(file.tree.nodes[1].text("C"), "好");
        EXPECT_THAT(file.notes, IsEmpty());
      }
    }
  }
}

TEST(GameFile, WhatAStrayParenthesisCutsLooseIsNoGame) {
  for (const std::string node : {"B[gg]", "C[x]B[gg]", "C[SZ[9\\];]BL[3] Black[gg]"}) {
    const RecordFile file("(;SZ[9];B[ee];W[cc])(;" + node + ";W[cg])");
    EXPECT_EQ(file.game_count(), 1) << node;
    EXPECT_THAT(file.read(0).notes, ElementsAre(HasSubstr("2 more that stand outside"))) << node;
  }
  for (const std::string node : {"B[gg]SZ[9]", "PB[ann]B[gg]", "AB[gg]", "C[B[gg]"}) {
    EXPECT_EQ(RecordFile("(;SZ[9];B[ee])(;" + node + ";W[cg])").game_count(), 2) << node;
  }
}

TEST(GameFile, TextWithEscapesObeysItsLabelUnlessItIsUtf8) {
  EXPECT_EQ(root_text("(;CA[ISO-2022-JP]PB[\x1b$B%]\x1b(B])", "PB"), "ポ");
  EXPECT_EQ(first_game("(;PB[\x1b$B%]\x1b(B])", "iso-2022-jp").tree.root().text("PB"), "ポ");
  EXPECT_THAT(root_text("(;CA[GBK]PB[\x1b好])", "PB"), HasSubstr("好"));
}

TEST(GameFile, ReadsUgf) {
  const std::string ugf = test::ugf_file();
  EXPECT_EQ(steps_of_file(ugf), "bR17 wA1 bpass ");
  EXPECT_THAT(first_game(ugf).tree.to_sgf(),
              HasSubstr("RU[Japanese]KM[6.50]PB[ann]BR[3d]PW[bo]WR[10k]RE[W+3.5]DT[2016-03-26]"
                        "EV[2016 Cup]"));
  EXPECT_THAT(first_game(ugf).notes, IsEmpty());
  EXPECT_EQ(steps_of_file(with_part_replaced(ugf, "=IGS", "=JPN")), "bR3 wA19 bpass ");
  EXPECT_EQ(steps_of_file(test::ugf_file("2,0.50", "CC,B1,0,0\nPP,B1,0,0\nAA,W1,1,0\n")),
            "Q16 C3 wA1 ");
  EXPECT_EQ(root_text(with_part_replaced(ugf, "W,3.50", "B,C"), "RE"), "B+R");
}

TEST(GameFile, ReadsGib) {
  const std::string gib = test::gib_file();
  EXPECT_EQ(steps_of_file(gib), "bR17 wA1 bpass ");
  EXPECT_THAT(read_game_file(gib).tree.to_sgf(),
              HasSubstr("KM[6.5]PB[ann]BR[3D]PW[bo (x)]WR[10K]RE[W+3.5]DT[2016-03-26]"));
  EXPECT_THAT(steps_of_file(test::gib_file("", 3)), testing::StartsWith("D16 Q16 D4 b"));
  EXPECT_EQ(root_text(with_part_replaced(gib, "DUM:0,GONGJE:65", "DUM:5,GONGJE:0"), "KM"), "-5");
}

TEST(GameFile, ReadsNgf) {
  const std::string ngf = test::ngf_file();
  EXPECT_EQ(steps_of_file(ngf), "bR17 wA1 bpass ");
  EXPECT_THAT(read_game_file(ngf).tree.to_sgf(),
              HasSubstr("KM[6.5]PB[ann]BR[5K*]PW[bo]WR[9DP]RE[B+0.5]DT[2017-03-16]"));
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
  for (const std::string& clean : {test::gib_file(), test::ngf_file(), test::ugf_file()}) {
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
      {"", "it holds no game; give an SGF, GIB, NGF or UGF file"},
      {"(;B[aa];W[bb];B[cc]\n;W[aa])", "line 2: W \"aa\": A19 is occupied"},
      {"(;B[aa](;W[bb])\n(;W[cc]C[cut", "line 2: the record is cut off"},
      {with_part_replaced(gib, "0 18", "0 19"), "line 12: the move is not on the 19x19 board"},
      {with_part_replaced(gib, "0 18", "16 2"), "line 12: W \"qc\": R17 is occupied"},
      {with_part_replaced(test::ugf_file(), "AA,W1", "AA"), "line 16: the move is damaged"},
      {"[Header]\nSize=19\n", "this UGF file has a header but no game"},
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
}  // namespace kiai::go
