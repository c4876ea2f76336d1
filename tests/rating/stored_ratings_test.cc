// Ratings in a run's index, of every version.
#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "base/io/sha256.h"
#include "rating/ladder.h"

namespace kiai::test {
namespace {

using namespace rating;

class StoredRatings : public testing::Test {
 protected:
  void copy_sample(const char* name) const {
    std::filesystem::copy(Path(KIAI_SOURCE_DIR "/tests/samples") / name,
                          scratch.path() / data::RunIndex::kFileName);
  }

  ScratchDirectory scratch;
};

TEST_F(StoredRatings, TheChainOfVersion2BecomesMatchesInThePool) {
  copy_sample("run-v2-rated.sqlite");
  const std::vector<data::NetEntry> before =
      data::RunIndex(scratch.path(), /*create=*/false).rated_nets();
  ASSERT_EQ(before.size(), 9);
  EXPECT_EQ(data::RunIndex(scratch.path(), /*create=*/false).matches().size(), 8);

  const data::RunIndex index(scratch.path(), /*create=*/true);
  ASSERT_EQ(index.matches().size(), 8);
  // Each had 100 games, and a draw tells more than a win or a loss.
  for (const data::RatingMatch& match : index.matches())
    EXPECT_NEAR(tally_of(match).games(), 103, 4);
  RatingLadder(index).record({});
  for (const data::NetEntry& net : before) {
    EXPECT_NEAR(index.net(net.number)->rating->elo, net.rating->elo, 8);
    EXPECT_NEAR(index.net(net.number)->rating->error, net.rating->error, 1);
  }

  // A later match corrects the whole chain.
  RatingLadder(index).record(std::array{data::RatingMatch{12, 0, 1, 188, 12}});
  EXPECT_GT(index.net(12)->rating->elo, 350);
  EXPECT_GT(index.net(7)->rating->elo, before[5].rating->elo + 100);
}

TEST_F(StoredRatings, Version3StillOpens) {
  copy_sample("run-v3.sqlite");
  const data::RunIndex index(scratch.path(), /*create=*/true);
  const data::Rating stored = *index.newest_rated_net()->rating;
  ASSERT_FALSE(index.matches().empty());
  EXPECT_EQ(index.references().at(0).name, "builtin:all");
  RatingLadder(index).record({});
  EXPECT_NEAR(index.newest_rated_net()->rating->elo, stored.elo, 0.1);
}

TEST_F(StoredRatings, ADamagedNetIsNotTriedBetweenTwoOthers) {
  const data::RunIndex index(scratch.path(), /*create=*/true);
  const RatingLadder ladder(index);
  std::vector<Path> files;
  for (int number = 0; number <= 4; ++number) {
    const std::string bytes = std::to_string(number);
    const data::NetEntry net{.number = number, .sha256 = to_hex(sha256(bytes))};
    std::filesystem::create_directories(
        files.emplace_back(scratch.path() / net.file()).parent_path());
    write_file_atomically(files.back(), bytes);
    index.add(net);
  }
  ladder.record(std::array{data::RatingMatch{4, 0, 1, 50, 0}});
  EXPECT_EQ(ladder.next({.games = 50}, {}, 4)->net.number, 2);
  write_file_atomically(files[2], "cut off");
  EXPECT_EQ(ladder.next({.games = 50}, {}, 4)->net.number, 3);
}

TEST_F(StoredRatings, SayHowTheRunComparesWithEachReference) {
  const data::RunIndex index(scratch.path(), /*create=*/true);
  const RatingLadder ladder(index);
  for (const int number : {0, 1}) index.add(data::NetEntry{.number = number});
  const std::int64_t near = index.listed({.name = "near", .sha256 = "a"}).number;
  const std::int64_t far = index.listed({.name = "far", .sha256 = "b"}).number;
  ladder.record(std::array{data::RatingMatch{1, 0, 1, 40, 10}, data::RatingMatch{1, far, 1, 1, 9}});
  EXPECT_EQ(ladder.brief_comparison(), "");
  ladder.record(std::array{data::RatingMatch{1, near, 1, 30, 70}});
  EXPECT_EQ(ladder.brief_comparison(), "-146 against near");
  EXPECT_THAT(
      ladder.comparisons(),
      testing::ElementsAre("Net 1 is 146 ± 74 Elo below near.",
                           "Net 1 won 1 of 10 games against far, too few to measure the gap."));

  EXPECT_NE(index.listed({.name = "near", .sha256 = "c"}).number, near);
  EXPECT_EQ(ladder.brief_comparison(), "-146 against an earlier near");
}

}  // namespace
}  // namespace kiai::test
