#include <gmock/gmock.h>

#include "support/program.h"
#include "support/shared_data.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

TEST(Program, AWrongCallExitsWithTwoAndNamesTheCause) {
  const std::vector<std::pair<Words, std::string>> calls{
      {{}, "name a command"},
      {{"dance"}, "dance"},
      {{"train"}, "DIR is required"},
      {{"train", "x", "--size", "20"}, "from 2 to 19"},
      {{"train", "x", "--minutes", "nan"}, "minutes cannot be 'nan'"},
      {{"train", "x", "--set", "bogus=1"}, "no option 'bogus'"},
      {{"train", "x", "--set", "komi"}, "NAME=VALUE"},
      {{"gtp", "--backend", "tpu"}, "auto, cuda, opencl, cpu or reference"},
      {{"bench", "net", "--net", "random:6"}, "no net shape"}};
  for (const auto& [call, cause] : calls) {
    const Exit exit = run(call);
    EXPECT_EQ(exit.status, 2) << cause;
    EXPECT_THAT(exit.err, HasSubstr(cause));
    EXPECT_EQ(exit.out, "");
  }
}

TEST(Program, ACutOffNetExitsWithOne) {
  const ScratchDirectory scratch;
  const Path net = scratch.path() / "net.safetensors";
  write_file_atomically(net, content_of(KIAI_SOURCE_DIR "/nets/9x9.safetensors").substr(0, 9000));
  const Exit exit = run({"gtp", "--net", net});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr(net.string() + ": it is cut off"));
}

TEST(Program, FlagsBeatSetWhichBeatsTheConfigFile) {
  const ScratchDirectory scratch;
  const Path config = scratch.path() / "recipe.toml";
  write_file_atomically(config, "blocks = 2\nkomi = 1.5\nkomi_spread\u00a0= 3\nko = 'SIMPLE'");
  const Path directory = scratch.path() / "run";
  const Exit exit = run(tiny_run(directory) + Words{"--config", config, "--set", "komi=2.5",
                                                    "--set", "blocks=3", "--steps", "1"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  const std::string net = content_of(directory / "latest.safetensors");
  for (const char* setting : {"blocks = 1\\n", "komi = 2.5\\n", "komi-spread = 3\\n", "simple"}) {
    EXPECT_NE(net.find(setting), std::string::npos) << setting;
  }
}

TEST(Program, ARunKeepsToItsRulesAndSaysHowToPlayByThem) {
  const ScratchDirectory scratch;
  const Path directory = scratch.path() / "run";
  ASSERT_EQ(run(tiny_run(directory) + Words{"--rules", "japanese", "--steps", "1"}).status, 0);
  const Exit resumed = run(tiny_run(directory) + Words{"--komi", "0.5", "--steps", "30"});
  EXPECT_THAT(resumed.out, HasSubstr("gtp --size 4x4 --rules japanese --komi 0.5 --net"));

  const Words play{"--size", "4", "--rules", "japanese", "--games", "2", "--simulations", "2"};
  const Path played = scratch.path() / "played";
  const Exit refused = run(Words{"data", "play", "builtin:all", played} + play);
  EXPECT_THAT(refused.err, HasSubstr("not told the rules"));
  EXPECT_FALSE(std::filesystem::exists(played));
  ASSERT_EQ(run(Words{"data", "play", directory / "latest.safetensors", played} + play).status, 0);

  for (const Path& source : {directory, played}) {
    const ScratchDirectory records;
    ASSERT_EQ(run({"data", "export", source, records.path()}).status, 0);
    for (const Path& file : std::filesystem::directory_iterator(records.path()))
      EXPECT_THAT(content_of(file), HasSubstr("RU[Japanese]"));
  }
}

TEST(Program, TheReferencePageIsCurrent) {
  EXPECT_TRUE(run({"reference"}).out == content_of(KIAI_SOURCE_DIR "/docs/reference.md"))
      << "run: build/kiai reference > docs/reference.md";
}

TEST(Program, DoctorReportsEveryDevice) {
  const Exit exit = run({"doctor"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.out,
              MatchesRegex(".*cuda[ 0]+(works|not available).*cpu +works.*trainer +works.*"));
}

TEST(Program, EveryBenchmarkCountsWork) {
  const std::map<std::string, std::string> figures{{"net", "evals_per_second"},
                                                   {"sweep", "evals_per_second_1"},
                                                   {"search", "visits_per_second"},
                                                   {"selfplay", "evals_per_second"},
                                                   {"train", "samples_per_second"}};
  for (const auto& [name, figure] : figures) {
    const Exit exit = run({"bench", name, "--net", "random:1x16", "--size", "3", "--threads", "1",
                           "--seconds", "1", "--json"});
    EXPECT_GT(exit.json().at(figure).get<double>(), 0) << name;
  }
}

TEST(BuiltInNet, OpensNearTheCentreWithNoArguments) {
  EXPECT_THAT(run({"gtp"}, "boardsize 9\ngenmove b\n").out,
              MatchesRegex("= ?\n\n= [D-F][4-6]\n\n"));
}

TEST(Program, TheNetBenchmarkCanCompareWithTheCpu) {
  const auto figures = run({"bench", "net", "--backend", "reference", "--against-cpu", "--size",
                            "3", "--batch", "2", "--check", "3", "--seconds", "0.01", "--json"})
                           .json();
  const auto mean = figures.at("policy_error_mean").get<double>();
  EXPECT_GT(mean, 0);
  EXPECT_LE(mean, figures.at("policy_error_p99").get<double>());
}

TEST(BuiltInNet, AgreesWithTheReferenceOnItsOwnGames) {
  for (const char* size : {"5", "9", "7x12"}) {
    for (const char* batch : {"1", "7"}) {
      const auto figures = run({"bench", "net", "--backend", "cpu", "--size", size, "--batch",
                                batch, "--check", "7", "--seconds", "0.01", "--json"})
                               .json();
      EXPECT_LT(figures.at("policy_error").get<double>(), 1e-4);
      EXPECT_LT(figures.at("win_rate_error").get<double>(), 1e-4);
    }
  }
}

TEST(BuiltInNet, PlaysBetterWithSearch) {
  const auto match =
      run({"match", "builtin", "builtin", "--size", "7", "--komi", "9", "--visits", "24",
           "--visits-b", "1", "--games", "16", "--threads", "1", "--seed", "1", "--json"})
          .json();
  EXPECT_GT(match.at("wins").get<int>(), match.at("losses").get<int>());
}

TEST(Gtp, FailsIfItsRepliesCannotBeWritten) {
  EXPECT_EQ(Process(kiai({"gtp"}), "showboard\n", /*max_file_bytes=*/100).wait().status, 1);
}

TEST(Match, ReportsAtCtrlCWhileAnEngineIsSilent) {
  const ScratchDirectory scratch;
  const Path started = scratch.path() / "started";
  Process match(kiai({"match", "builtin", "gtp:sh -c 'touch " + started.string() + "; sleep 500'",
                      "--threads", "1", "--timeout", "60", "--json"}));
  wait_until([&] { return std::filesystem::exists(started); });
  match.send(SIGINT);
  EXPECT_EQ(nlohmann::json::parse(match.wait().out).at("games"), 0);
}

TEST(Gtp, PassesTheSharedCasesForCoreCommands) {
  KIAI_SKIP_WITHOUT_SHARED("cases");
  Words call{"python3", shared_path("tools/run_gtp_cases.py"), "--engine",
             "'" KIAI_BINARY_DIR "/kiai' gtp --visits 4"};
  for (const auto& file : std::filesystem::directory_iterator(shared_path("cases"))) {
    if (file.path().extension() != ".gtp") continue;
    if (content_of(file).find("\nkata-") == std::string::npos) call.push_back(file.path());
  }
  const Exit exit = Process(call).wait();
  if (exit.status == 127) GTEST_SKIP() << "this test needs python3";
  EXPECT_EQ(exit.status, 0) << exit.out << exit.err;
}

TEST(LayerCheck, RefusesEachKindOfWrongInclude) {
  const auto status_with = [](const Path& file, const std::string& header) {
    const ScratchDirectory source;
    std::filesystem::copy(KIAI_SOURCE_DIR "/src/CMakeLists.txt", source.path());
    make_directory(source.path() / file.parent_path());
    write_file_atomically(source.path() / file, "#include " + header + "\n");
    return Process({KIAI_SOURCE_DIR "/scripts/check_layers.sh", source.path()}).wait().status;
  };
  EXPECT_EQ(status_with("net/a.h", "\"go/rules/board.h\""), 0);
  EXPECT_EQ(status_with("go/a.h", "\"net/graph/graph.h\""), 1);
  EXPECT_EQ(status_with("go/a.h", "\"go/../net/graph.h\""), 1);
  EXPECT_EQ(status_with("train/a.cc", "<ATen/ATen.h>"), 1);
  EXPECT_EQ(status_with("base/os/posix/a.cc", "<unistd.h>"), 0);
  EXPECT_EQ(status_with("base/a.cc", "<sys/mman.h>"), 1);
  EXPECT_EQ(status_with("mcts/tree.cc", "\"go/rules/board.h\""), 1);
  EXPECT_EQ(status_with("search/a.cc", "\"base/error.h\""), 0);
  EXPECT_EQ(status_with("train/a.cc", "\"engine/settings.h\""), 1);
}

}  // namespace
}  // namespace kiai::test
