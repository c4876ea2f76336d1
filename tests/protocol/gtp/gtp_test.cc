// The protocol, and the commands that set up and describe a game.
#include "base/io/scratch_directory.h"
#include "go/records/sgf/writer.h"
#include "protocol/gtp/gtp_fixture.h"

namespace kiai::protocol {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

using Gtp = test::GtpFixture;

TEST_F(Gtp, EchoesIdsOnSuccessAndFailure) {
  EXPECT_EQ(serve("7 name\n8 nonsense\n9\n"),
            "=7 kiai\n\n?8 unknown command\n\n?9 unknown command\n\n");
}

TEST_F(Gtp, SkipsCommentsBlankLinesAndControlCharacters) {
  EXPECT_EQ(serve("\r\n \t\n# name\n\tprotocol\x01_version # name\r\n"), "= 2\n\n");
}

TEST_F(Gtp, ReadsNothingAfterQuit) { EXPECT_EQ(serve("quit\nname\n"), "= \n\n"); }

TEST_F(Gtp, RefusesAnOverlongLineAndGoesOn) {
  EXPECT_THAT(serve("3 name " + std::string(3 * kMaxGtpLineBytes, 'x') + "\nname\n"),
              MatchesRegex("\\?3 line too long[^\n]*\n\n= kiai\n\n"));
}

TEST_F(Gtp, KnowsTheCommandsItLists) {
  const std::string listed = ask("list_commands").substr(1);
  EXPECT_THAT(listed, HasSubstr("\ngenmove\n"));
  for (const std::string_view name : split_words(listed)) {
    EXPECT_EQ(ask("known_command " + std::string(name)), "= true");
  }
  EXPECT_EQ(ask("known_command analyze"), "= false");
}

TEST_F(Gtp, FailuresUseTheStandardsWords) {
  EXPECT_EQ(ask("boardsize 20"), "? unacceptable size");
  EXPECT_EQ(ask("undo"), "? cannot undo");
  EXPECT_EQ(ask("fixed_handicap 2"), "? invalid number of stones");
  EXPECT_THAT(ask("set_free_handicap A1 A1"), StartsWith("? bad vertex list"));
  EXPECT_THAT(ask("play b"), StartsWith("? syntax error"));
  send("play b C3");
  EXPECT_EQ(ask("play w C3"), "? illegal move");
  EXPECT_EQ(ask("place_free_handicap 2"), "? board not empty");
}

TEST_F(Gtp, KomiOutlivesTheBoard) {
  send("komi -2.5\nrectangular_boardsize 3 7\nclear_board");
  EXPECT_EQ(ask("get_komi"), "= -2.5");
  EXPECT_EQ(ask("query_boardsize"), "= 3 7");
}

TEST_F(Gtp, UndoRestoresACapture) {
  send("play w A1\nplay b A2\nplay b B1");
  EXPECT_EQ(ask("captures b"), "= 1");
  send("undo");
  EXPECT_EQ(ask("captures b"), "= 0");
  EXPECT_EQ(ask("list_stones w"), "= A1");
}

TEST_F(Gtp, IsLegalAsksForTheNamedColour) {
  send("play b A2\nplay b B1");
  EXPECT_EQ(ask("is_legal w A1"), "= 0");
  EXPECT_EQ(ask("is_legal b A1"), "= 1");
}

TEST_F(Gtp, FreeHandicapFillsAllButOnePoint) {
  EXPECT_THAT(ask("place_free_handicap 25"), StartsWith("?"));
  send("place_free_handicap 24");
  EXPECT_EQ(split_words(ask("list_stones b")).size(), 1 + 24);
}

TEST_F(Gtp, AFailedCommandNamesTheCauseAndChangesNothing) {
  send("play b C3\nkata-set-rules aga");
  const std::string state = "printsgf\nkata-get-rules\nkata-get-params";
  const std::string before = serve(state);
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"set_position b A1 w", "add a point"},
           {"set_position b A1 w A1", "each point once"},
           {"set_position b A1 w A2 w B1", "without liberties"},
           {"kata-set-rules klingon", "klingon"},
           {"kata-set-rule ko SOMETIMES", "SOMETIMES"},
           {"kata-time_settings hourglass 5", "fischer"},
           {"kata-set-param maxVisits many", "many"},
           {"kata-set-param humanSLProfile rank_5k", "-human-model"},
           {R"(kata-set-params {"maxVisits":9,"zeal":1})", "zeal"},
           {"kata-get-param zeal", "kata-list-params"},
           {"lz-setoption name Zeal value 1", "zeal"},
           {"kata-analyze 10 zeal true", "zeal"},
           {"lz-analyze 10 ownership true", "ownership"},
           {"lz-genmove_analyze avoid b A1,Z9 1", "A1,Z9"},
           {"kata-genmove_analyze allow b A1", "add a whole number"},
           {"kata-search_analyze allow b A1 1 allow b A2 1", "one allow"},
           {R"(kata-set-params {"rules":"japanese","hasButton":true})", "area scoring"},
           {"kata-set-param rules koSIMPLEscoreTERRITORYtaxNONEsui0button1", "area scoring"},
           {"kata-raw-nn 8", "0 to 7"},
           {"kata-raw-nn w 0 2", "optimism"},
           {"kata-raw-human-nn 0", "-human-model"}}) {
    EXPECT_THAT(ask(line), testing::AllOf(StartsWith("? "), HasSubstr(cause))) << line;
  }
  EXPECT_EQ(serve(state), before);
}

TEST_F(Gtp, SetsAPositionAndRecallsMoves) {
  send("play b C3\nset_position b A1 w B2");
  EXPECT_EQ(ask("last_move"), "? no previous move known");
  send("play w pass\nplay b E5\nplay w resign");
  EXPECT_EQ(ask("list_stones b"), "= E5 A1");
  EXPECT_EQ(ask("last_move"), "= black E5");
  EXPECT_EQ(ask("move_history"), "= black E5\nwhite pass");
}

TEST_F(Gtp, RulesChangeButKomiStays) {
  send(
      "komi 3\nkata-set-param rules aga\nkgs-rules new_zealand and more\nkata-set-rule suicide "
      "false");
  const go::Rules& rules = session().position().rules();
  EXPECT_EQ(std::tuple(rules.komi, rules.ko, rules.suicide),
            std::tuple(3.0F, go::KoRule::kSituational, false));
}

TEST_F(Gtp, NoRouteGivesTerritoryScoringAButton) {
  send("kata-set-param rules japanese");
  EXPECT_THAT(ask("kata-set-param hasButton true"), HasSubstr("area scoring"));
  EXPECT_THAT(ask("kata-set-rule hasButton true"), HasSubstr("area scoring"));
  const go::Rules both{.scoring = go::Scoring::kTerritory, .button = true};
  EXPECT_ANY_THROW(session().start(go::Game({5, 5}, both)));
  EXPECT_FALSE(session().position().rules().button);
}

TEST_F(Gtp, AForcedKomiHolds) {
  settings.forced_komi = 3;
  EXPECT_EQ(session().position().rules().komi, 3);
  send("komi 9");
  EXPECT_EQ(session().position().rules().komi, 3);
  send("kata-set-param ignoreGTPAndForceKomi none\nkomi 9");
  EXPECT_EQ(session().position().rules().komi, 9);
}

TEST_F(Gtp, AParameterThatOnlyKataGoHasGetsAWarning) {
  EXPECT_THAT(stderr_of("kata-set-param antiMirror true"), HasSubstr("antiMirror"));
  EXPECT_EQ(stderr_of("kata-set-param antiMirror false"), "");
}

TEST_F(Gtp, LeelaZerosOptionsKeepTheirUnits) {
  send(
      "lz-setoption name lagbuffer value 250\nlz-setoption name Resign Percentage value -1\n"
      "lz-setoption name Maximum Memory Use (MiB) value 300");
  EXPECT_DOUBLE_EQ(session().settings().time.lag, 2.5);
  EXPECT_FLOAT_EQ(session().settings().resign_below, 0.1F);
  EXPECT_EQ(session().settings().engine.analysis.memory_mb, 300);
  EXPECT_THAT(ask("lz-setoption"), HasSubstr("\noption name Lagbuffer type spin default 250 "));
}

TEST_F(Gtp, NameAndVersionCanBeSet) {
  settings.engine.dialect = engine::Dialect::kKataGo;
  EXPECT_THAT(serve("name\nversion"), MatchesRegex("= KataGo\n\n= 1\\.[0-9.]+\\+b0\n\n"));
  session().configure([](const Options& options) {
    options.set({{"engine-name", "Leela Zero"}, {"engine-version", "0.16"}});
  });
  EXPECT_EQ(serve("name\nversion"), "= Leela Zero\n\n= 0.16\n\n");
}

TEST_F(Gtp, ANetForOneSizeStartsOnItAndRefusesOthers) {
  settings.size = engine::PlaySettings().size;
  net->net_traits.only_size = {9, 9};
  EXPECT_THAT(ask("boardsize 19"), StartsWith("? unacceptable size: this net plays only on 9x9"));
  EXPECT_EQ(ask("query_boardsize"), "= 9");
}

TEST_F(Gtp, ANetForOneKomiWarnsOnceOfEachOther) {
  net->net_traits.only_komi = 7.5F;
  EXPECT_EQ(stderr_of("komi 7.5\ngenmove b"), "");
  EXPECT_THAT(stderr_of("komi 0.5"), HasSubstr("knows only komi 7.5"));
  EXPECT_EQ(stderr_of("komi 0.5\ngenmove w"), "");
}

TEST_F(Gtp, RawOutputsAreWhitesWhoeverMoves) {
  net->black_win_rate = 0.75F;
  net->black_lead = 2;
  net->pass_logit = 0;
  send("boardsize 2\nplay b A1");
  for (const char* line : {"kata-raw-nn b 5", "kata-raw-nn 5"}) {
    EXPECT_EQ(ask(line),
              "= symmetry 5\nwhiteWin 0.250000\nwhiteLoss 0.750000\nnoResult 0.000000\n"
              "whiteLead -2.000\nwhiteScoreSelfplay -2.000\nwhiteScoreSelfplaySq 4.000\n"
              "varTimeLeft -1.000\nshorttermWinlossError -1.000\nshorttermScoreError -1.000\n"
              "policy\n0.250000 0.250000\n     NAN 0.250000\npolicyPass 0.250000\n"
              "whiteOwnership\n-0.2500000 -0.2500000\n-0.2500000 -0.2500000");
  }
  EXPECT_EQ(stderr_of("heatmap"), "200 200\n  0 200\npass: 200\nwinrate: 0.250000\n");
}

TEST_F(Gtp, LoadsWhatItSaved) {
  const ScratchDirectory folder;
  const std::string path = folder.path() / "my game.sgf";
  send("play b B2\nprintsgf " + path + "\nboardsize 9\nloadsgf " + path);
  EXPECT_EQ(serve("query_boardsize\nlist_stones b"), "= 5\n\n= B2\n\n");
}

TEST_F(Gtp, LoadsPartOfAFileWithSpacesInItsName) {
  const ScratchDirectory folder;
  const Path path = folder.path() / "club  night.sgf";
  write_file_atomically(path, "(;SZ[7];B[aa];W[bb];B[cc])");
  send("loadsgf " + path.string() + " 3");
  EXPECT_EQ(ask("list_stones b"), "= A7");
  send("loadsgf " + path.string());
  EXPECT_EQ(ask("list_stones b"), "= A7 C5");
}

TEST_F(Gtp, ScoresWithoutTheDeadStones) {
  send("set_free_handicap B1 B2 B3 B4 B5 A3 C3 D3 E3 C4 C5\nplay w E5");
  EXPECT_EQ(ask("final_status_list dead"), "= E5");
  EXPECT_EQ(ask("final_score"), "= B+18");
}

TEST_F(Gtp, DrawsTheBoard) {
  send("rectangular_boardsize 3 2\nplay b A1\nplay w B2");
  EXPECT_THAT(ask("showboard"),
              StartsWith("= \n   A B C\n 2 .(O). 2\n 1 X . . 1\n   A B C\nblack to move"));
}

TEST_F(Gtp, JunkGetsOneReplyAndFailuresChangeNothing) {
  const std::string listed = ask("list_commands").substr(1);
  std::vector<std::string_view> names = split_words(listed);
  std::erase(names, "printsgf");  // It would write files.
  std::erase(names, "heatmap");   // It would flood stderr.
  const auto words = split_words(
      "b w b w A1 B2 C1 Z9 pass 0 2 3 4 -1 1e99 nan 99999999999 dead none avoid minmoves");
  Random random(1);
  for (int id = 0; id < 1500; ++id) {
    std::string line = std::to_string(id) + ' ';
    line += names[random.below(static_cast<int>(names.size()))];
    for (int count = random.below(4); count > 0; --count) {
      line += ' ';
      line += words[random.below(static_cast<int>(words.size()))];
    }
    while (random.chance(0.2)) line += static_cast<char>(random.below(256));
    std::erase(line, '\n');

    const std::string before = go::write_sgf(session().game());
    const std::string reply = serve(line);
    ASSERT_THAT(reply, testing::AnyOf(StartsWith("="), StartsWith("?"))) << line;
    ASSERT_THAT(reply.substr(1), MatchesRegex(std::to_string(id) + "[ \n].*")) << line;
    ASSERT_EQ(reply.find("\n\n"), reply.size() - 2) << line;
    ASSERT_TRUE(reply[0] == '=' || go::write_sgf(session().game()) == before) << line;
  }
}

}  // namespace
}  // namespace kiai::protocol
