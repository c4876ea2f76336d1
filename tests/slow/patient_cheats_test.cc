// How soon real servers catch workers that cheat only a little, with a trained net.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

// Without it, hosting_test.cc reports the skip.
#ifdef KIAI_HAS_NATS
#include "support/guards.h"

namespace kiai::test {
namespace {

class PatientCheats : public Guards {
 protected:
  static constexpr int kCheats = 10;
  static constexpr int kMostAudits = 500;

  PatientCheats() {
    net.model = other.model = {};  // Before their back ends go.
    net = HostedNet::trained("9x9");
    other = HostedNet::trained("all");
    // Few turns get a full search, so that a game costs little more than its audit.
    selfplay::SelfPlayParams params{.size = {9, 9}};
    params.effort.full_share = 0.15F;
    params.effort.fast_simulations = 1;
    plan.terms = hosting::job_settings_for(params, 32, 32, 17);
    plan.simulations = 32;
    rules.lease.seconds = 2;
    rules.audit_every = 1;
  }

  // One cheat after another sends what `forge` makes, until it is quarantined or has outlasted the
  // audits. Returns how many were caught.
  int count_caught(const std::function<hosting::Upload(Member&)>& forge) {
    int caught = 0;
    std::vector<std::int64_t> audits;
    for (int number = 0; number < kCheats; ++number) {
      Member cheat = join(std::to_string(number));
      const std::int64_t before = status().counters["audits"];
      bool is_caught = false;
      std::int64_t taken = 0;
      while (!is_caught && taken < kMostAudits) {
        is_caught = testing::Value(deliver(cheat, forge(cheat)), testing::HasSubstr("quarantined"));
        taken = status().counters["audits"] - before;
      }
      caught += static_cast<int>(is_caught && taken <= kMostAudits);
      audits.push_back(taken);
    }
    fmt::print("{} of {} were caught. Audits: {}\n", caught, kCheats, fmt::join(audits, ", "));
    return caught;
  }

  Random random{1};
};

TEST_F(PatientCheats, WhoFalsifyOneTargetInTwentyAreCaught) {
  const auto forge = [&](Member& cheat) {
    hosting::Upload upload = played(cheat, 20);
    for (data::GameRecord& game : upload.games) falsify_targets(game, 1, random, 0.05);
    return upload;
  };
  EXPECT_GE(count_caught(forge), 9);
}

TEST_F(PatientCheats, WhoPlantABlunderInEachRatingGameAreCaught) {
  plan.gate = {rating::GateParams::Rule::kShare, 10'000};
  host().publish(other.file);
  const auto forge = [&](const Member& cheat) {
    hosting::Job job;
    wait_until([&] {
      job = cheat.client.call({.build = "test", .job = -1, .rating_games = 2}).rating;
      return job.id != 0;
    });
    hosting::Upload upload{{cheat.label.worker, "test", job.id}};
    for (int number = 0; number < job.games; ++number) {
      upload.games.push_back(
          play_with_blunder(job, number, {other.model, net.model}, random.below(40), random));
    }
    return upload;
  };
  EXPECT_GE(count_caught(forge), 9);
}

}  // namespace
}  // namespace kiai::test
#endif
