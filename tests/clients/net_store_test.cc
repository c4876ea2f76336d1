// `kiai net list`, `get` and `default` against a server of our own, and the commands that follow.
#include <gmock/gmock.h>

#include "base/text/text.h"
#include "cli/training/recipe_options.h"
#include "support/net_server.h"
#include "support/program.h"
#include "support/scratch_home.h"

namespace kiai::test {
namespace {

class NetStore : public testing::Test {
 protected:
  static constexpr const char* kName = "kata1-b3c8odd-s1";

  NetStore() { server_.publish(kName, bytes_, 9000); }

  static auto has(const std::string& words) { return testing::HasSubstr(words); }

  Words with_server(const Words& words) const {
    return kiai(words + Words{"--server", server_.url(), "--backend", "cpu"});
  }
  Exit ask(const Words& words) const { return Process(with_server(words)).wait(); }

  static std::string models_of(const Words& gtp) {
    return run(gtp + Words{"--backend", "cpu"}, "kata-get-models\n").out;
  }

  Path part() const {
    return home_.nets() / "unfinished" / fmt::format("{}.{}", kName, to_hex(sha256(bytes_)));
  }
  void stall_the_first_download() {
    server_.serve_once(target_, [this](const Exchange& exchange) {
      exchange.send_range(bytes_, 0, 1000);
      exchange.stall();
    });
  }

  ScratchHome home_;
  const std::string bytes_ = published_file();
  const std::string target_ = NetServer::file_of(kName);
  const Path file_ = home_.nets() / "kata1-b3c8odd-s1.bin.gz";
  NetServer server_;
};

TEST_F(NetStore, GetShowsTheLicenceAndPrintsTheFileButChoosesNoDefault) {
  const Exit exit = ask({"net", "get"});
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(exit.out, file_.string() + "\n");
  EXPECT_THAT(exit.err, testing::AllOf(has("network_license"), has("--net kata1-b3c8odd-s1\n")));
  EXPECT_TRUE(content_of(file_) == bytes_);
  EXPECT_EQ(run({"net", "default"}).out, "builtin\n");
  EXPECT_EQ(run({"net", "info", "b3c8odd", "--json"}).json()["family"], "KataGo");
  EXPECT_EQ(run({"net", "convert", "b3c8odd", file_, "--force", "--format", "kiai"}).status, 2);
}

TEST_F(NetStore, GetPassesOverANetThatIsTooNewForThisKiai) {
  server_.publish("kata1-future", gzipped("future\n99\n22\n19\n"), 20'000);
  const Exit exit = ask({"net", "get"});
  EXPECT_THAT(exit.err, has("cannot load kata1-future"));
  EXPECT_EQ(exit.out, file_.string() + "\n");
  EXPECT_EQ(ask({"net", "get", "future", "--default"}).status, 1);
  EXPECT_EQ(run({"net", "default"}).out, "builtin\n");
}

TEST_F(NetStore, ListShowsBothKindsAndNoControlCharacter) {
  home_.write(".katrain/odd\x1b[2J\u009b\xff.bin.gz", bytes_);
  server_.publish("kata1-\x1b[2J", bytes_, 20'000);
  const Exit text = ask({"net", "list"});
  EXPECT_THAT(text.out, testing::AllOf(testing::ContainsRegex("odd .*KaTrain"), has("MIT"),
                                       testing::ContainsRegex("b3c8odd-s1 .* 9000 .*suggested")));
  const Exit json = ask({"net", "list", "--json"});
  for (const char* control : {"\x1b", "\u009b"}) {
    EXPECT_THAT(text.out + text.err + json.out, testing::Not(has(control)));
  }
  const nlohmann::json list = json.json();
  EXPECT_EQ(list["default"], "builtin");
  EXPECT_EQ(list["installed"][0]["bytes"], bytes_.size());
  ASSERT_EQ(list["published"].size(), 1U);
  EXPECT_EQ(list["published"][0]["sha256"], to_hex(sha256(bytes_)));
  EXPECT_THAT(server_.requests_for(target_), testing::IsEmpty());
}

TEST_F(NetStore, ListShowsThisMachinesNetsWithoutTheServer) {
  home_.write(".katrain/odd.bin.gz", bytes_);
  EXPECT_THAT(ask({"net", "list", "--local"}).out, has("KaTrain"));
  EXPECT_THAT(server_.requests_for(NetServer::kRatings), testing::IsEmpty());
  server_.serve(NetServer::kRatings, [](const Exchange& exchange) { exchange.reply(502, ""); });
  const Exit exit = ask({"net", "list"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.out, has("KaTrain"));
  EXPECT_THAT(exit.err, has("status 502"));
}

TEST_F(NetStore, ASecondGetWaitsAndTakesOverWhenTheFirstIsKilled) {
  stall_the_first_download();
  Process first(with_server({"net", "get", kName}));
  wait_until([&] { return std::filesystem::exists(part()) && content_of(part()).size() == 1000; });
  first.send(SIGSTOP);  // Or it would try again, on a slow machine.
  Process second(with_server({"net", "get", kName}));
  wait_until([&] { return second.errors().find("Waiting for another") != std::string::npos; });
  EXPECT_EQ(run({"net", "info", kName}).status, 1);
  first.send(SIGKILL);
  const Exit exit = second.wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_TRUE(content_of(file_) == bytes_);
  EXPECT_THAT(server_.requests_for(target_), testing::ElementsAre(0, 1000));
}

TEST_F(NetStore, ManyGetsAtOnceDownloadOnce) {
  std::deque<Process> gets;
  for (int i = 0; i < 4; ++i) gets.emplace_back(with_server({"net", "get", kName, "--default"}));
  for (Process& get : gets) EXPECT_EQ(get.wait().status, 0);
  EXPECT_THAT(server_.requests_for(target_), testing::ElementsAre(0));
  EXPECT_EQ(run({"net", "default"}).out, file_.string() + "\n");
}

TEST_F(NetStore, ReviewAndGtpFollowTheDefault) {
  const Path game = home_.write("game.sgf", "(;SZ[5]KM[7];B[cc];W[bb])");
  const Words review{"review", game, "--visits", "2", "--backend", "cpu"};
  ASSERT_EQ(run(review).status, 0);
  ASSERT_EQ(ask({"net", "get", "b3c8odd", "--default"}).status, 0);
  const Exit reviewed = run(review);
  EXPECT_THAT(reviewed.err, has("Net kata1-b3c8odd-s1"));
  EXPECT_THAT(reviewed.out, has("Wrote"));
  EXPECT_THAT(run(review + Words{"--net", "b3c8odd"}).out, has("Already in"));
  EXPECT_THAT(models_of({"gtp"}), has(kName));
  EXPECT_THAT(models_of({"gtp", "--level", "10"}), has(kName));
  EXPECT_THAT(models_of({"gtp", "--level", "9"}), has("builtin"));
  EXPECT_THAT(models_of({"gtp", "--net", "builtin"}), has("builtin"));

  std::filesystem::remove(file_);
  for (const Words& words : {review, Words{"gtp"}, Words{"ui", "--port", "0"}}) {
    EXPECT_THAT(run(words).err, has("cannot use your default net")) << words[0];
  }
  EXPECT_THAT(ask({"net", "list", "--local"}).out, has("builtin"));
  EXPECT_EQ(run({"net", "default", "builtin"}).status, 0);
  EXPECT_EQ(run(review).status, 0);
}

// The default is gone, so whatever looked at it would fail.
TEST_F(NetStore, ClientsLevelsAndMatchesIgnoreTheDefault) {
  home_.write(".local/state/kiai/default-net.toml", "net = 'gone.bin.gz'\n");
  const std::string engine = "gtp:" + shell_quote(kiai({})[0]) + " gtp --visits 1 --backend cpu";
  for (const Words& words :
       {Words{"gtp", "--level", "3"}, Words{"gtp", "--dialect", "katago"},
        Words{"gtp", "-override-config", "maxVisits=1"}, Words{"--gtp"}, Words{"analysis"},
        Words{"match", engine, "builtin", "--games", "1", "--size", "3", "--visits", "1"}}) {
    const Exit exit = run(words + Words{"--backend", "cpu"});
    EXPECT_EQ(exit.status, 0) << words.back() << exit.err;
    EXPECT_THAT(exit.out + exit.err, testing::Not(has("default net")));
  }
}

TEST_F(NetStore, ARunRemembersTheFileThatANameStandsFor) {
  home_.write(file_, bytes_);
  const auto first_net = [](const char* option, const char* value) {
    cli::RecipeOptions recipe;
    Options options;
    recipe.declare(options);
    options.set(option, value);
    return recipe.request().chosen().at("from");
  };
  EXPECT_EQ(first_net("from", "b3c8odd"), file_);
  EXPECT_EQ(first_net("set", "from=b3c8odd"), file_);
  EXPECT_EQ(first_net("from", "builtin"), "builtin");
}

TEST_F(NetStore, AMatchNoticesThatANameHasComeToMeanAnotherNet) {
  const std::string engine = "gtp:" + shell_quote(kiai({})[0]) + " gtp --visits 1 --net b3c8odd";
  for (const std::string& player : {std::string("b3c8odd"), engine}) {
    const ScratchDirectory scratch;
    const Words match{"match",     player,      "builtin",           "--size", "3",
                      "--backend", "cpu",       "--games",           "1",      "--visits",
                      "1",         "--results", scratch.path() / "r"};
    home_.write(file_, bytes_);
    ASSERT_EQ(run(match).status, 0);
    ASSERT_EQ(run(match).status, 0);
    home_.write(file_, published_file(2));
    const Exit exit = run(match);
    EXPECT_NE(exit.status, 0);
    EXPECT_THAT(exit.err, has("b3c8odd"));
  }
}

}  // namespace
}  // namespace kiai::test
