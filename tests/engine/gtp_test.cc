#include <gmock/gmock.h>

#include <sstream>

#include "backend/factory.h"
#include "base/scratch_directory.h"
#include "base/text.h"
#include "engine/gtp_server.h"
#include "go/sgf_writer.h"
#include "net/lowering.h"

namespace kiai {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

class Gtp : public testing::Test {
 protected:
  // Made on first use, so that a test can change `config` first.
  Session& session() {
    if (!session_) session_.emplace(*backend_, backend_->load(random_net({1, 16}, 1)), config);
    return *session_;
  }

  std::string serve(const std::string& lines) {
    std::istringstream in(lines);
    std::ostringstream out;
    serve_gtp(session(), in, out);
    return out.str();
  }

  // The one reply, without its closing blank line.
  std::string ask(const std::string& line) { return std::string(trim(serve(line))); }

  void send(const std::string& lines) { ASSERT_THAT(serve(lines), testing::Not(HasSubstr("?"))); }

  SessionConfig config{.size = {5, 5}, .visits = 4, .threads = 1, .seed = 1};

 private:
  std::unique_ptr<Backend> backend_ = make_backend({.kind = BackendKind::kCpu});
  std::optional<Session> session_;
};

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

TEST_F(Gtp, OnlyGenmovePlaysItsMove) {
  send("reg_genmove b");
  EXPECT_TRUE(session().game().steps().empty());
  send("genmove w");
  ASSERT_EQ(session().game().steps().size(), 1);
  EXPECT_EQ(session().position().to_move(), Color::kBlack);
}

TEST_F(Gtp, KeepsTheTreeOnlyForAMoveInTurn) {
  config.visits = 60;
  send("genmove b");
  EXPECT_GT(session().reusable_visits(), 0);
  send("play b pass");
  EXPECT_EQ(session().reusable_visits(), 0);
}

TEST_F(Gtp, NewKomiDropsTheTree) {
  send("reg_genmove b\nkomi 0");
  EXPECT_EQ(session().reusable_visits(), 0);
}

TEST_F(Gtp, TheClockCutsASearchShort) {
  config.visits = 1'000'000;
  send("time_settings 600 0 0\ntime_left b 0 0\nreg_genmove b");
  EXPECT_EQ(session().reusable_visits(), 1);
}

TEST_F(Gtp, ResignsOnTheThirdHopelessTurn) {
  config.resign_below = 1;
  send("boardsize 3\nplay b pass\nplay w A1\nplay b A3");
  EXPECT_NE(ask("genmove w"), "= resign");
  EXPECT_NE(ask("genmove w"), "= resign");
  EXPECT_EQ(ask("genmove w"), "= resign");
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
  const std::vector<std::string_view> names = split_words(listed);
  const auto words =
      split_words("b w b w A1 B2 C1 Z9 pass 0 2 3 4 -1 1e99 nan 99999999999 dead none");
  Random random(1);
  for (int id = 0; id < 3000; ++id) {
    std::string line = std::to_string(id) + ' ';
    line += names[random.below(static_cast<int>(names.size()))];
    for (int count = random.below(4); count > 0; --count) {
      line += ' ';
      line += words[random.below(static_cast<int>(words.size()))];
    }
    while (random.chance(0.2)) line += static_cast<char>(random.below(256));
    std::erase(line, '\n');

    const std::string before = write_sgf(session().game());
    const std::string reply = serve(line);
    ASSERT_THAT(reply, testing::AnyOf(StartsWith("="), StartsWith("?"))) << line;
    ASSERT_THAT(reply.substr(1), StartsWith(std::to_string(id) + ' ')) << line;
    ASSERT_EQ(reply.find("\n\n"), reply.size() - 2) << line;
    ASSERT_TRUE(reply[0] == '=' || write_sgf(session().game()) == before) << line;
  }
}

}  // namespace
}  // namespace kiai
