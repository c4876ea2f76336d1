// The ladder's choice of matches and its fit, on simulated runs whose true strengths are known.
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "base/random.h"
#include "match/elo/graph_laplacian.h"
#include "rating/ladder_schedule.h"

namespace kiai::test {
namespace {

using namespace rating;

class SimulatedRun {
 public:
  // The share of its games that a net wins against another, or against a reference.
  using Chances = std::function<double(std::int64_t net, std::int64_t opponent)>;

  SimulatedRun(Chances chances, std::uint64_t seed) : chances_(std::move(chances)), random_(seed) {
    pool.nets = nets_;
  }

  // Plays every match that the new net makes due.
  void publish(double seconds, std::int64_t games) {
    nets_.push_back({.number = std::ssize(nets_), .games = games, .seconds = seconds});
    const auto find_net = [&](std::int64_t number) {
      return keeps_unrated_nets ? std::optional(nets_[number]) : std::nullopt;
    };
    while (const auto match = next_match(pool, nets_.back(), nets_.back(), plan, find_net)) {
      const match::GameTally tally = play(match->net.number, match->opponent.number, match->games);
      pool.matches.push_back(
          {match->net.number, match->opponent.number, 1, tally.wins, tally.losses});
      data::NetEntry& rated = nets_[match->net.number];
      if (!std::exchange(rated.rating, data::Rating())) pool.nets.push_back(rated);
      std::ranges::sort(pool.nets, {}, &data::NetEntry::number);
      fit = fit_pool(pool);
      for (data::NetEntry& net : pool.nets) net.rating = fit.ratings.at(net.number);
      for (data::ReferenceEntry& reference : pool.references) {
        const auto rating = fit.ratings.find(reference.number);
        reference.rating =
            rating == fit.ratings.end() ? std::nullopt : std::optional(rating->second);
      }
    }
  }

  // Five minutes, with 3,000 games.
  void publish_all(int nets) {
    for (int net = 1; net <= nets; ++net) {
      plan.is_over = net == nets;
      publish(300.0 * net / nets, 3000 * net / nets);
    }
  }

  match::GameTally play(std::int64_t net, std::int64_t opponent, int games) {
    match::GameTally tally;
    const double share = chances_(net, opponent);
    for (int i = 0; i < games; ++i) tally.add(random_.chance(share) ? 1 : -1);
    return tally;
  }

  int games_against(std::int64_t opponent) const {
    int games = 0;
    for (const data::RatingMatch& match : pool.matches)
      games += match.opponent == opponent ? tally_of(match).games() : 0;
    return games;
  }

  int all_games() const {
    int games = 0;
    for (const data::RatingMatch& match : pool.matches) games += tally_of(match).games();
    return games;
  }

  double last_margin() const { return match::kNormalQuantile * pool.nets.back().rating->error; }

  LadderPlan plan{.games = 50, .simulations = 11, .goal_seconds = 300};
  bool keeps_unrated_nets = true;
  RatingPool pool;
  data::PoolFit fit;

 private:
  Chances chances_;
  Random random_;
  std::vector<data::NetEntry> nets_{{.rating = data::Rating()}};
};

// Of 100 nets. It gains 2,000 Elo, at first so fast that many matches are sweeps.
double steep_elo(std::int64_t net) { return 2100 * (1 - std::exp(-static_cast<double>(net) / 33)); }

SimulatedRun::Chances chances_by(double (*elo)(std::int64_t)) {
  return [=](std::int64_t net, std::int64_t opponent) {
    return match::expected_score(elo(net) - elo(opponent));
  };
}

TEST(GraphLaplacian, SolvesAndInvertsRandomGraphs) {
  Random random(1);
  for (int nodes = 2; nodes < 30; ++nodes) {
    std::vector<match::GraphLaplacian::Edge> edges;
    for (int i = 0; i < 2 * (nodes - 1); ++i) {
      const int node = 1 + i / 2;
      edges.push_back({node, random.below(node), 0.01 + random.uniform()});
    }
    const match::GraphLaplacian laplacian(nodes, edges);
    const std::vector<double> diagonal = laplacian.diagonal_of_inverse();
    for (int node = 1; node < nodes; ++node) {
      std::vector<double> residual(nodes);
      residual[node] = 1;
      const std::vector<double> x = laplacian.solve(residual);
      for (const auto& [first, second, weight] : edges) {
        residual[first] -= weight * (x[first] - x[second]);
        residual[second] += weight * (x[first] - x[second]);
      }
      EXPECT_THAT(std::span(residual).subspan(1), testing::Each(testing::DoubleNear(0, 1e-9)));
      EXPECT_NEAR(diagonal[node], x[node], 1e-9);
    }
  }
}

TEST(UnexplainedElo, IsZeroWithinLuckAndBeyondASweep) {
  EXPECT_EQ(match::unexplained_elo({50, 50}, 60), 0);
  EXPECT_EQ(match::unexplained_elo({50, 0}, 3000), 0);
  // Wilson's interval for 50 of 100 reaches 67.7 Elo either way.
  EXPECT_NEAR(match::unexplained_elo({50, 50}, -300), std::sqrt(300 * 300 - 67.7 * 67.7), 0.1);
  EXPECT_GT(match::unexplained_elo({197, 3}, -764), 1400);
}

TEST(RatingLadder, IntervalsCoverTheTruthAndAreNoWiderThanNeeded) {
  const auto flat_elo = [](std::int64_t /*net*/) { return 0.0; };
  for (double (*elo)(std::int64_t) : {steep_elo, +flat_elo}) {
    double covered = 0;
    int ratings = 0;
    double last_margins = 0;
    constexpr int kRuns = 40;
    for (int seed = 0; seed < kRuns; ++seed) {
      SimulatedRun run(chances_by(elo), seed);
      run.publish_all(100);
      for (const data::NetEntry& net : std::span(run.pool.nets).subspan(1)) {
        covered += std::fabs(net.rating->elo - elo(net.number)) <=
                   match::kNormalQuantile * net.rating->error;
        ++ratings;
      }
      last_margins += run.last_margin();
    }
    EXPECT_GT(covered / ratings, 0.93);
    EXPECT_LT(covered / ratings, 0.995);
    EXPECT_LT(last_margins / kRuns, 260);
  }
}

// As on a fast processor: of 100 nets, those that are rated first are over 1,000 Elo apart.
double sudden_elo(std::int64_t net) { return 3000 * (1 - std::exp(-static_cast<double>(net) / 6)); }

TEST(RatingLadder, NetsBetweenThoseThatSweepEachOtherKeepTheIntervalNarrow) {
  int covered = 0;
  constexpr int kRuns = 20;
  for (int seed = 0; seed < kRuns; ++seed) {
    SimulatedRun run(chances_by(sudden_elo), seed);
    run.publish_all(100);
    EXPECT_LT(run.last_margin(), 320) << seed;
    covered += std::fabs(run.pool.nets.back().rating->elo - sudden_elo(100)) <= run.last_margin();
  }
  EXPECT_GE(covered, kRuns - 3);
}

TEST(RatingLadder, AGapThatNothingBridgesCostsALimitedNumberOfGamesAndStaysInTheInterval) {
  SimulatedRun run(chances_by([](std::int64_t net) { return net > 0 ? 3000.0 : 0.0; }), 1);
  run.keeps_unrated_nets = false;
  run.publish_all(100);
  EXPECT_EQ(tallies_by_pair(run.pool.matches).at({run.pool.nets[1].number, 0}).games(), 32 * 50);
  EXPECT_GT(run.last_margin(), 400);
}

TEST(RatingLadder, AYoungNetThatPassesTooSoonIsNoBridge) {
  // Nets 1 and 2 lose to net 0, and split their games with any other by colour.
  const auto elo = [](std::int64_t net) { return net == 0 ? 0.0 : net == 3 ? 600.0 : 1200.0; };
  SimulatedRun run(
      [&](std::int64_t net, std::int64_t opponent) {
        if (net <= 2 && opponent == 0) return 0.0;
        return opponent == 1 || opponent == 2 ? 0.5
                                              : match::expected_score(elo(net) - elo(opponent));
      },
      1);
  run.publish_all(150);
  EXPECT_LT(run.fit.ratings.at(2).elo, -500);
  EXPECT_EQ(run.games_against(2), 0);
  EXPECT_NEAR(run.pool.nets.back().rating->elo, 1200, run.last_margin());
  EXPECT_LT(run.last_margin(), 320);
}

TEST(RatingLadder, ARejectedChallengerIsNoDeadEnd) {
  const RatingPool pool{.nets = {{.rating = data::Rating()},
                                 {.number = 1, .rating = data::Rating()},
                                 {.number = 2, .rating = data::Rating()}},
                        .matches = {{1, 0, 1, 24, 26}, {2, 0, 1, 24, 26}}};
  EXPECT_EQ(next_match(pool, pool.nets[2], pool.nets[0], {.games = 50}, {})->opponent.number, 1);
}

// Percentages from 100 games a pair at one visit, between ten nets of a short run on 5x5. Nets 1 to
// 6 pass early. They split their games by colour, yet score from 0 to 50% against net 0.
double measured_chances(std::int64_t net, std::int64_t opponent) {
  static const std::vector<std::vector<int>> kPercent{{},
                                                      {0},
                                                      {0, 50},
                                                      {4, 50, 50},
                                                      {3, 50, 49, 48},
                                                      {31, 50, 50, 50, 49},
                                                      {50, 51, 51, 50, 53, 53},
                                                      {81, 52, 57, 52, 59, 70, 60},
                                                      {92, 67, 67, 64, 59, 80, 73, 66},
                                                      {97, 78, 77, 84, 82, 96, 89, 84, 62}};
  return kPercent[net][opponent] / 100.0;
}

TEST(RatingLadder, AgreesWithDirectMatchesWhereNoSingleScaleFits) {
  double agreements = 0;
  int checks = 0;
  for (int seed = 0; seed < 40; ++seed) {
    SimulatedRun run(measured_chances, seed);
    run.publish_all(9);
    const std::vector<data::NetEntry>& nets = run.pool.nets;
    for (std::size_t i = 1; i < nets.size(); ++i) {
      for (const std::size_t j : std::set<std::size_t>{0, i / 2}) {
        const match::EloEstimate direct =
            match::estimate_elo(run.play(nets[i].number, nets[j].number, 200));
        const double lead = nets[i].rating->elo - nets[j].rating->elo;
        const double error = std::hypot(nets[i].rating->error, nets[j].rating->error);
        agreements +=
            std::fabs(lead - direct.elo) <= match::kNormalQuantile * (error + direct.error);
        ++checks;
      }
    }
  }
  EXPECT_GT(agreements / checks, 0.95);
}

TEST(RatingLadder, ANetPlaysSeveralOthersAndTheLastTwiceAsLong) {
  SimulatedRun run(chances_by([](std::int64_t net) { return 4.0 * net; }), 1);
  run.publish_all(100);
  EXPECT_THAT(run.pool.nets.size(), testing::AllOf(testing::Ge(10), testing::Le(20)));
  EXPECT_EQ(run.pool.nets.back().number, 100);
  std::map<std::int64_t, std::set<std::int64_t>> opponents;
  for (const auto& [pair, tally] : tallies_by_pair(run.pool.matches)) {
    opponents[pair.first].insert(pair.second);
    opponents[pair.second].insert(pair.first);
    // The first match has nothing beside it, and is not quite even.
    if (pair.first == run.pool.nets[1].number) continue;
    EXPECT_EQ(tally.games(), pair.first == 100 ? 100 : 50);
  }
  for (const auto& [net, others] : opponents) EXPECT_GE(others.size(), 3) << net;
  EXPECT_TRUE(opponents[100].contains(0));
  EXPECT_NEAR(*opponents[100].upper_bound(0), 50, 6);
}

TEST(RatingLadder, TakesAtMostAThirdOfSelfPlaysVisits) {
  SimulatedRun run(chances_by(steep_elo), 1);
  run.plan.visits = 4;
  for (int net = 1; net <= 90; ++net) run.publish(3.0 * net, 30 * net);
  EXPECT_GT(run.all_games(), 0);
  EXPECT_LE(3 * run.all_games() * run.plan.visits, 30 * 90 * run.plan.simulations);
}

TEST(RatingLadder, AReferenceJoinsOnceTheRunIsNearAndCostsLittleUntilThen) {
  const auto elo = [](std::int64_t net) {
    return net == -1 ? 1900 : net == -2 ? 4000 : steep_elo(net);
  };
  SimulatedRun run(chances_by(elo), 2);
  run.pool.references = {{.number = -1}, {.number = -2}};
  run.publish_all(100);
  const data::Rating lead = run.fit.leads.at(-1);
  EXPECT_NEAR(lead.elo, steep_elo(100) - 1900, 3 * lead.error);
  EXPECT_LT(lead.error, 50);
  EXPECT_FALSE(run.fit.ratings.contains(-2));
  EXPECT_THAT(run.games_against(-2), testing::AllOf(testing::Gt(20), testing::Le(80)));
}

TEST(RatingLadder, YoungNetsThatWinAsWhiteAreNotNearAReference) {
  SimulatedRun run(
      [](std::int64_t net, std::int64_t opponent) {
        return opponent >= 0 ? measured_chances(net, opponent) : net > 0 ? 0.5 : 0;
      },
      1);
  run.pool.references = {{.number = -1}};
  run.publish_all(6);
  EXPECT_FALSE(run.fit.ratings.contains(-1));
}

TEST(RatingLadder, ARunThatBeginsNearAReferenceIsComparedWithoutGaining) {
  SimulatedRun run([](std::int64_t /*net*/, std::int64_t /*opponent*/) { return 0.5; }, 1);
  run.pool.references = {{.number = -1}};
  run.publish_all(6);
  EXPECT_EQ(tallies_by_pair(run.pool.matches).at({6, -1}).games(), 100);
}

TEST(RatingLadder, AnEarlyFlukeAgainstAReferenceDoesNotStayInThePool) {
  RatingPool pool{.matches = {{1, 0, 1, 30, 20}, {1, -1, 1, 25, 25}}};
  EXPECT_TRUE(fit_pool(pool).ratings.contains(-1));
  pool.matches.insert(pool.matches.end(), {{2, 1, 1, 45, 5}, {2, -1, 1, 0, 50}});
  EXPECT_FALSE(fit_pool(pool).ratings.contains(-1));
}

TEST(RatingLadder, ARunWithoutItsFirstNetKeepsItsScale) {
  const data::PoolFit fit = fit_pool({.nets = {{.number = 70, .rating = data::Rating{900, 40}}},
                                      .matches = {{80, 70, 1, 70, 30}}});
  const match::EloEstimate gain = match::estimate_elo({70, 30});
  EXPECT_NEAR(fit.ratings.at(70).error, 40, 1e-9);
  EXPECT_NEAR(fit.ratings.at(80).elo, 900 + gain.elo, 0.01);
  EXPECT_NEAR(fit.ratings.at(80).error, std::hypot(40, gain.error), 0.01);
}

// A dense fit of this many would take minutes.
TEST(RatingLadder, FitsOverAThousandNets) {
  constexpr int kNets = 1500;
  RatingPool pool{.nets = {{.rating = data::Rating()}}};
  std::vector<data::RatingMatch> all;
  for (int net = 1; net < kNets; ++net) {
    // With so little self-play, only its own matches are due.
    const data::NetEntry entry{
        .number = net, .games = 1, .seconds = 1.0 * net, .rating = data::Rating{1.0 * net}};
    pool.nets.push_back(entry);
    for (pool.matches.clear();
         const auto match = next_match(pool, entry, entry, {.games = 10'000}, {});) {
      const std::int64_t opponent = match->opponent.number;
      const auto wins =
          static_cast<int>(std::lround(match->games * match::expected_score(net - opponent)));
      all.push_back(pool.matches.emplace_back(
          data::RatingMatch{net, opponent, 1, wins, match->games - wins}));
    }
  }
  pool.matches = all;
  EXPECT_NEAR(fit_pool(pool).ratings.at(kNets - 1).elo, kNets - 1, 5);
}

}  // namespace
}  // namespace kiai::test
