// A hosted run on a real three-node NATS cluster, in which everything is killed in turn.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/system.h"
#include "base/random.h"
#include "hosting/worker/upload_spool.h"
#include "support/hosted_run.h"

namespace kiai::test {
namespace {

class NatsCluster {
 public:
  NatsCluster() {
    for (int node = 0; node < 3; ++node) {
      urls += fmt::format("{}nats://127.0.0.1:{}", node > 0 ? "," : "", client_ports_[node]);
      routes_ += fmt::format("{}nats://127.0.0.1:{}", node > 0 ? "," : "", route_ports_[node]);
    }
    for (int node = 0; node < 3; ++node) start(node);
  }

  void start(int node) {
    const std::string name = std::to_string(node);
    nodes[node].emplace(Words{hosting::find_nats_server(), "--addr", "127.0.0.1", "--port",
                              std::to_string(client_ports_[node]), "--name", name, "--jetstream",
                              "--store_dir", scratch_.path() / name, "--cluster_name", "test",
                              "--cluster", fmt::format("nats://127.0.0.1:{}", route_ports_[node]),
                              "--routes", routes_});
  }

  std::string urls;

 private:
  ScratchDirectory scratch_;
  std::string routes_;
  std::array<int, 3> client_ports_{free_port(), free_port(), free_port()};
  std::array<int, 3> route_ports_{free_port(), free_port(), free_port()};

 public:
  std::array<std::optional<Process>, 3> nodes;
};

// Of the games that workers have finished and still hold. No worker may be running.
std::set<std::uint64_t> spooled_seeds(const Path& folder) {
  std::set<std::uint64_t> seeds;
  for (const Path& own : std::filesystem::directory_iterator(folder)) {
    const ScratchDirectory copy;
    if (std::filesystem::exists(own / "spool")) std::filesystem::copy(own / "spool", copy.path());
    const hosting::UploadSpool spool(copy.path());
    for (const hosting::UploadSpool::Entry& entry : spool.entries()) {
      for (const data::GameRecord& game : hosting::unpack_upload(spool.read(entry.id)).games) {
        if (game.row_count() > 0) seeds.insert(game.seed);  // Rating games have none.
      }
    }
  }
  return seeds;
}

TEST(Hosting, EveryFinishedGameEntersOnceThoughEverythingIsKilled) {
#ifndef KIAI_HAS_NATS
  GTEST_SKIP() << "kiai was built without libnats";
#endif
  if (!has_nats_server()) GTEST_SKIP() << "nats-server is missing";
  NatsCluster cluster;
  HostedRun hosted({"--nats", cluster.urls, "--audit-every", "1"});
  // One is never killed, and so can count its games. The other's are counted at each death.
  Process steady(hosted.worker("steady", {"--share", "0.2"}));
  const Path folder = hosted.scratch.path() / "victim";
  const Words victim_command = hosted.worker("victim", {"--share", "0.1", "--dir", folder});
  std::optional<Process> victim(victim_command);
  std::set<std::uint64_t> held_at_death;

  Random random(1);
  const auto kill_victim = [&] {
    victim.reset();
    held_at_death.merge(spooled_seeds(folder));
    victim.emplace(victim_command);
  };
  for (int node = 0; node < 3; ++node) {
    for (const char* role : {"coordinator", "trainer", "validator", "gateway"}) {
      hosted.wait_for_progress(50);
      std::this_thread::sleep_for(Seconds(random.uniform()));
      ::kill(hosted.process_of(role), SIGKILL);
      kill_victim();
    }
    cluster.nodes[node].reset();
    std::this_thread::sleep_for(Seconds(1));
    hosted.wait_for_progress(500);
    cluster.start(node);
  }
  // On a busy machine the victim plays too little between those deaths to show a loss.
  wait_until([&] {
    hosted.wait_for_progress(50);
    kill_victim();
    return held_at_death.size() > 50;
  });
  // The workers are cut off, play on, and come back.
  hosted.host.reset();
  std::this_thread::sleep_for(Seconds(3));
  EXPECT_THAT(steady.errors(), testing::HasSubstr("Waiting for the host"));
  hosted.start();
  hosted.wait_for_progress(500);
  wait_until([&] { return hosted.totals().games >= 12'000; });

  wait_until([&] { return status_of(hosted.path)["host"]["active_workers"] == 2; });
  const nlohmann::json totals = stop(steady).json();
  EXPECT_EQ(stop(*victim).json()["waiting_bytes"], 0);
  const nlohmann::json host = status_of(hosted.path)["host"];
  EXPECT_EQ(totals["waiting_bytes"], 0);
  EXPECT_EQ(totals["all_time"], totals["played"]);
  EXPECT_EQ(host["quarantined_workers"], 0);
  EXPECT_GE(host["counters"]["audits"], 10'000);

  const std::multiset<std::uint64_t> stored = hosted.seeds();
  EXPECT_EQ(std::set(stored.begin(), stored.end()).size(), stored.size());
  EXPECT_EQ(
      host["contributors"][0]["games"].get<int>() + host["contributors"][1]["games"].get<int>(),
      hosted.totals().games);
  EXPECT_TRUE(std::ranges::includes(stored, held_at_death));
  fmt::print("{} games, {} of them held by a killed worker; {}\n", stored.size(),
             held_at_death.size(), host["counters"].dump());
}

}  // namespace
}  // namespace kiai::test
