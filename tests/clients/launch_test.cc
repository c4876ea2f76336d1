// Starts the program as each client does.
#include <gmock/gmock.h>

#include "base/os/subprocess.h"
#include "base/text/text.h"
#include "cli/compat/command_line.h"
#include "support/program.h"

namespace kiai::test {
namespace {

// A player's folder, with a net and the configs that come with KataGo and KaTrain.
class Launch : public testing::Test {
 protected:
  Launch() {
    std::filesystem::create_symlink(KIAI_SOURCE_DIR "/nets/9x9.safetensors", at("net.bin.gz"));
    std::ofstream(at("gtp.cfg"))
        << "logDir = gtp_logs\r\nlogToStderr = false\r\nrules = japanese\r\n"
           "maxVisits = 4\r\nnumSearchThreads = 64\r\nlagBuffer = 1.0\r\n"
           "resignThreshold = -0.90\r\nsearchFactorWhenWinning = 0.40\r\n";
    std::ofstream(at("analysis.cfg"))
        << "reportAnalysisWinratesAs = BLACK\nconservativePass = true\nmaxVisits = 4\n"
           "numAnalysisThreads = 12\nnumSearchThreads = 8\nnnMaxBatchSize = 96\nnnRandomize = "
           "true\n";
  }

  Path at(const Path& name) const { return folder.path() / name; }

  // Runs `line` in the folder, which is also the home. It starts with a program of the build.
  Exit launch(const std::string& line, const std::string& input = "") const {
    Words words = split_command(line);
    if (!words[0].starts_with("./")) words[0] = KIAI_BINARY_DIR "/" + words[0];
    const Words env{
        "env", "-C", folder.path(), "-u", "XDG_DATA_HOME", "HOME=" + folder.path().string()};
    return Process(env + words, input).wait();
  }

  // No client takes any of these lines for a failure, a tuning run or a part of the protocol.
  static void expect_harmless(const std::string& err) {
    for (const char* feared : {"error", "exception", "what()", "tuning", "warning", "\n=", "\n?",
                               "\ninfo", "\nplay", "->"}) {
      EXPECT_THAT(to_lower("\n" + err), testing::Not(testing::HasSubstr(feared)));
    }
  }

  ScratchDirectory folder;
};

TEST_F(Launch, GtpClientsFindTheEngineThatTheyExpect) {
  std::filesystem::create_symlink(KIAI_BINARY_DIR "/kiai", at("KataGo-opencl.EXE"));
  std::filesystem::create_symlink(KIAI_BINARY_DIR "/kiai", at("leelaz-0.17"));
  const std::string katago = "= KataGo\n\n= 1.16.4+net\n\n= 6.5\n\n";
  const std::string leela_zero = "= Leela Zero\n\n= 0.17\n\n= 7.5\n\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"kiai gtp", "= kiai\n\n= " KIAI_VERSION "\n\n= 7\n\n"},
      {"kiai --gtp -w net.bin.gz", leela_zero},                                    // Sabaki
      {"compat/leelaz --gtp --lagbuffer 0 --weights net.bin.gz", leela_zero},      // Lizzie
      {"./leelaz-0.17 -gq -t2 --noponder -p 1 -r 5 --gpu 0 --gpu 1", leela_zero},  // gtp2ogs
      {"compat/leelaz -g --precision half --batchsize 8", leela_zero},
      {"kiai gtp -model net.bin.gz -config gtp.cfg", katago},  // Sabaki, LizzieYzy, kgsGtp
      {"./KataGo-opencl.EXE gtp -config gtp.cfg -model net.bin.gz", katago},
      {"compat/katago gtp --komi 3 -config gtp.cfg -override-version 9.9 --cache-mb 1",
       "= KataGo\n\n= 9.9\n\n= 3\n\n"}};
  for (const auto& [line, replies] : cases) {
    SCOPED_TRACE(line);
    const Exit exit = launch(line, "name\nversion\nget_komi\n");
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(exit.out, replies);
    expect_harmless(exit.err);
  }
}

TEST_F(Launch, JsonClientsHearThatItIsReady) {
  for (const char* line :
       {// KaTrain, Ogatak and LizzieYzy.
        "kiai analysis -model net.bin.gz -config analysis.cfg -override-config homeDataDir=/a",
        "compat/katago analysis -config analysis.cfg -model net.bin.gz -quit-without-waiting",
        "kiai analysis -model net.bin.gz -config analysis.cfg -quit-without-waiting "
        "-override-config numSearchThreadsPerAnalysisThread=1 -analysis-threads 4"}) {
    SCOPED_TRACE(line);
    const Exit exit = launch(line, R"({"id":"v","action":"query_version"})");
    EXPECT_EQ(exit.json()["version"], "1.16.4");
    EXPECT_THAT(exit.err,
                testing::ContainsRegex("KataGo.*starting.*ready to begin handling requests"));
    expect_harmless(exit.err);
  }
}

TEST_F(Launch, AConfigLimitsTheQueries) {
  const Exit exit = launch("kiai analysis -config analysis.cfg -override-config maxVisits=3,oops=1",
                           R"({"id":"q","moves":[],"rules":"aga","boardXSize":9,"boardYSize":9})");
  EXPECT_EQ(exit.json()["rootInfo"]["visits"], 3);
  EXPECT_THAT(exit.err, testing::HasSubstr("unused config keys: oops"));
}

TEST_F(Launch, NetsAndConfigsAreFoundWhereEachEngineKeepsThem) {
  make_directory(at(".katago"));
  make_directory(at(".local/share/leela-zero"));
  std::filesystem::copy_symlink(at("net.bin.gz"), at(".katago/default_model.bin.gz"));
  std::filesystem::copy_symlink(at("net.bin.gz"), at(".local/share/leela-zero/best-network"));
  EXPECT_EQ(launch("compat/katago genconfig -output .katago/default_gtp.cfg").status, 0);
  const Exit katago = launch("compat/katago gtp", "version\nkata-get-param maxVisits\n");
  EXPECT_EQ(katago.out, "= 1.16.4+default_model\n\n= 500\n\n");
  expect_harmless(katago.err);
  EXPECT_THAT(launch("compat/leelaz").err, testing::HasSubstr("Net best-network"));
}

TEST_F(Launch, AConfigMayComeFromAPipe) {
  const Exit exit = Process({"bash", "-c", R"("$0" gtp -config <(echo antiMirror = true))",
                             KIAI_BINARY_DIR "/kiai"},
                            "kata-get-param antiMirror\n")
                        .wait();
  EXPECT_EQ(exit.out, "= true\n\n") << exit.err;
}

TEST_F(Launch, OurOwnOptionsWinOverAllThatAConfigImplies) {
  const Exit exit = launch(
      "kiai gtp -override-config scoringRule=TERRITORY,numSearchThreads=1 --rules aga --threads 2 "
      "--level 9",
      "get_komi\nkata-get-param rules\nkata-get-param numSearchThreads\n"
      "kata-get-param chosenMoveTemperatureEarly\n");
  EXPECT_EQ(exit.out, "= 7.5\n\n= aga\n\n= 2\n\n= 0\n\n") << exit.err;
}

TEST_F(Launch, ANetForOneKomiStartsWithIt) {
  const std::string gtp =
      "kiai gtp --net " KIAI_SOURCE_DIR "/tests/samples/net-v2-leela.safetensors";
  EXPECT_EQ(launch(gtp, "get_komi\n").out, "= 7.5\n\n");
  EXPECT_EQ(launch(gtp + " --komi 7", "get_komi\n").out, "= 7\n\n");
}

TEST_F(Launch, AGeneratedConfigHasTheKeysThatKataGoRequires) {
  ASSERT_EQ(launch("kiai genconfig -output new.cfg").status, 0);
  for (const std::string key : {"logAllGTPCommunication", "logSearchInfo", "numSearchThreads",
                                "rules", "resignThreshold"}) {
    EXPECT_THAT(content_of(at("new.cfg")), testing::HasSubstr("\n" + key + " = "));
  }
}

TEST_F(Launch, TheOtherCommandsAnswer) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"compat/katago version", "KataGo v1.16.4\n"},
      {"compat/katago gtp -help", "--override-config"},
      {"compat/katago benchmark -config gtp.cfg -v 3 -t 1,2 -n 2 -boardsize 7",
       "numSearchThreads =  2: 2 / 2 positions, visits/s = "},
      {"compat/leelaz --tune-only -w net.bin.gz", "no tuning"},
      {"compat/leelaz --benchmark --noponder -v 3", "3 visits, "}};
  for (const auto& [line, answer] : cases) {
    const Exit exit = launch(line);
    EXPECT_EQ(exit.status, 0) << line;
    EXPECT_THAT(exit.out + exit.err, testing::HasSubstr(answer));
  }
}

TEST_F(Launch, FailuresSayWhy) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"kiai analysis -model gone.gz", "error \\(fatal exception\\): .*gone.gz"},
      {"kiai gtp -config gone.cfg", "gone.cfg"},
      {"kiai gtp -human-model net.bin.gz", "no human-style net"},
      {"kiai gtp -override-config humanSLProfile=rank_5k", "-human-model"},
      {"kiai gtp -model", "-model needs a value"},
      {"kiai -g -r 101", "-r cannot be '101'"},
      {"kiai -gx", "no flag -x"},
      {"compat/katago genconfig", "gtp.cfg exists"}};
  for (const auto& [line, cause] : cases) {
    const Exit exit = launch(line);
    EXPECT_GT(exit.status, 0) << line;
    EXPECT_EQ(exit.out, "");
    EXPECT_THAT(exit.err, testing::ContainsRegex(cause));
  }
}

TEST(ForeignCommandLine, KeepsEachEnginesUnits) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-g -w N -b 150 -r5", "gtp --dialect=leelaz --lag=1.5 --net=N --resign-below=0.05"},
      {"-gwN -r 0 --nopond", "gtp --dialect=leelaz --net=N --ponder=false --resign=false"},
      {"--weight=N -r -1 --timemanage fast --komi -5",
       "gtp --dialect=leelaz --early-stop=always --net=N --komi -5"},
      {"gtp -v 9 --cpu-only --lag 2 --net N",
       "gtp --backend=cpu --dialect=leelaz --visits=9 --lag 2 --net N"},
      {"gtp -config B -model N -override-config a=1 -config A",
       "gtp --dialect=katago --net=N --config=B --override-config=a=1 --config=A"},
      {"gtp --visits 5 --threads 2 --seed 1 --quiet",
       "gtp --visits 5 --threads 2 --seed 1 --quiet"},
      {"-g -w N --gpu 2 --gpu 0 --precision single",
       "gtp --dialect=leelaz --net=N --override-config=openclDeviceToUseThread0=2,"
       "numNNServerThreadsPerModel=1,openclDeviceToUseThread1=0,numNNServerThreadsPerModel=2, "
       "--precision=fp32"},
      {"-w N --randomtemp 0.5", "gtp --dialect=leelaz --net=N"},
      {"-w N --randomtemp 0.5 -m 30 --randomvisits 3",
       "gtp --dialect=leelaz --early-moves=30 --early-temperature=0.5 --least-visits=4 --net=N"},
      {"-w N -m 30", "gtp --dialect=leelaz --early-moves=30 --early-temperature=1 --net=N"},
      {"analysis -w N --noponder", "analysis --dialect=katago --net=N"},
      {"train -g --config F", "train -g --config F"},
      {"--help", "--help"}};
  for (const auto& [theirs, ours] : cases) {
    EXPECT_EQ(cli::translate_command_line("kiai", split_command(theirs)).arguments,
              split_command(ours));
  }
  EXPECT_EQ(cli::translate_command_line("leelaz", {"-n", "-d"}).unused_flags, (Words{"-n", "-d"}));
}

}  // namespace
}  // namespace kiai::test
