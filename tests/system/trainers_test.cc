// Several trainers, as real processes over Gloo on loopback.
#include <gmock/gmock.h>

#include "base/os/system.h"
#include "support/trainers.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

class Trainers : public testing::Test {
 protected:
  void wait_for_steps() const {
    const std::int64_t steps = totals_of(directory).steps;
    wait_until([&] { return totals_of(directory).steps > steps + 10; });
  }

  ScratchDirectory scratch;
  Path directory = scratch.path() / "run";
  Path ticket = directory / "trainer-ticket.txt";
};

TEST_F(Trainers, TwoGiveTheWeightsOfOne) {
  const nlohmann::json figures =
      run({"bench", "train", "--trainers", "2", "--backend", "cpu", "--net", "random:1x16",
           "--size", "5", "--batch", "32", "--seconds", "0.1", "--json"})
          .json();
  EXPECT_EQ(figures["trainers"], 2);
  EXPECT_EQ(figures["collectives"], "Gloo");
  EXPECT_LT(figures["gap_to_one_trainer"], 1e-4);
  EXPECT_GT(figures["gap_by_other_batches"], 0.05);
}

TEST_F(Trainers, KillingEitherLosesNoStoredGameAndLeavesNoProcess) {
  const Words command = kiai(tiny_run(directory) + Words{"--no-ui", "--trainers", "2"});
  Process leader(command);
  wait_for_words(leader, "2 trainers share each batch, over Gloo");
  ::kill(assistant_of(leader), SIGKILL);
  wait_for_words(leader, "The trainers are parted");
  wait_for_steps();
  wait_for_words(leader, "2 trainers share each batch", 2);

  const pid_t assistant = assistant_of(leader);
  const data::RunTotals before = totals_of(directory);
  leader.send(SIGKILL);
  leader.wait();
  wait_until([&] { return !is_running(assistant); });

  Process resumed(command + Words{"--steps", std::to_string(totals_of(directory).steps + 20)});
  const Exit exit = resumed.wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.err, testing::HasSubstr("2 trainers share each batch"));
  EXPECT_FALSE(is_running(assistant_of(resumed)));
  EXPECT_GE(totals_of(directory).games, before.games);
  expect_whole(directory);
}

TEST_F(Trainers, OnlyTheRunsTicketLetsOneJoin) {
  const std::string address = "127.0.0.1:" + std::to_string(free_port());
  Process leader(kiai(tiny_run(directory) + Words{"--no-ui", "--trainer-address", address}));
  wait_for_words(leader, "kiai train --join");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(ticket).permissions(), perms::owner_read | perms::owner_write);

  const Path forged = scratch.path() / "forged.txt";
  write_file_atomically(forged, address + "/" + std::string(64, '0'));
  const Exit refused = run({"train", "--join", forged, "--backend", "cpu"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::HasSubstr("its ticket is not this run's"));

  const Process joined(kiai({"train", "--join", ticket, "--backend", "cpu", "--threads", "1"}));
  wait_for_words(leader, "2 trainers share each batch");
  EXPECT_THAT(content_of(directory / "latest.safetensors"),
              testing::Not(testing::HasSubstr(address)));
}

TEST_F(Trainers, NoneListensOnEveryInterface) {
  const Exit exit = run(tiny_run(directory) + Words{"--no-ui", "--trainer-address", "0.0.0.0:0"});
  EXPECT_EQ(exit.status, 2);
  EXPECT_THAT(exit.err, testing::HasSubstr("give that of one interface"));
}

}  // namespace
}  // namespace kiai::test
