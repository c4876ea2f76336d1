#include "download/install.h"

#include <gmock/gmock.h>

#include <random>

#include "download/catalog.h"
#include "net/store/net_folders.h"
#include "support/file_size_limit.h"
#include "support/net_server.h"
#include "support/scratch_home.h"
#include "support/small_disk.h"

namespace kiai::download {
namespace {

using test::Exchange;
using test::NetServer;
using testing::ElementsAre;

class Install : public testing::Test {
 protected:
  static constexpr const char* kName = "kata1-b3c8-s1";

  Install() { server_.publish(kName, bytes_); }

  static auto fails_with(const std::string& words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
  }

  // A reply that ends after so many bytes.
  NetServer::Handler cut_after(std::size_t count) const {
    return [this, count](const Exchange& exchange) {
      exchange.send_range(bytes_, exchange.first_byte, count);
    };
  }
  void leave_a_part(std::size_t count) const {
    home_.write(
        file_.parent_path() / "unfinished" / fmt::format("{}.{}", kName, to_hex(sha256(bytes_))),
        bytes_.substr(0, count));
  }

  std::vector<std::size_t> requests() { return server_.requests_for(target_); }
  std::vector<std::uintmax_t> sizes_of_parts() const {
    std::vector<std::uintmax_t> sizes;
    for (const Path& part : net::visible_entries(net::own_net_folder() / "unfinished")) {
      if (part.extension() != ".lock") sizes.push_back(std::filesystem::file_size(part));
    }
    return sizes;
  }

  void expect_success(const std::string& bytes) {
    EXPECT_EQ(get_(), file_);
    EXPECT_TRUE(read_file(file_, 1 << 20) == bytes);
    EXPECT_THAT(sizes_of_parts(), testing::IsEmpty());
  }
  void expect_success() { expect_success(bytes_); }
  void expect_failure(const std::string& words) {
    EXPECT_THAT(get_, fails_with(words));
    EXPECT_FALSE(std::filesystem::exists(file_));
  }

  test::ScratchHome home_;
  const std::string bytes_ = test::published_file();
  const std::string target_ = NetServer::file_of(kName);
  const Path file_ = home_.nets() / "kata1-b3c8-s1.bin.gz";
  NetServer server_;
  InstallSettings settings_{.pause_between_tries = Seconds(0)};
  const std::function<Path()> get_ = [this] {
    return install(Catalog(server_.url()).find(kName), settings_);
  };
};

TEST_F(Install, DownloadsANetOnceAndTellsItsProgress) {
  std::vector<std::int64_t> progress;
  settings_.on_progress = [&](std::int64_t bytes) { progress.push_back(bytes); };
  expect_success();
  expect_success();
  EXPECT_THAT(requests(), ElementsAre(0));
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.front(), 0);
  EXPECT_EQ(progress.back(), std::ssize(bytes_));
}

TEST_F(Install, GoesOnWhereAConnectionBroke) {
  for (int i = 0; i < 4; ++i) server_.serve_once(target_, cut_after(500));
  server_.serve_once(target_, [](const Exchange& exchange) { exchange.reply(503, "busy"); });
  expect_success();
  EXPECT_THAT(requests(), ElementsAre(0, 500, 1000, 1500, 2000, 2000));
}

TEST_F(Install, GivesUpOnAServerThatSendsNothingOrDripsAndLaterGoesOn) {
  server_.serve_once(target_, cut_after(700));
  for (int i = 0; i < 3; ++i) server_.serve_once(target_, cut_after(0));
  expect_failure("Run the command again");
  EXPECT_THAT(sizes_of_parts(), ElementsAre(700));
  for (int i = 0; i < 20; ++i) server_.serve_once(target_, cut_after(1));
  expect_failure("Run the command again");
  expect_success();
  EXPECT_EQ(requests().back(), 720U);
}

TEST_F(Install, LeavesAStalledConnectionForANewOne) {
  settings_.patience_seconds = 2;
  server_.serve_once(target_, [this](const Exchange& exchange) {
    cut_after(100)(exchange);
    exchange.stall();
  });
  expect_success();
  EXPECT_GE(requests().size(), 2U);
}

TEST_F(Install, KeepsItsPartFromAServerThatIgnoresTheRange) {
  leave_a_part(2000);
  for (int i = 0; i < 3; ++i) {
    server_.serve_once(target_,
                       [this](const Exchange& exchange) { exchange.send_range(bytes_, 0, 100); });
  }
  expect_failure("broke off");
  EXPECT_THAT(sizes_of_parts(), ElementsAre(2000));
  server_.serve_text(target_, bytes_);
  expect_success();
  EXPECT_EQ(requests().size(), 4U);
}

TEST_F(Install, KeepsItsPartFromRepliesThatAreNotTheRest) {
  const auto reply = [](int status, const std::string& body,
                        const std::string& headers = "") -> NetServer::Handler {
    return [=](const Exchange& exchange) { exchange.reply(status, body, headers); };
  };
  const std::vector<std::pair<NetServer::Handler, const char*>> cases{
      {reply(200, std::string(3000, '<')), "has 3000 bytes"},
      {reply(200, bytes_ + "more"), "but the server's list says"},
      {reply(206, "xx", "Content-Range: bytes 1000-1001/1002\r\n"), "has 1002 bytes"},
      {reply(206, "xx", "Content-Range: bytes 1001-1002/*\r\n"), "another part"},
      {reply(206, "xx", "Content-Range: bytes -1-/\r\n"), "not which"},
      {reply(206, "xx"), "not which"},
      {reply(204, ""), "status 204"},
      {reply(403, "no"), "status 403"},
      {reply(404, "no"), "lacks"},
      {reply(416, "no"), "status 416"},
      {reply(500, "no"), "status 500"},
      {reply(302, "", "Location: " + target_ + "\r\n"), "without end"},
      {reply(302, "", "Location: file://" + home_.write("net", bytes_).string() + "\r\n"),
       "unsafe"}};
  leave_a_part(1000);
  for (const auto& [handler, words] : cases) {
    server_.serve(target_, handler);
    expect_failure(words);
    EXPECT_THAT(sizes_of_parts(), ElementsAre(1000)) << words;
  }
}

TEST_F(Install, FollowsARedirectToAnotherServerWithItsRange) {
  NetServer mirror;
  mirror.publish("kata1-elsewhere", bytes_);
  const std::string moved = NetServer::file_of("kata1-elsewhere");
  server_.serve(target_, [&](const Exchange& exchange) {
    exchange.reply(302, "moved", fmt::format("Location: {}{}\r\n", mirror.url(), moved));
  });
  leave_a_part(1000);
  expect_success();
  EXPECT_THAT(mirror.requests_for(moved), ElementsAre(1000));
}

TEST_F(Install, TakesNoMoreThanThePublishedSizeFromAReplyThatStatesNone) {
  server_.serve(target_, [this](const Exchange& exchange) {
    exchange.send_head(200, "");
    exchange.send(bytes_ + std::string(1 << 20, 'x'));
  });
  expect_success();
}

TEST_F(Install, KeepsNothingThatHasAnotherHash) {
  std::string other = bytes_;
  other[4] ^= 1;  // In gzip's time stamp, so the net still loads.
  server_.serve_text(target_, other);
  expect_failure("SHA-256");
  EXPECT_THAT(sizes_of_parts(), testing::IsEmpty());
  EXPECT_THAT(requests(), ElementsAre(0));
}

TEST_F(Install, StartsAgainIfTheFileChangedBetweenTwoParts) {
  server_.serve_once(target_, [this](const Exchange& exchange) {
    exchange.send_range(std::string(bytes_.size(), 'x'), 0, 1000);
  });
  expect_success();
  EXPECT_THAT(requests(), ElementsAre(0, 1000, 0));
}

TEST_F(Install, DoesNotMixANetWithTheOneThatWasPublishedBefore) {
  leave_a_part(1000);
  server_.publish(kName, test::published_file(2));
  expect_success(test::published_file(2));
  EXPECT_THAT(requests(), ElementsAre(0));
}

TEST_F(Install, FinishesAWholePartWithoutTheNetwork) {
  leave_a_part(bytes_.size());
  expect_success();
  EXPECT_THAT(requests(), testing::IsEmpty());
}

TEST_F(Install, ReplacesADamagedNetButNeverASoundOne) {
  home_.write(file_, bytes_.substr(0, 1000));
  get_();
  EXPECT_TRUE(read_file(file_, 1 << 20) == bytes_);
  const Path replaced = file_.parent_path() / "unfinished" / (file_.filename() += ".replaced");
  EXPECT_TRUE(read_file(replaced, 1 << 20) == bytes_.substr(0, 1000));
  server_.publish(kName, test::published_file(2));
  EXPECT_THAT(get_, fails_with("move it away"));
  EXPECT_TRUE(read_file(file_, 1 << 20) == bytes_);
}

TEST_F(Install, GivesNoNameToAFileThatItCannotLoad) {
  server_.publish(kName, test::gzipped("future\n99\n22\n19\n"));
  EXPECT_THROW(get_(), UnreadableNet);
  EXPECT_FALSE(std::filesystem::exists(file_));
  EXPECT_THAT(sizes_of_parts(), testing::IsEmpty());
}

TEST_F(Install, CopiesAnotherProgramsFileIfItHasTheHash) {
  std::string other = bytes_;
  other[4] ^= 1;
  home_.write(".katrain/kata1-b3c8-s1.bin.gz", other);
  const Path copy = home_.write(".katago/default_model.bin.gz", bytes_);
  expect_success();
  EXPECT_THAT(requests(), testing::IsEmpty());
  EXPECT_TRUE(read_file(copy, 1 << 20) == bytes_);
}

TEST_F(Install, GoesOnAfterAFailedWrite) {
  {
    const test::FileSizeLimit limit(1500);
    EXPECT_THAT(get_, fails_with("cannot write"));
  }
  EXPECT_FALSE(std::filesystem::exists(file_));
  expect_success();
  EXPECT_THAT(requests(), ElementsAre(0, 1500));
}

TEST_F(Install, DoesNotFillADiskThatIsTooSmall) {
  const test::SmallDisk disk;
  if (!disk.is_mounted()) GTEST_SKIP() << "it may not mount a file system";
  home_.set("XDG_STATE_HOME", disk.path());
  server_.publish(kName, bytes_, 0, {{"model_file_bytes", 100'000'000}});
  EXPECT_THAT(get_, fails_with("needs 100.0 MB"));
  EXPECT_THAT(requests(), testing::IsEmpty());
}

// Whatever the server does, the name holds the whole net or nothing.
TEST_F(Install, SurvivesRandomFaults) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    std::filesystem::remove(file_);
    const std::size_t faults = random() % 6;
    for (std::size_t i = 0; i < faults; ++i) {
      std::string file = bytes_;
      if (random() % 3 == 0) file[random() % file.size()] ^= 1;
      if (random() % 5 == 0) file.resize(random() % (2 * file.size()));
      const std::size_t first = random() % 2 == 0 ? SIZE_MAX : random() % bytes_.size();
      server_.serve_once(
          target_, [file, first, count = random() % bytes_.size()](const Exchange& exchange) {
            const std::size_t start = first == SIZE_MAX ? exchange.first_byte : first;
            exchange.send_range(file, std::min(start, file.size()), count);
          });
    }
    while (!std::filesystem::exists(file_)) {
      try {
        get_();
      } catch (const Error&) {
        ASSERT_FALSE(std::filesystem::exists(file_)) << trial;
        ASSERT_LT(requests().size(), 1000U);
      }
    }
    ASSERT_TRUE(read_file(file_, 1 << 20) == bytes_) << trial;
  }
}

}  // namespace
}  // namespace kiai::download
