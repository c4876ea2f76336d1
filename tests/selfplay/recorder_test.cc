#include "selfplay/recorder.h"

#include <gmock/gmock.h>

#include <latch>
#include <thread>

#include "base/io/scratch_directory.h"
#include "data/sample_games.h"
#include "support/file_size_limit.h"

namespace kiai::test {
namespace {

class Recorders : public testing::Test {
 protected:
  static std::vector<std::uint64_t> seeds_in(const data::RunDirectory& run) {
    std::vector<std::uint64_t> seeds;
    for (const data::ChunkEntry& entry : run.chunks()) {
      EXPECT_EQ(entry.first_game, std::ssize(seeds));
      EXPECT_EQ(entry.first_row, entry.first_game * kSampleRows);
      for (const data::GameRecord& game : run.read_chunk(entry).games) seeds.push_back(game.seed);
    }
    return seeds;
  }

  std::size_t games_in_journal(int number) const {
    const Path file = path / data::RunDirectory::kJournalNames.at(number);
    return data::read_chunk_journal(file).chunk.games.size();
  }

  ScratchDirectory scratch;
  const Path path = scratch.path() / "run";
  std::optional<data::RunDirectory> directory{path};
  Channel<data::GameRecord> games{100};
};

// A copy has what a kill would leave.
TEST_F(Recorders, KeepTheGamesThatComeWhileTheTrainerIsBusy) {
  const Path copy = scratch.path() / "copy";
  std::latch has_committed(1);
  std::latch is_copied(1);
  {
    const selfplay::Recorder recorder(*directory, games, 3 * kSampleRows, "",
                                      [&](const data::Chunk& chunk) {
                                        if (chunk.first_game == 0) has_committed.count_down();
                                        is_copied.wait();
                                      });
    for (int seed = 0; seed < 5; ++seed) games.push(sample_game(0.5F, seed));
    has_committed.wait();
    for (int i = 0; i < 10'000 && games_in_journal(1) < 2; ++i) {
      std::this_thread::sleep_for(Seconds(0.001));
    }
    EXPECT_EQ(games_in_journal(0), 0);
    std::filesystem::copy(path, copy, std::filesystem::copy_options::recursive);
    is_copied.count_down();
  }
  EXPECT_THAT(seeds_in(data::RunDirectory(copy)), testing::ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(seeds_in(*directory), testing::ElementsAre(0, 1, 2, 3, 4));
  for (const char* name : data::RunDirectory::kJournalNames) {
    EXPECT_FALSE(std::filesystem::exists(path / name));
  }
}

// The limit stops the journal within a game, lets the chunk through, and stops the index.
TEST_F(Recorders, LoseNoGameThatTheyTookWhenTheDiskFills) {
  constexpr int kGames = 50;
  for (int seed = 0; seed < kGames; ++seed) games.push(sample_game(0.5F, seed));
  {
    const FileSizeLimit limit(2000);
    selfplay::Recorder recorder(*directory, games, 1'000'000, "", [](const data::Chunk&) {});
    EXPECT_THAT([&] { recorder.join(); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("free some")));
  }
  directory.emplace(path);
  std::vector<std::uint64_t> seeds = seeds_in(*directory);
  EXPECT_GT(seeds.size(), 1);
  while (const std::optional<data::GameRecord> left = games.pop()) seeds.push_back(left->seed);
  ASSERT_EQ(seeds.size(), kGames);
  for (int seed = 0; seed < kGames; ++seed) EXPECT_EQ(seeds[seed], seed);
}

TEST_F(Recorders, KeepTheGamesOfAChunkThatCannotBeWritten) {
  std::filesystem::remove(path / "chunks");
  for (int seed = 0; seed < 3; ++seed) games.push(sample_game(0.5F, seed));
  {
    selfplay::Recorder recorder(*directory, games, 2 * kSampleRows, "", [](const data::Chunk&) {});
    EXPECT_THROW(recorder.join(), Error);
  }
  directory.emplace(path);
  EXPECT_THAT(seeds_in(*directory), testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace kiai::test
