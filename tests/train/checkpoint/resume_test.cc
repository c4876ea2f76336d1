#include "train/checkpoint/resume.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "rating/ladder.h"

namespace kiai::train {
namespace {

TEST(Resume, AnOlderCheckpointTakesTheLaterNetsMatchesOutOfTheRatings) {
  const ScratchDirectory scratch;
  const Settings settings{{"size", "3"}, {"blocks", "1"}, {"channels", "32"}};
  Recipe recipe = Recipe::from(settings);
  recipe.complete_for({});
  std::vector<Checkpoint> checkpoints{first_checkpoint(recipe, settings)};
  for (const int number : {1, 2}) {
    Checkpoint next = checkpoints.back();
    next.run.steps = next.run.net_number = number;
    export_net(next);
    checkpoints.push_back(next);
  }
  data::RunDirectory directory(scratch.path());
  for (const Checkpoint& checkpoint : checkpoints) commit(directory, checkpoint);
  const auto restore = [&](int number) {
    write_file_atomically(directory.checkpoint_path(), encode_checkpoint(checkpoints[number]));
    recover_checkpoint(directory);
  };

  const data::RunIndex index(scratch.path(), /*create=*/false);
  const rating::RatingLadder ladder(index);
  const std::int64_t reference = index.listed({.name = "other", .sha256 = "a"}).number;
  ladder.record(
      std::array{data::RatingMatch{1, 0, 1, 40, 10}, data::RatingMatch{1, reference, 1, 30, 70}});
  const std::vector<std::string> comparisons = ladder.comparisons();
  const double elo = index.net(1)->rating->elo;
  ladder.record(std::array{data::RatingMatch{2, 1, 1, 9, 1}, data::RatingMatch{2, 0, 1, 1, 9},
                           data::RatingMatch{2, reference, 1, 0, 20}});
  ASSERT_NE(ladder.comparisons(), comparisons);

  restore(1);
  EXPECT_EQ(index.matches().size(), 2);
  EXPECT_EQ(ladder.comparisons(), comparisons);
  EXPECT_NEAR(index.net(1)->rating->elo, elo, 0.01);
  restore(0);
  EXPECT_THAT(index.matches(), testing::IsEmpty());
  EXPECT_THAT(ladder.comparisons(), testing::IsEmpty());
}

TEST(Resume, AnExtensionKeepsItsStartWhenItsTimeChanges) {
  RunState run{.seconds = 1800};
  const auto go_on = [&](const char* minutes) {
    set_goal(run, Recipe::from({{"minutes", minutes}}));
    run.settings["minutes"] = minutes;
    return run.plan.extended_at * run.goal_seconds;
  };
  EXPECT_NEAR(go_on("600"), 1800, 1e-6);
  EXPECT_NEAR(go_on("5"), 1800, 1e-6);
  run.seconds += 60;
  EXPECT_NEAR(go_on("45"), 1800, 1e-6);
  run.seconds += 2600;
  EXPECT_NEAR(go_on("30"), run.seconds, 1e-6);
}

TEST(Resume, RatingsKeepTheirVisitsOnOtherHardwareUnlessTheUserChangesThem) {
  Recipe recipe = Recipe::from({});
  recipe.complete_for({.plays_on_gpu = true});
  RunState run = first_checkpoint(recipe, {}).run;
  run.steps = 1;
  EXPECT_EQ(with_remembered_settings(run, {}).resolve({}).rating_visits, 17);
  EXPECT_EQ(
      with_remembered_settings(run, Settings{{"rating-visits", "5"}}).resolve({}).rating_visits, 5);
}

}  // namespace
}  // namespace kiai::train
