// The ladder's matches, as a local run plays them.
#include "train/players/rater.h"

#include <gmock/gmock.h>

#include <thread>

#include "base/io/scratch_directory.h"
#include "data/run/run_directory.h"
#include "net/model/named_nets.h"
#include "rating/reference_nets.h"
#include "support/hosted_games.h"
#include "train/players/volunteers.h"

namespace kiai::test {
namespace {

using namespace train;

class LocalRating : public testing::Test {
 protected:
  void set_up(Settings settings) {
    settings.insert({{"size", "4"}, {"rating-games", "4"}, {"threads", "1"}, {"seed", "1"}});
    recipe = Recipe::from(settings);
    recipe.complete_for({});
    publish(first.file);
    rater.emplace(scratch.path(), *first.backend, recipe, RunState(), 0);
  }

  void publish(std::string_view file) {
    const std::int64_t number = directory.totals().nets;
    directory.commit_checkpoint("", file, {.number = number, .seconds = 1.0 * number});
  }

  // Once the net has played its gating match, and whatever follows it.
  std::int64_t champion_after(std::string_view file) {
    publish(file);
    rater->wake({}, 0);
    const std::int64_t number = index.newest_net()->number;
    while (index.newest_rated_net()->number < number) {
      rater->standing();
      std::this_thread::sleep_for(Seconds(0.005));
    }
    rater->finish();
    return rater->standing().champion;
  }

  ScratchDirectory scratch;
  data::RunDirectory directory{scratch.path()};
  data::RunIndex index{scratch.path(), /*create=*/true};
  const HostedNet first = HostedNet::random(1);
  Recipe recipe;
  std::optional<Rater> rater;
};

TEST_F(LocalRating, PlaysTheGamesThatAWorkerWould) {
  set_up({{"rating-games", "30"}, {"rating-visits", "3"}, {"move-temperature", "5"}});
  const HostedNet second = HostedNet::random(2);
  publish(second.file);
  rater->finish();

  const hosting::Job job{
      .seed = derive_seed(~recipe.seed, 0), .games = 60, .terms = plan_for(recipe, 0, 0).terms};
  ASSERT_EQ(index.matches().size(), 1);
  EXPECT_EQ(rating::tally_of(index.matches()[0]),
            rating::tally_rating_games(play_rating_job(job, second, first)));
  EXPECT_EQ(rater->standing().rating.elo, index.net(1)->rating->elo);
}

TEST_F(LocalRating, AWinnerPassesTheGate) {
  set_up({{"size", "6"}, {"gate", "share"}, {"gate-games", "8"}, {"rating-visits", "4"}});
  EXPECT_EQ(champion_after(net::built_in_net_file(net::kSpecialNet)), 1);
}

TEST_F(LocalRating, AnEqualNetFailsTheGateEarly) {
  set_up({{"gate", "share"}, {"gate-games", "400"}, {"gate-share", "0.99"}});
  EXPECT_EQ(champion_after(first.file), 0);
  EXPECT_LT(rating::tally_of(index.matches().at(0)).games(), 50);
}

TEST_F(LocalRating, ComparesTheRunWithTheBuiltInOne) {
  set_up({{"size", "7"}, {"rating-games", "2"}, {"rating-visits", "4"}});
  publish(first.file);
  rater->finish();
  EXPECT_THAT(rating::RatingLadder(index).comparisons(),
              testing::ElementsAre(
                  "Net 0 won 0 of 2 games against builtin:all, too few to measure the gap."));
}

TEST(ReferenceNets, AreOnlyThoseThatKnowTheBoardAndKomi) {
  const auto names = [](go::BoardSize size, float komi) {
    std::vector<std::string> found;
    for (const data::ReferenceEntry& reference : rating::reference_nets_for(size, {.komi = komi})) {
      EXPECT_EQ(to_hex(sha256(rating::reference_net_file(reference.sha256))), reference.sha256);
      found.push_back(reference.name);
    }
    return found;
  };
  EXPECT_THAT(names({9, 9}, 7), testing::ElementsAre("builtin:9x9", "builtin:all"));
  EXPECT_THAT(names({19, 19}, 7.5), testing::ElementsAre("builtin:all"));
  EXPECT_THAT(names({9, 5}, 7), testing::IsEmpty());
  EXPECT_THAT(names({9, 9}, 0.5), testing::IsEmpty());
}

TEST(ReferenceNets, KnowHowTheGamesAreCounted) {
  for (const auto& [rules, name] : Settings{{"chinese", "builtin:all"},
                                            {"japanese", "builtin"},
                                            {"aga-button", "builtin"},
                                            {"stone-scoring", "builtin"}}) {
    const std::vector<data::ReferenceEntry> found =
        rating::reference_nets_for({7, 7}, go::named_rules(rules).value());
    ASSERT_EQ(found.size(), 1) << rules;
    EXPECT_EQ(found[0].name, name);
    EXPECT_EQ(to_hex(sha256(rating::reference_net_file(found[0].sha256))), found[0].sha256);
  }
}

}  // namespace
}  // namespace kiai::test
