#include "match/match.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "backend/factory.h"
#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/os/subprocess.h"
#include "base/text/text.h"
#include "go/counting/scoring.h"
#include "go/notation.h"
#include "go/tactics/life.h"
#include "match/game_queue.h"
#include "match/report.h"
#include "match/results_file.h"
#include "match/sgf_folder.h"
#include "net/model/lowering.h"

namespace kiai::match {
namespace {

using play::Opening;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Calls itself a GPU, so that a match batches its games, and notes each batch's capacity.
class PretendGpu : public backend::Backend {
 public:
  explicit PretendGpu(backend::Backend& inner) : inner_(inner) {}

  backend::BackendInfo info() const override { return {.is_gpu = true}; }
  backend::NetHandle load(const net::Graph& graph) override { return inner_.load(graph); }
  std::unique_ptr<backend::Batch> make_batch(const backend::BatchShape& shape) override {
    capacities.push_back(shape.capacity);
    return inner_.make_batch(shape);
  }

  std::vector<int> capacities;

 private:
  backend::Backend& inner_;
};

class Match : public testing::Test {
 protected:
  std::vector<MatchGame> play(const Player& first, const Player& second) const {
    std::vector<MatchGame> games;
    play_match(first, second, config, [&](const MatchGame& game, const GameTally& /*tally*/) {
      games.push_back(game);
      return true;
    });
    std::ranges::sort(games, {}, &MatchGame::number);
    return games;
  }

  // Runs `on_genmove` for that command and the shell `cases` for others, and accepts the rest. It
  // has a function `say`, and notes all that it hears.
  GtpPlayer engine(const std::string& on_genmove, const std::string& cases = "") {
    const Path script = folder.path() / fmt::format("fake engine {}.sh", ++engines);
    write_file_atomically(script, fmt::format(R"(say() {{ printf '= %b\n\n' "$1"; }}
echo banner; while read -r name rest; do echo "$name $rest" >>"$0.heard"; case $name in
genmove) {};; {} *) printf '=\r\n\r\n';; esac; done)",
                                              on_genmove, cases));
    return {"sh " + shell_quote(script.string())};
  }
  GtpPlayer passer(const std::string& listed, const std::string& cases = "") {
    return engine("say pass", fmt::format("list_commands) say '{}';; {}", listed, cases));
  }
  std::string heard_by_last_engine() const {
    return read_file(folder.path() / fmt::format("fake engine {}.sh.heard", engines), 1 << 20);
  }

  void open_with(std::string_view moves) {
    Opening opening;
    for (const auto word : split_words(moves))
      opening.push_back(*go::parse_move(word, config.size));
    config.opening = [opening](int /*pair*/) { return opening; };
  }

  int engines = 0;
  ScratchDirectory folder;
  std::unique_ptr<backend::Backend> backend =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  NetPlayer net{backend::Model::load(*backend, {net::random_net({1, 16}, 1), {}}), {}, 2};
  MatchConfig config{.size = {4, 4}, .rules = {.komi = 0.5F}, .games = 2, .seed = 1};
};

std::size_t count_distinct(const std::vector<MatchGame>& games) {
  std::set<std::uint64_t> seen;
  for (const MatchGame& game : games) seen.insert(game_key(game.game));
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
    const float lead = go::black_lead(go::final_ownership(game.game.position()), config.rules);
    EXPECT_EQ(game.result, go::format_result(lead));
    EXPECT_EQ(game.first_player_outcome, go::outcome_of(game.number == 0 ? lead : -lead));
  }
}

TEST_F(Match, TheSeedDecidesTheGames) {
  const go::Game game = play(net, net)[0].game;
  EXPECT_EQ(play(net, net)[0].game.steps(), game.steps());
  config.seed = 2;
  EXPECT_NE(play(net, net)[0].game.steps(), game.steps());
}

TEST_F(Match, BatchedGamesAreTheSameAsGamesPlayedAlone) {
  config.games = 4;
  net.search = {.root = mcts::RootRule::kGumbel, .gumbel_noise = true};
  net.visits = 4;
  const std::vector<MatchGame> alone = play(net, net);
  PretendGpu gpu(*backend);
  net.model.backend = &gpu;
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
  const auto until_three = [](const MatchGame&, const GameTally& tally) {
    return tally.games() < 3;
  };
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
  EXPECT_EQ(play_match(resigner, net, config, {}), (GameTally{0, 2}));
}

TEST_F(Match, AnIllegalMoveForfeits) {
  config.size = {9, 9};
  config.games = 1;
  EXPECT_EQ(play(engine("printf '= E5\\n\\n'"), net).at(0).result, "W+F");
  EXPECT_EQ(play(engine("printf '= Z99\\n\\n'"), net).at(0).result, "W+F");
}

TEST_F(Match, RandomOpeningsSeparateEnginesThatNeverVary) {
  config.games = 5;
  EXPECT_EQ(count_distinct(play(passer(""), passer(""))), 5);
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

TEST_F(Match, EachOpeningIsPlayedWithBothColoursAndNeverChanged) {
  config.games = 4;
  config.opening = [](int pair) { return Opening{static_cast<go::Move>(pair)}; };
  const std::vector<MatchGame> games = play(passer(""), passer(""));
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(std::get<go::Game::Play>(games.at(i).game.steps().at(0)).move, i / 2);
    EXPECT_EQ(games.at(i).game.steps().size(), 3);
    EXPECT_EQ(games.at(i).thinking[0].moves, 1);
  }
  EXPECT_THAT(heard_by_last_engine(), HasSubstr("play black B4\ngenmove white"));
}

// Black has columns A to C, with a white stone at A3, and White has D and E.
constexpr const char* kDeadStoneGame = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 pass A3";

TEST_F(Match, TheDeadStonesAreThoseThatBothEnginesNameOrElseTheJudges) {
  config = {.size = {5, 5}, .rules = {.komi = 0.5F}, .games = 1};
  open_with(kDeadStoneGame);
  const GtpPlayer right = passer("name\\nfinal_status_list", "final_status_list) say '\\na3';;");
  const GtpPlayer wrong = passer("final_status_list", "final_status_list) say '';;");
  const GtpPlayer silent = passer("");
  EXPECT_EQ(play(right, right).at(0).result, "B+4.5");
  EXPECT_EQ(play(wrong, wrong).at(0).result, "W+6.5");
  EXPECT_EQ(play(wrong, right).at(0).result, "B+4.5");
  EXPECT_EQ(play(silent, silent).at(0).result, "B+4.5");
  open_with(std::string(kDeadStoneGame) + " pass pass");
  EXPECT_EQ(play(net, net).at(0).result, "B+4.5");
  config.counts_exactly = true;
  EXPECT_EQ(play(net, net).at(0).result, "W+6.5");
  config.rules.scoring = go::Scoring::kTerritory;
  EXPECT_EQ(play(wrong, silent).at(0).result, "B+5.5");
}

TEST_F(Match, AGameAtTheMoveLimitIsCountedExactlyOnlyUnderRulesThatCountSo) {
  config = {.size = {5, 5}, .rules = {.komi = 0.5F}, .games = 1, .counts_exactly = true};
  std::string passes;
  for (int move = 12; move < 2 * config.size.area(); ++move) passes += "pass ";
  open_with(passes + kDeadStoneGame);
  EXPECT_EQ(play(net, net).at(0).result, "W+6.5");
  config.rules.friendly_pass = true;
  EXPECT_EQ(play(net, net).at(0).result, "B+4.5");
}

TEST_F(Match, EnginesHearTheClockAndRulesInCommandsThatTheyList) {
  config.games = 1;
  const std::vector<std::array<std::string, 3>> cases{
      {"fischer 90.5 2", "kata-time_settings",
       "kata-time_settings fischer 90.5 2\ntime_left black 90.5 0"},
      {"fischer 90.5 2", "kgs-time_settings", "\ntime_settings 90 0 0\ntime_left black 90 0"},
      {"byoyomi 0 30 5", "kgs-time_settings",
       "kgs-time_settings byoyomi 0 30 5\ntime_left black 30 5"},
      {"byoyomi 0 30 5", "", "\ntime_settings 0 30 1\ntime_left black 30 1"},
      {"canadian 60 30 5", "", "\ntime_settings 60 30 5\ntime_left black 60 0"},
      {"none", "kgs-rules", "kgs-rules chinese\nkomi 0.5\ngenmove"},
      {"none", "kata-set-rules", R"("ko":"POSITIONAL","scoring":"AREA")"}};
  for (const auto& [time, listed, heard] : cases) {
    config.time_control = search::parse_time_control(time);
    play(passer("time_left " + listed), net);
    EXPECT_THAT(heard_by_last_engine(), HasSubstr(heard));
  }
  config.time_control = search::parse_time_control("byoyomi 0 0.5 1");
  EXPECT_THAT([&] { play(passer(""), net); }, ThrowsMessage<Error>(HasSubstr("whole seconds")));
}

TEST_F(Match, LagLosesAGameOnTime) {
  config.time_control = search::parse_time_control("absolute 60");
  config.max_lag = 1e9;
  MatchReport report;
  for (const MatchGame& game : play(passer(""), passer(""))) {
    EXPECT_EQ(game.result, "W+T");
    report.add(game);
  }
  EXPECT_THAT(report.time_losses, ElementsAre(1, 1));
}

TEST_F(Match, MoveTemperatureVariesGamesAfterAnOpening) {
  open_with("B2");
  net.visits = 1;
  const go::Game cold = play(net, net)[0].game;
  net.temperature.late = 1;
  EXPECT_NE(play(net, net)[0].game.steps(), cold.steps());
  net.temperature.loss_limit = 0;
  EXPECT_EQ(play(net, net)[0].game.steps(), cold.steps());
}

TEST_F(Match, GoesOnFromAFileThatWasCutAnywhere) {
  config.games = 3;
  const Path path = folder.path() / "results.jsonl";
  const auto go_on = [&] {
    MatchFile file(path);
    config.played = file.resume({{"A", "net\xff"}}, config);
    return play_match(net, net, config, [&](const MatchGame& game, const GameTally& /*tally*/) {
      file.add(game);
      return true;
    });
  };
  const GameTally whole = go_on();
  const std::vector<MatchGame> games = play(net, net);
  const std::string text = read_file(path, 1 << 20);
  const std::size_t header = text.find('\n');
  for (const std::size_t size : {header, header + 9, text.size() - 9, text.size() - 1}) {
    write_file_atomically(path, text.substr(0, size));
    EXPECT_EQ(go_on(), whole);
    EXPECT_EQ(go_on(), whole);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(config.played.at(i).game.steps(), games[i].game.steps());
  }
}

TEST_F(Match, AFileRefusesOtherTermsOtherContentAndASecondUser) {
  const Path path = folder.path() / "results.jsonl";
  MatchFile(path).resume({{"komi", "7"}}, config);
  EXPECT_THAT([&] { MatchFile(path).resume({{"komi", "6"}}, config); },
              ThrowsMessage<UsageError>(HasSubstr("komi '7', not '6'")));
  const MatchFile first(path);
  EXPECT_THAT([&] { MatchFile{path}; }, ThrowsMessage<Error>(HasSubstr("another match")));

  write_file_atomically(folder.path() / "notes", "mine");
  EXPECT_THROW(MatchFile(folder.path() / "notes"), Error);
  EXPECT_EQ(read_file(folder.path() / "notes", 9), "mine");
}

TEST_F(Match, ResultsOfVersion1StillOpen) {
  std::filesystem::copy(KIAI_SOURCE_DIR "/tests/samples/match-v1.jsonl", folder.path() / "copy");
  config.size = {5, 5};
  const std::vector<MatchGame> games =
      MatchFile(folder.path() / "copy").resume({{"size", "5x5"}}, config);
  ASSERT_EQ(games.size(), 2);
  EXPECT_EQ(games[1].number, 1);
  EXPECT_GT(games[1].game.steps().size(), games[1].thinking[0].moves);
}

TEST(GameKey, IgnoresOnlySymmetry) {
  const auto of = [](go::Point first, go::Point second) {
    go::Game game({3, 3}, {});
    game.play(go::Color::kBlack, first);
    game.play(go::Color::kWhite, second);
    return game_key(game);
  };
  EXPECT_EQ(of(0, 1), of(8, 5));
  EXPECT_NE(of(0, 1), of(0, 5));
  EXPECT_NE(of(0, 1), of(1, 0));
}

TEST(MatchReport, SplitsResultsByColour) {
  MatchReport report;
  report.add({0, go::Game({}, {}), "B+R", 1});
  report.add({1, go::Game({}, {}), "0", 0, false});
  EXPECT_EQ(report.as_black, (GameTally{1, 0, 0}));
  EXPECT_EQ(report.as_white, (GameTally{0, 0, 1}));
  EXPECT_THAT(report.to_json(), HasSubstr("\"distinct_games\": 1"));
}

TEST(MatchReport, GivesTheScoreWithAnIntervalAndTheTimeAMove) {
  MatchReport report;
  for (int i = 0; i < 200; ++i) {
    report.add({i, go::Game({}, {}), "B+R", i < 120 ? 1.0F : -1.0F, true, {{{10, 2.5}, {10, 5}}}});
  }
  EXPECT_THAT(report.to_text(), HasSubstr("60.0% (95%: 53.0% to 66.5%)"));
  EXPECT_THAT(report.to_text(), HasSubstr("B's moves   0.500 s"));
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
}  // namespace kiai::match
