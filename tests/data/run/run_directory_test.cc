#include "data/run/run_directory.h"

#include <gmock/gmock.h>

#include <map>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "data/journal.h"
#include "data/run/chunk_journal.h"
#include "data/sample_games.h"
#include "support/file_size_limit.h"

namespace kiai::test {
namespace {

using namespace data;

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

auto throws_with(const std::string& text) { return testing::ThrowsMessage<Error>(HasSubstr(text)); }

// Starts as an open run with three chunks of two games each.
class RunDirectoryTest : public testing::Test {
 protected:
  void SetUp() override {
    reopen();
    for (int i = 0; i < 3; ++i) commit();
  }

  void reopen() { run.emplace(path); }
  Chunk commit() { return run->commit_games(sample_chunk().games, sample_chunk().settings); }
  NetEntry commit_net(int number, int games) {
    return run->commit_checkpoint("checkpoint " + std::to_string(number),
                                  std::string(100'000, static_cast<char>('a' + number)),
                                  {.number = number, .games = games, .steps = 10 * number});
  }

  Path chunk_file(int first_game) const { return path / ChunkEntry{first_game}.file(); }
  static std::string read(const Path& file) { return read_file(file, 1 << 20); }

  std::vector<std::int64_t> first_games() const {
    std::vector<std::int64_t> games;
    for (const ChunkEntry& entry : run->chunks())
      games.push_back(run->read_chunk(entry).first_game);
    return games;
  }
  std::vector<std::int64_t> net_numbers() const {
    std::vector<std::int64_t> numbers;
    for (const NetEntry& entry : run->nets()) numbers.push_back(entry.number);
    return numbers;
  }
  std::map<Path, std::string> snapshot() const {
    std::map<Path, std::string> files;
    for (const auto& file : fs::recursive_directory_iterator(path)) {
      if (file.is_regular_file()) files[file.path()] = read(file.path());
    }
    return files;
  }

  // Lowers the disk limit in small steps, calling `check` after each, until it cannot be met.
  void squeeze(const std::function<void(std::int64_t limit)>& check) {
    EXPECT_THAT(
        [&] {
          for (std::int64_t limit = 1'300'000; limit > 0; limit -= 100) {
            run->limit_disk_use(limit);
            if (limit % 50'000 == 0) check(limit);
          }
        },
        throws_with("disk-mb"));
  }

  ScratchDirectory temp;
  Path path = temp.path() / "run";
  std::optional<RunDirectory> run;
};

TEST_F(RunDirectoryTest, NumbersGamesAndRowsOnAfterReopening) {
  reopen();
  const Chunk chunk = commit();
  EXPECT_EQ(chunk.first_game, 6);
  EXPECT_EQ(chunk.first_row, 6 * kSampleRows);
  EXPECT_EQ(run->read_chunk(run->chunks().back()), chunk);
}

TEST_F(RunDirectoryTest, KeepsCheckpointsNetsAndRatings) {
  const NetEntry entry = commit_net(1, 4);
  run->set_rating(1, {120, 30});
  reopen();
  EXPECT_EQ(read(run->checkpoint_path()), "checkpoint 1");
  EXPECT_EQ(read(run->latest_path()), read(path / entry.file()));
  EXPECT_EQ(run->nets().at(0).rating->elo, 120);
  EXPECT_EQ(run->totals().steps, 10);
  EXPECT_EQ(run->totals().nets, 2);
}

TEST_F(RunDirectoryTest, RepeatingACheckpointKeepsItsRating) {
  commit_net(1, 4);
  run->set_rating(1, {120, 30});
  commit_net(1, 4);
  ASSERT_THAT(net_numbers(), ElementsAre(1));
  EXPECT_TRUE(run->nets()[0].rating);
}

TEST_F(RunDirectoryTest, NumbersGamesAfterThoseOfACheckpointFromElsewhere) {
  commit_net(7, 1000);
  EXPECT_EQ(commit().first_game, 1000);
}

TEST_F(RunDirectoryTest, RefusesASecondOpenerButNotAReader) {
  EXPECT_THAT([&] { RunDirectory{path}; }, throws_with("another kiai process"));
  EXPECT_EQ(RunIndex(path, /*create=*/false).totals().games, 6);
}

TEST_F(RunDirectoryTest, ADamagedChunkIsNamedAndNothingChanges) {
  run.reset();
  fs::remove(chunk_file(0));
  fs::resize_file(chunk_file(2), 50);
  write_file_atomically(path / "chunks/next.zst.unfinished", "half");
  const auto before = snapshot();
  EXPECT_THAT([&] { reopen(); }, throws_with(chunk_file(2).string() + " is damaged"));
  EXPECT_TRUE(snapshot() == before);
}

TEST_F(RunDirectoryTest, GoesOnWithoutAMissingChunk) {
  fs::remove(chunk_file(4));
  reopen();
  commit();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 6));
}

TEST_F(RunDirectoryTest, AdoptsAChunkThatTheIndexNeverHeardOf) {
  write_file_atomically(chunk_file(6), encode_chunk({6, 6 * kSampleRows, "", {sample_game()}}));
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 6));
  EXPECT_EQ(run->totals().games, 7);
}

TEST_F(RunDirectoryTest, RefusesARenamedChunkAndIgnoresStrayCopies) {
  fs::copy(chunk_file(0), path / "chunks/000000000000 (1).zst");
  reopen();
  fs::copy(chunk_file(0), chunk_file(8));
  EXPECT_THAT([&] { reopen(); }, throws_with("renamed"));
}

TEST_F(RunDirectoryTest, RebuildsALostIndex) {
  run.reset();
  fs::remove(path / RunIndex::kFileName);
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4));
  EXPECT_EQ(run->totals().rows, 6 * kSampleRows);
}

TEST_F(RunDirectoryTest, ADamagedIndexSaysHowToRebuildIt) {
  run.reset();
  write_file_atomically(path / RunIndex::kFileName, std::string(5000, 'x'));
  EXPECT_THAT([&] { reopen(); }, throws_with("rebuild"));
}

TEST_F(RunDirectoryTest, OpensACopyWhoseDatabaseAndLogAreOfDifferentAges) {
  commit_net(1, 4);
  run->set_rating(1, {120, 30});
  reopen();
  const Path copy = temp.path() / "copy";
  fs::copy(path, copy, fs::copy_options::recursive);
  // The log comes to refer to a page that is neither in it nor in the older database.
  const auto add_page = [&](const char* sql) {
    Database(path / RunIndex::kFileName, true).run(sql);
  };
  add_page("CREATE TABLE first (a)");
  reopen();
  add_page("CREATE TABLE second (a)");
  commit();
  for (const char* part : {"run.sqlite-wal", "chunks"}) {
    fs::copy(path / part, copy / part,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
  ASSERT_TRUE(Database::is_corrupt(copy / RunIndex::kFileName));

  const RunDirectory opened(copy);
  EXPECT_EQ(opened.totals().games, run->totals().games);
  EXPECT_EQ(opened.chunks().size(), run->chunks().size());
  EXPECT_TRUE(opened.nets().at(0).rating);
  EXPECT_TRUE(fs::exists(copy / "set-aside/run.sqlite-wal"));
}

TEST_F(RunDirectoryTest, RebuildsAnIndexWhosePagesDoNotFit) {
  run.reset();
  std::string index = read(path / RunIndex::kFileName);
  index.replace(2 * 4096, 4096, 4096, '\0');
  write_file_atomically(path / RunIndex::kFileName, index);
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4));
  EXPECT_TRUE(read(path / "set-aside/run.sqlite") == index);
}

TEST_F(RunDirectoryTest, OnceRenamedItLeavesANewRunAtItsOldPathAlone) {
  commit_net(0, 0);
  commit_net(1, 6);
  const Path moved = temp.path() / "moved";
  fs::rename(path, moved);
  RunDirectory(path).commit_checkpoint("new checkpoint", "new net", {});
  const auto before = snapshot();

  EXPECT_THAT([&] { commit(); }, throws_with("go on in " + fs::canonical(moved).string()));
  EXPECT_THAT([&] { commit_net(2, 8); }, throws_with("was moved"));
  EXPECT_THAT([&] { run->limit_disk_use(900'000); }, throws_with("was moved"));
  run.reset();
  EXPECT_TRUE(snapshot() == before);
  EXPECT_EQ(RunDirectory(moved).totals().games, 8);
  EXPECT_EQ(read(moved / "checkpoint.safetensors"), "checkpoint 2");
}

TEST_F(RunDirectoryTest, OnceDeletedItLeavesANewRunAtItsPathAlone) {
  fs::remove_all(path);
  const RunDirectory successor(path);
  EXPECT_THAT([&] { commit(); }, throws_with("was deleted"));
  EXPECT_TRUE(fs::is_empty(path / "chunks"));
}

TEST_F(RunDirectoryTest, RemovesUnfinishedFiles) {
  for (const char* name : {"chunks/000000000006.zst", "nets/a", "checkpoint.safetensors"}) {
    const Path file = (path / name) += kUnfinishedSuffix;
    write_file_atomically(file, "half");
    reopen();
    EXPECT_FALSE(fs::exists(file)) << name;
  }
}

TEST_F(RunDirectoryTest, AFailedWriteLosesNothing) {
  commit_net(1, 4);
  {
    const FileSizeLimit limit(5);
    EXPECT_THAT([&] { commit(); }, throws_with("free some"));
    EXPECT_THAT([&] { commit_net(2, 6); }, throws_with("free some"));
    EXPECT_THAT([&] { commit(); }, throws_with("cannot write " + chunk_file(6).string()));
  }
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4));
  EXPECT_EQ(read(run->checkpoint_path()), "checkpoint 1");
}

TEST_F(RunDirectoryTest, AChunkWhoseIndexEntryFailedIsFoundLater) {
  {
    const FileSizeLimit limit(2000);
    EXPECT_THAT([&] { commit(); }, throws_with("free some"));
  }
  EXPECT_EQ(run->totals().games, 6);
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 6));
}

TEST_F(RunDirectoryTest, DiskLimitKeepsRatedNetsTheNewestNetAndUntrainedGames) {
  for (int number = 0; number < 4; ++number) commit_net(number, number);
  run->set_rating(1, {50, 20});
  squeeze([&](std::int64_t limit) {
    std::int64_t bytes = 0;
    for (const auto& [file, content] : snapshot()) bytes += std::ssize(content);
    EXPECT_LE(bytes, limit);
  });
  reopen();
  EXPECT_THAT(net_numbers(), ElementsAre(1, 3));
  EXPECT_THAT(first_games(), ElementsAre(2, 4));
  EXPECT_EQ(run->totals().games, 6);
}

TEST_F(RunDirectoryTest, DiskLimitKeepsAllGamesWhileThereIsNoNet) {
  squeeze([](std::int64_t /*limit*/) {});
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4));
}

TEST_F(RunDirectoryTest, ADiskLimitThatCannotBeMetDeletesNothing) {
  commit_net(0, 0);
  commit_net(1, 6);
  EXPECT_THAT([&] { run->limit_disk_use(1); }, throws_with("disk-mb"));
  EXPECT_THAT(net_numbers(), ElementsAre(0, 1));
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4));
}

// The run was killed with two games after its chunks. One of them needs a newer layout.
class Journals : public RunDirectoryTest {
 protected:
  void write_journal(const Chunk& whole, int number = 0) {
    ChunkJournal journal(run->folder(), RunDirectory::kJournalNames.at(number));
    Chunk growing{whole.first_game, whole.first_row, whole.settings};
    for (const GameRecord& game : whole.games) {
      growing.games.push_back(game);
      journal.add_last_game(growing);
    }
  }
  Chunk last_chunk() const { return run->read_chunk(run->chunks().back()); }

  const Chunk next{6, 6 * kSampleRows, "size = 3\n", {sample_game(1, 7), labelled_game()}};
  const Path file = path / RunDirectory::kJournalNames[0];
  const Path aside = path / RunDirectory::kSetAsideName / RunDirectory::kJournalNames[0];
};

TEST_F(Journals, AreCommittedByWhoeverWritesTheGames) {
  write_journal(next);
  run.emplace(path, RunDirectory::Part::kNets);
  EXPECT_EQ(run->totals().games, 6);
  run.emplace(path, RunDirectory::Part::kGames);
  EXPECT_EQ(last_chunk(), next);
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(Journals, AreCommittedInTheirGamesOrder) {
  write_journal({8, 8 * kSampleRows, "", {sample_game()}}, 0);
  write_journal(next, 1);
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 6, 8));
  EXPECT_EQ(commit().first_row, 9 * kSampleRows);
}

TEST_F(Journals, OfACommittedChunkAddNothing) {
  run->commit_games(next.games, next.settings);
  commit();
  for (const Chunk& journaled : {next, Chunk{6, next.first_row, "", {next.games[0]}}}) {
    write_journal(journaled);
    reopen();
    EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 6, 8));
    EXPECT_EQ(run->totals().games, 10);
    EXPECT_FALSE(fs::exists(file) || fs::exists(aside));
  }
}

// A plain copy may have any of its files from an earlier moment.
TEST_F(Journals, InACopyThatLacksChunksAreCommittedOnce) {
  fs::remove(chunk_file(2));
  for (int kill = 0; kill < 2; ++kill) {
    write_journal({2, 2 * kSampleRows, "", {sample_game()}}, 0);
    write_journal({20, 20 * kSampleRows, "", next.games}, 1);
    reopen();
    EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 20));
    EXPECT_EQ(run->totals().games, 22);
  }
}

TEST_F(Journals, KeepEveryWholeGameWhereverTheyAreCut) {
  write_journal({6, next.first_row, next.settings, {next.games[0]}}, 1);
  const std::size_t first_end = fs::file_size(path / RunDirectory::kJournalNames[1]);
  write_journal(next);
  const std::size_t end = fs::file_size(file);
  for (std::size_t length = end + 1; length-- > 0;) {
    fs::resize_file(file, length);
    const auto [chunk, is_damaged] = read_chunk_journal(file);
    const int whole = static_cast<int>(length >= first_end) + static_cast<int>(length == end);
    ASSERT_EQ(chunk.games, std::vector(next.games.begin(), next.games.begin() + whole)) << length;
    ASSERT_FALSE(is_damaged);
  }
}

TEST_F(Journals, ThatAreDamagedGiveTheirFirstGamesAndAreKept) {
  write_journal(next);
  std::string bytes = read(file);
  bytes[bytes.size() - 20] ^= 1;
  write_file_atomically(file, bytes);
  reopen();
  EXPECT_THAT(last_chunk().games, ElementsAre(next.games[0]));
  EXPECT_TRUE(read(aside) == bytes);
}

TEST_F(Journals, WhoseNumbersOtherGamesHaveAreKeptAside) {
  write_journal(next);
  const Chunk other = commit();
  reopen();
  EXPECT_EQ(last_chunk(), other);
  EXPECT_EQ(read_chunk_journal(aside).chunk, next);
}

TEST_F(Journals, OutlastAFullDisk) {
  write_journal(next);
  // The first stops the chunk, and the second its entry in the index.
  for (const rlim_t bytes : {5, 2000}) {
    const RunIndex keeps_the_log(path, /*create=*/false);
    const FileSizeLimit limit(bytes);
    EXPECT_THAT([&] { reopen(); }, throws_with("free some"));
  }
  reopen();
  EXPECT_THAT(first_games(), ElementsAre(0, 2, 4, 6));
  EXPECT_EQ(last_chunk(), next);
}

TEST_F(Journals, AreNeverOverwritten) {
  write_journal(next);
  EXPECT_THAT([&] { write_journal(sample_chunk()); }, throws_with(file.string()));
  EXPECT_EQ(read_chunk_journal(file).chunk, next);
}

TEST_F(Journals, OfANewerKiaiAreRefusedAndLeftAlone) {
  ASSERT_TRUE(append_to_journal({file, Access::kCreate}, chunk_heading(next, 99)));
  EXPECT_THAT([&] { reopen(); }, throws_with("upgrade kiai"));
  EXPECT_TRUE(fs::exists(file));
}

TEST_F(Journals, OfVersion3StillOpen) {
  fs::copy(KIAI_SOURCE_DIR "/tests/samples/games-v3.journal", file);
  reopen();
  EXPECT_EQ(last_chunk(), next);
}

TEST(RunDirectory, OpensAfterACrashWhileAChunkWasReplaced) {
  const ScratchDirectory temp;
  Chunk chunk = RunDirectory(temp.path()).commit_games(sample_chunk().games, "");
  const RunIndex index(temp.path(), /*create=*/true);
  ChunkEntry entry = index.chunks().at(0);
  entry.sha256.clear();
  index.add(entry);
  chunk.games[0] = {};
  write_file_atomically(temp.path() / entry.file(), encode_chunk(chunk));
  EXPECT_EQ(RunDirectory(temp.path()).chunks().at(0).rows, chunk.row_count());
}

TEST_F(RunDirectoryTest, RefusesANewerIndex) {
  run.reset();
  Database(path / RunIndex::kFileName, /*create=*/false).run("PRAGMA user_version = 4");
  EXPECT_THAT([&] { reopen(); }, throws_with("upgrade kiai"));
}

TEST(RunIndex, AReaderCreatesNothing) {
  const ScratchDirectory temp;
  EXPECT_THAT([&] { RunIndex(temp.path(), /*create=*/false); }, throws_with("holds no run"));
  EXPECT_TRUE(fs::is_empty(temp.path()));
}

TEST(RunIndex, Version2StillOpens) {
  const ScratchDirectory temp;
  const Path samples = Path(KIAI_SOURCE_DIR) / "tests/samples";
  make_directory(temp.path() / "chunks");
  fs::copy(samples / "run-v2-small.sqlite", temp.path() / RunIndex::kFileName);
  fs::copy(samples / "chunk-v2-small.zst", temp.path() / ChunkEntry{}.file());
  const RunDirectory run(temp.path());
  EXPECT_EQ(run.totals().steps, 10);
  EXPECT_EQ(run.nets().at(0).rating->elo, 120);
  EXPECT_EQ(run.read_chunk(run.chunks().at(0)), sample_chunk());
}

}  // namespace
}  // namespace kiai::test
