// A hosted run that another trainer joins.
#include <gmock/gmock.h>

#include "support/hosted_run.h"
#include "support/trainers.h"

namespace kiai::test {
namespace {

TEST(HostedTrainers, KillingEitherLosesNoGame) {
  if (!has_nats_server()) GTEST_SKIP() << "nats-server is missing";
  HostedRun hosted({"--trainer-address", "127.0.0.1:" + std::to_string(free_port())});
  Process worker(hosted.worker("ann", {"--share", "0.3"}));
  wait_for_words(*hosted.host, "kiai train --join");
  const Words join = kiai({"train", "--join", hosted.path / "trainer-ticket.txt", "--backend",
                           "cpu", "--threads", "1"});
  const Process assistant(join);
  wait_for_words(*hosted.host, "2 trainers share each batch");

  // The host restarts its trainer, and the assistant comes back by itself.
  ::kill(hosted.process_of("trainer"), SIGKILL);
  wait_for_words(*hosted.host, "2 trainers share each batch", 2);
  assistant.send(SIGKILL);
  wait_for_words(*hosted.host, "The trainers are parted");
  hosted.wait_for_progress(1);

  const nlohmann::json totals = stop(worker).json();
  EXPECT_EQ(totals["confirmed"], totals["played"]);
  const std::multiset<std::uint64_t> seeds = hosted.seeds();
  EXPECT_EQ(std::ssize(seeds), totals["confirmed"]);
  EXPECT_EQ(std::set(seeds.begin(), seeds.end()).size(), seeds.size());
}

}  // namespace
}  // namespace kiai::test
