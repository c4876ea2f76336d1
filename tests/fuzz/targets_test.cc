// A quick, seeded stand-in for scripts/fuzz.sh.
#include "fuzz/targets.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace kiai::test {
namespace {

TEST(FuzzTargets, AcceptTheirSeedsAndRefuseSomeDamagedCopies) {
  Random random(1);
  for (const FuzzTarget& target : fuzz_targets()) {
    int refusals = 0;
    for (const std::string& seed : target.seeds()) {
      EXPECT_TRUE(target.feed(seed)) << target.name << ": " << seed.substr(0, 60);
      const auto place = [&] { return random.below(static_cast<int>(seed.size())); };
      for (int round = 0; round < 30; ++round) {
        std::string damaged = seed;
        damaged.replace(place(), random.below(4), seed, place(), random.below(8));
        refusals += target.feed(damaged) ? 0 : 1;
      }
    }
    EXPECT_GT(refusals, 0) << target.name;
  }
}

}  // namespace
}  // namespace kiai::test
