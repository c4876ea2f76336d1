#include "hosting/backup.h"

#include <gmock/gmock.h>

#include <csignal>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "base/os/system.h"
#include "data/run/chunk_journal.h"
#include "data/run/run_directory.h"
#include "data/sample_games.h"
#include "hosting/coordinator/ledger.h"

namespace kiai::test {
namespace {

class Backups : public testing::Test {
 protected:
  Backups() {
    make_directory(source / "nets");
    write_file_atomically(source / "nets" / "first", "a net");
    const data::RunIndex index(source, /*create=*/true);
    const hosting::Ledger ledger(source, /*create=*/true);
    write_secret_file(hosting::key_file_in(source), "a key");
  }

  std::vector<Path> folders() const {
    return {std::filesystem::directory_iterator(scratch.path()), {}};
  }

  ScratchDirectory scratch;
  // It has the name that an unfinished copy could be given.
  const Path source = scratch.path() / "copy.unfinished";
  const Path copy = scratch.path() / "copy";
};

TEST_F(Backups, LeaveAloneWhatLiesBesideTheCopy) {
  hosting::back_up_run(source, copy);
  EXPECT_THAT(folders(), testing::UnorderedElementsAre(source, copy));
  for (const Path& each : {source, copy}) {
    EXPECT_EQ(read_file(each / "nets" / "first", 100), "a net");
    EXPECT_EQ(read_file(hosting::key_file_in(each), 100), "a key");
  }
}

TEST_F(Backups, HaveTheGamesThatAreNotInAChunkYet) {
  const data::RunDirectory live(source);
  const data::Chunk first{0, 0, "", {sample_game()}};
  const data::Chunk second{1, kSampleRows, "", {labelled_game()}};
  data::ChunkJournal(live.folder(), data::RunDirectory::kJournalNames[0]).add_last_game(first);
  data::ChunkJournal(live.folder(), data::RunDirectory::kJournalNames[1]).add_last_game(second);
  hosting::back_up_run(source, copy);
  const data::RunDirectory restored(copy);
  EXPECT_EQ(restored.read_chunk(restored.chunks().at(0)), first);
  EXPECT_EQ(restored.read_chunk(restored.chunks().at(1)), second);
}

TEST_F(Backups, ThatFailLeaveNothingBehind) {
  write_file_atomically(source / data::RunIndex::kFileName, std::string(4096, 'x'));
  EXPECT_THROW(hosting::back_up_run(source, copy), Error);
  EXPECT_THAT(folders(), testing::ElementsAre(source));
  EXPECT_EQ(read_file(source / "nets" / "first", 100), "a net");
}

TEST_F(Backups, ThatAreInterruptedLeaveNothingBehind) {
  const auto back_up_after_ctrl_c = [&] {
    catch_interrupts();
    std::ignore = std::raise(SIGINT);
    try {
      hosting::back_up_run(source, copy);
    } catch (const Error&) {
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(back_up_after_ctrl_c(), testing::ExitedWithCode(1), "");
  EXPECT_THAT(folders(), testing::ElementsAre(source));
}

}  // namespace
}  // namespace kiai::test
