#include <gmock/gmock.h>

#include "support/event_files.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

struct RepeatedRecipe {
  const char* name;
  Words words;
};

class Repeatable : public testing::TestWithParam<RepeatedRecipe> {
 protected:
  static constexpr int kSteps = 200;

  static Words command(const Path& directory, const char* threads) {
    Words words{
        "train", directory, "--repeatable",        "--no-ui", "--threads", threads, "--seed",
        "1",     "--steps", std::to_string(kSteps)};
    for (const char* setting : {"size=4", "blocks=1", "channels=8", "batch=16", "round-rows=30",
                                "window-start=60", "rating-games=2", "simulations=4"}) {
      words.insert(words.end(), {"--set", setting});
    }
    return words + GetParam().words;
  }

  static std::string last_net_of(const Words& words) {
    const Exit exit = run(words);
    EXPECT_EQ(exit.status, 0) << exit.err;
    return to_hex(sha256(content_of(Path(words[1]) / "latest.safetensors")));
  }

  ScratchDirectory scratch;
};

TEST_P(Repeatable, ARunOnTwoThreadsThatIsKilledTwiceEndsWithTheSameNet) {
  const std::string undisturbed = last_net_of(command(scratch.path() / "a", "1"));
  const Path directory = scratch.path() / "b";
  for (const int signal : {SIGKILL, SIGINT, SIGKILL}) {
    const std::int64_t before = totals_of(directory).steps;
    Process training(kiai(command(directory, "2")));
    wait_until([&] { return totals_of(directory).steps > before; });
    training.send(signal);
    training.wait();
    if (totals_of(directory).steps >= kSteps) GTEST_SKIP() << "the run ended before it was killed";
  }
  EXPECT_EQ(last_net_of(command(directory, "2")), undisturbed);
  expect_whole(directory);

  Scalars scalars = scalars_of(directory);
  for (const char* tag : {"loss/total", "loss/policy", "loss/value", "training/learning-rate",
                          "training/gradient-norm", "speed/samples", "rating/elo"}) {
    ASSERT_FALSE(scalars[tag].empty()) << tag;
    EXPECT_LE(scalars[tag].back().first, totals_of(directory).steps) << tag;
  }
  for (const char* tag : {"held-out/total", "held-out/policy", "training/policy-entropy"}) {
    EXPECT_FALSE(scalars_of(scratch.path() / "a")[tag].empty()) << tag;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Recipes, Repeatable,
    testing::Values(
        RepeatedRecipe{"TwoStages", {"--size", "12", "--reuse", "2", "--simulations", "1"}},
        RepeatedRecipe{"MixedBoardsAndForks",
                       {"--other-sizes", "3:0.4", "--fork-share", "0.3", "--memory", "balanced",
                        "--balance-by", "generation", "--window-rows", "100"}}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace kiai::test
