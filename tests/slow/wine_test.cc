// The Windows build's networking and files, under Wine. scripts/check_platform.sh names the
// program.
#include <gmock/gmock.h>

#include <cstdlib>

#include "support/hosted_run.h"

namespace kiai::test {
namespace {

class Wine : public testing::Test {
 protected:
  void SetUp() override {
    const char* program = std::getenv("KIAI_WINDOWS_PROGRAM");
    if (program == nullptr) GTEST_SKIP() << "run scripts/check_platform.sh windows";
    windows_kiai = {"wine", program};
  }

  Words windows_kiai;
};

TEST_F(Wine, AVolunteerContributesOnlyToThePinnedHost) {
  const ScratchDirectory scratch;
  const Path directory = scratch.path() / "run";
  Words serve = kiai(tiny_run(directory) + Words{"--port", "0", "--self-signed"});
  serve[1] = "serve";
  Process host(serve);
  wait_until([&] { return host.errors().find("Started the gateway") != std::string::npos; });
  const auto contribute = [&](const std::string& invite) {
    return windows_kiai + Words{"contribute", invite, "--dir",     scratch.path() / "worker",
                                "--minutes",  "0.15", "--threads", "1",
                                "--json"};
  };
  std::string invite(trim(run({"invite", directory, "ann"}).out));
  EXPECT_GT(Process(contribute(invite)).wait().json()["confirmed"], 0);

  invite.back() = invite.back() == '0' ? '1' : '0';  // The certificate's hash.
  EXPECT_THAT(Process(contribute(invite)).wait().err, testing::HasSubstr("not the expected one"));
  stop(host);
}

TEST_F(Wine, TheWebAppShowsARunFromLinux) {
  const ScratchDirectory scratch;
  ASSERT_EQ(run(tiny_run(scratch.path() / "run") + Words{"--steps", "5"}).status, 0);
  const http::Endpoint endpoint{.port = free_port()};
  const std::string token = "0123456789abcdef";
  const Process ui(
      Words{"env", "KIAI_UI_TOKEN=" + token} + windows_kiai +
      Words{"ui", scratch.path() / "run", "--no-browser", "--port", std::to_string(endpoint.port)});
  wait_until([&] { return ui.errors().find("Open this address") != std::string::npos; });
  for (const char* route : {"", "app.js", "api/run", "api/run/games"}) {
    EXPECT_EQ(
        http::call_server(http::ServerAddress::parse(endpoint.url()), {route + ("?token=" + token)})
            .status,
        200)
        << route;
  }
}

TEST_F(Wine, TheWebAppAddsAGameToItsLibrary) {
  const ScratchDirectory scratch;
  write_file_atomically(scratch.path() / "game.sgf", "(;SZ[9]PB[対局];B[ee])");
  const Process ui(windows_kiai +
                   Words{"ui", scratch.path() / "game.sgf", "--no-browser", "--port", "0"});
  wait_until([&] { return ui.errors().find("Open this address") != std::string::npos; });
  EXPECT_THAT(ui.errors(), testing::Not(testing::HasSubstr("game.sgf")));
}

TEST_F(Wine, KataGosCommandLineWorksInAnyHome) {
  const ScratchDirectory scratch;
  const std::string home = scratch.path() / "José";
  const Exit exit = Process(Words{"env", "HOME=" + home, "XDG_DATA_HOME=" + home} + windows_kiai +
                                Words{"gtp", "-model", "builtin"},
                            "name\r\n")
                        .wait();
  EXPECT_THAT(exit.out, testing::StartsWith("= ")) << exit.err;
}

TEST_F(Wine, AMatchStartsAnotherEngine) {
  const Exit exit =
      Process(windows_kiai + Words{"match", "gtp:" + windows_kiai[1] + " gtp --visits 2", "builtin",
                                   "--visits", "2", "--games", "1", "--json"})
          .wait();
  EXPECT_EQ(exit.json()["games"], 1);
}

}  // namespace
}  // namespace kiai::test
