// Rating many players at once.
#include <gmock/gmock.h>

#include <cmath>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/random.h"
#include "match/round_robin.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace match;

using Group = std::vector<int>;

std::vector<Pairing> simulate_pool(const std::vector<double>& elo, int games, Random& random) {
  std::vector<Pairing> pairings;
  for (int first = 0; first < std::ssize(elo); ++first) {
    for (int second = 0; second < first; ++second) {
      GameTally tally;
      const double share = expected_score(elo[first] - elo[second]);
      for (int i = 0; i < games; ++i) tally.add(random.chance(share) ? 1 : -1);
      pairings.push_back({first, second, tally});
    }
  }
  return pairings;
}

TEST(PoolRatings, OfTwoPlayersAreThoseOfTheirMatch) {
  for (const GameTally tally : {GameTally{70, 30}, GameTally{400, 0}}) {
    const EloDifference lead =
        PoolRatings(2, std::vector{Pairing{1, 0, tally}}).difference(Group{1}, Group{0});
    EXPECT_NEAR(lead.elo, estimate_elo(tally).elo, 1e-3);
    EXPECT_NEAR(lead.margin, 1.96 * estimate_elo(tally).error, 1e-3);
  }
}

TEST(PoolRatings, RecoverTrueRatings) {
  Random random(1);
  const std::vector<double> elo{0, 100, -250, 500};
  const PoolRatings ratings(4, simulate_pool(elo, 20'000, random));
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(ratings.elo(i), elo[i], 12);
}

TEST(PoolRatings, RefusePlayersThatNeverMet) {
  EXPECT_THROW(PoolRatings(3, std::vector{Pairing{0, 1, {5, 5}}}), Error);
}

// Both groups have a standard deviation of 50, so the margin is t(4) * 50 * sqrt(2 / 3).
TEST(PoolRatings, WithManyGamesTheMarginIsWelchs) {
  Random random(2);
  const PoolRatings ratings(6, simulate_pool({0, 50, 100, 30, 80, 130}, 50'000, random));
  const EloDifference gain = ratings.difference(Group{3, 4, 5}, Group{0, 1, 2});
  EXPECT_NEAR(gain.elo, 30, 3);
  EXPECT_NEAR(gain.margin, 2.776 * 50 * std::sqrt(2.0 / 3), 4);
}

TEST(PoolRatings, EqualRecipesRarelySeemToDiffer) {
  Random random(3);
  for (const double seed_spread : {0, 60}) {
    int false_findings = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::vector<double> elo(6);
      for (double& rating : elo) rating = seed_spread * random.normal();
      const EloDifference gain =
          PoolRatings(6, simulate_pool(elo, 40, random)).difference(Group{3, 4, 5}, Group{0, 1, 2});
      false_findings += std::fabs(gain.elo) > gain.margin ? 1 : 0;
    }
    EXPECT_LE(false_findings, 20) << seed_spread;
  }
}

TEST(RoundRobin, KeepsItsGamesAndLeavesAnchorsApart) {
  const ScratchDirectory folder;
  FakeBackend backend;
  const NetPlayer player{{&backend, fake_net(), net::native::codec()}, {}, 2};
  std::vector<PoolMember> members{{player, "a", true}, {player, "b", true}, {player, "c"}};
  RoundRobin pool{folder.path(), {.size = {4, 4}}, "terms", 7};
  const std::vector<Pairing> pairings = pool.play(members);
  ASSERT_EQ(pairings.size(), 2);
  for (const Pairing& pairing : pairings) EXPECT_EQ(pairing.tally.games(), 4);

  const int evaluations = backend.evaluations();
  std::swap(members[0], members[2]);
  EXPECT_EQ(pool.play(members).back().tally, pairings.front().tally);
  EXPECT_EQ(backend.evaluations(), evaluations);

  pool.terms = "other terms";
  pool.play(members);
  EXPECT_GT(backend.evaluations(), evaluations);
}

}  // namespace
}  // namespace kiai::test
