#include "play/match.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "backend/factory.h"
#include "base/error.h"
#include "base/scratch_directory.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "go/life.h"
#include "go/notation.h"
#include "go/scoring.h"
#include "net/lowering.h"
#include "play/match_report.h"
#include "play/schedule.h"
#include "play/sgf_folder.h"

namespace kiai {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Calls itself a GPU, so that a match batches its games, and notes each batch's capacity.
class PretendGpu : public Backend {
 public:
  explicit PretendGpu(Backend& inner) : inner_(inner) {}

  BackendInfo info() const override { return {.is_gpu = true}; }
  NetHandle load(const Graph& graph) override { return inner_.load(graph); }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    capacities.push_back(shape.capacity);
    return inner_.make_batch(shape);
  }

  std::vector<int> capacities;

 private:
  Backend& inner_;
};

class Match : public testing::Test {
 protected:
  std::vector<MatchGame> play(const Player& first, const Player& second) const {
    std::vector<MatchGame> games;
    play_match(first, second, config, [&](const MatchGame& game, const Tally& /*tally*/) {
      games.push_back(game);
      return true;
    });
    std::ranges::sort(games, {}, &MatchGame::number);
    return games;
  }

  // Accepts every command, and runs `on_genmove` for that one.
  GtpPlayer engine(const std::string& on_genmove) const {
    const Path script = folder.path() / "fake engine.sh";
    write_file_atomically(script,
                          "echo banner; while read -r name rest; do case $name in\n"
                          "genmove) " +
                              on_genmove + ";;\n*) printf '=\\r\\n\\r\\n';; esac; done");
    return {"sh " + shell_quote(script.string())};
  }

  ScratchDirectory folder;
  std::unique_ptr<Backend> backend = make_backend({.kind = BackendKind::kCpu});
  NetPlayer net{backend.get(), backend->load(random_net({1, 16}, 1)), {}, 2};
  MatchConfig config{.size = {4, 4}, .rules = {.komi = 0.5F}, .games = 2, .seed = 1};
};

std::size_t count_distinct(const std::vector<MatchGame>& games) {
  std::set<std::uint64_t> seen;
  for (const MatchGame& game : games) seen.insert(fingerprint(game.game));
  return seen.size();
}

TEST_F(Match, ThreadsPlayEachGameOnceAndNoTwoAlike) {
  config.games = 12;
  config.threads = 3;
  const std::vector<MatchGame> games = play(net, net);
  ASSERT_EQ(games.size(), 12);
  for (int i = 0; i < 12; ++i) EXPECT_EQ(games[i].number, i);
  EXPECT_EQ(count_distinct(games), 12);
}

TEST_F(Match, ScoresByAreaFromTheFirstPlayersView) {
  for (const MatchGame& game : play(net, net)) {
    const float lead = black_lead(final_ownership(game.game.position()), config.rules);
    EXPECT_EQ(game.result, format_result(lead));
    EXPECT_EQ(game.first_player_outcome, outcome_of(game.number == 0 ? lead : -lead));
  }
}

TEST_F(Match, TheSeedDecidesTheGames) {
  const Game game = play(net, net)[0].game;
  EXPECT_EQ(play(net, net)[0].game.steps(), game.steps());
  config.seed = 2;
  EXPECT_NE(play(net, net)[0].game.steps(), game.steps());
}

TEST_F(Match, BatchedGamesAreTheSameAsGamesPlayedAlone) {
  config.games = 4;
  net.search = {.root = RootRule::kGumbel, .gumbel_noise = true};
  net.visits = 4;
  const std::vector<MatchGame> alone = play(net, net);
  PretendGpu gpu(*backend);
  net.backend = &gpu;
  const std::vector<MatchGame> batched = play(net, net);
  EXPECT_THAT(gpu.capacities, ElementsAre(4, 4));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(batched.at(i).game.steps(), alone.at(i).game.steps());
}

TEST_F(Match, EndsOnABoardThatRunsOutOfGames) {
  config.size = {2, 2};
  config.games = 40;
  net.visits = 1;
  const std::vector<MatchGame> games = play(net, net);
  EXPECT_EQ(games.size(), 40);
  EXPECT_EQ(std::ranges::count(games, true, &MatchGame::is_distinct), count_distinct(games));
}

TEST_F(Match, TheObserverEndsItEarly) {
  config.games = 50;
  config.threads = 2;
  const auto until_three = [](const MatchGame&, const Tally& tally) { return tally.games() < 3; };
  EXPECT_EQ(play_match(net, net, config, until_three).games(), 3);
}

TEST_F(Match, StopsWhileAnEngineThinks) {
  const Stopwatch stopwatch;
  config.should_stop = [&] { return stopwatch.seconds() > 0.05; };
  EXPECT_TRUE(play(engine(":"), net).empty());
}

TEST_F(Match, AResigningEngineLosesWithEitherColour) {
  const GtpPlayer resigner = engine("printf '= Resign\\n\\n'");
  const std::vector<MatchGame> games = play(resigner, net);
  EXPECT_EQ(games.at(0).result, "W+R");
  EXPECT_EQ(games.at(1).result, "B+R");
  EXPECT_EQ(play_match(resigner, net, config, {}), (Tally{0, 2}));
}

TEST_F(Match, AnIllegalMoveForfeits) {
  config.size = {9, 9};
  config.games = 1;
  EXPECT_EQ(play(engine("printf '= E5\\n\\n'"), net).at(0).result, "W+F");
  EXPECT_EQ(play(engine("printf '= Z99\\n\\n'"), net).at(0).result, "W+F");
}

TEST_F(Match, RandomOpeningsSeparateEnginesThatNeverVary) {
  config.games = 5;
  const GtpPlayer passer = engine("printf '= pass\\n\\n'");
  EXPECT_EQ(count_distinct(play(passer, passer)), 5);
}

TEST_F(Match, ADyingEngineIsAnError) {
  EXPECT_THAT([&] { play(engine("exit"), net); },
              ThrowsMessage<Error>(HasSubstr("'genmove black': it exited")));
}

TEST_F(Match, ARefusalIsAnError) {
  EXPECT_THAT([&] { play(engine("printf '? no\\n\\n'"), net); },
              ThrowsMessage<Error>(HasSubstr("refused with '? no'")));
}

TEST_F(Match, ASilentEngineIsAnError) {
  GtpPlayer silent = engine(":");
  silent.timeout_seconds = 0.1;
  EXPECT_THAT([&] { play(silent, net); }, ThrowsMessage<Error>(HasSubstr("no reply")));
}

TEST(Fingerprint, IgnoresOnlySymmetry) {
  const auto of = [](Point first, Point second) {
    Game game({3, 3}, {});
    game.play(Color::kBlack, first);
    game.play(Color::kWhite, second);
    return fingerprint(game);
  };
  EXPECT_EQ(of(0, 1), of(8, 5));
  EXPECT_NE(of(0, 1), of(0, 5));
  EXPECT_NE(of(0, 1), of(1, 0));
}

TEST(MatchReport, SplitsResultsByColour) {
  MatchReport report;
  report.add({0, Game({}, {}), "B+R", 1});
  report.add({1, Game({}, {}), "0", 0, false});
  EXPECT_EQ(report.as_black, (Tally{1, 0, 0}));
  EXPECT_EQ(report.as_white, (Tally{0, 0, 1}));
  EXPECT_THAT(report.to_json(), HasSubstr("\"distinct_games\": 1"));
}

TEST(MatchReport, JsonReplacesInvalidUtf8) {
  EXPECT_THAT(MatchReport{.first_name = "net\xff"}.to_json(), HasSubstr("net\xef\xbf\xbd"));
}

TEST(SgfFolder, NeverOverwrites) {
  const ScratchDirectory folder;
  SgfFolder(folder.path()).add("old");
  SgfFolder(folder.path()).add("new");
  EXPECT_EQ(read_file(folder.path() / "game-0001.sgf", 9), "old\n");
  EXPECT_EQ(read_file(folder.path() / "game-0002.sgf", 9), "new\n");
}

std::string first_line_of(const std::string& command) {
  Subprocess child(command);
  std::optional<std::string> line;
  while (!line) line = child.read_line(Seconds(1));
  return *line;
}

TEST(Subprocess, SplitsWordsAsAShellDoesButExpandsNothing) {
  EXPECT_THAT(split_command(R"( a 'b \c'd "e\"\f" g\ h '' $HOME;*)"),
              ElementsAre("a", R"(b \cd)", R"(e"\f)", "g h", "", "$HOME;*"));
}

TEST(Subprocess, RefusesAnOpenQuoteOrNoWords) {
  EXPECT_THROW(split_command("a 'b"), UsageError);
  EXPECT_THROW(split_command(" "), UsageError);
}

TEST(Subprocess, NamesAMissingProgram) {
  EXPECT_THAT([] { Subprocess("kiai-absent --flag"); },
              ThrowsMessage<Error>(HasSubstr("cannot run kiai-absent")));
}

TEST(Subprocess, IsReaped) {
  const int child = parse_number<int>(first_line_of("sh -c 'echo $$; read line'")).value();
  EXPECT_EQ(::waitpid(child, nullptr, WNOHANG), -1);
}

TEST(Subprocess, InheritsNoDescriptors) {
  const Descriptor inheritable(::dup(STDERR_FILENO));
  const std::string path = "/proc/self/fd/" + std::to_string(inheritable.get());
  EXPECT_EQ(first_line_of("sh -c 'test -e " + path + "; echo $?'"), "1");
}

TEST(Subprocess, DoesNotInheritAnIgnoredSigpipe) {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  EXPECT_THROW(first_line_of("sh -c 'kill -PIPE $$; echo survived'"), Error);
  (void)std::signal(SIGPIPE, previous);
}

}  // namespace
}  // namespace kiai
