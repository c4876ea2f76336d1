#include "library/store/library.h"

#include "base/io/scratch_directory.h"
#include "library/game/origin.h"
#include "library/records.h"
#include "library/store/search.h"
#include "support/file_size_limit.h"

namespace kiai::library {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Libraries : public testing::Test {
 protected:
  std::string add(std::string_view bytes) {
    return library.add(bytes, "", 0, Seconds::max()).games.at(0).id;
  }

  void set_name(const std::string& id, const std::string& name) {
    library.change(id, [&](Edit& edit) { edit.set_info("PB", name); });
  }

  // Black's names, as a new start of kiai lists them.
  std::string names(const GameQuery& query = {}) const {
    Library fresh(folder);
    fresh.refresh(Seconds::max());
    std::string all;
    for (const ListedGame* game : search_games(fresh.games(), query))
      all += game->summary.sides[0].name + ' ';
    return all;
  }

  ScratchDirectory scratch;
  const Path folder = scratch.path() / "games";
  Library library{folder};
};

TEST_F(Libraries, AGameIsAddedOnceEvenAfterItHasBeenEditedOrExported) {
  const std::string id = add("(;PB[Ann];B[aa])");
  set_name(id, "Anne");
  EXPECT_EQ(add("(;PB[Ann]\r\n;B[aa])"), id);
  EXPECT_EQ(add(library.bytes_of(id)), id);
  library.remove(id);
  EXPECT_NE(add("(;PB[Ann];B[aa])"), id);
}

TEST_F(Libraries, ABadGameStopsNoOtherAndALongFileIsAddedInParts) {
  const std::string file = "(;PB[A];B[aa])(;PB[B];B[zz])(;PB[C];B[aa])";
  EXPECT_EQ(library.add(file, "", 0, Seconds(-1)).next, 1);
  const AddedFile rest = library.add(file, "", 1, Seconds::max());
  EXPECT_THAT(rest.failures, testing::ElementsAre(HasSubstr("game 2 of 3")));
  EXPECT_THAT(names(), testing::AnyOf("C A ", "A C "));
}

TEST_F(Libraries, TheIndexFollowsOtherProgramsAndSurvivesDamage) {
  const std::string id = add("(;PB[Ann]DT[2020];B[aa])");
  library.save_index();
  write_file_atomically(folder / id, "(;PB[Changed]DT[2020];B[aa])");
  write_file_atomically(folder / "mine.SGF", "(;PB[Dropped]DT[2021];B[aa])");
  EXPECT_EQ(names(), "Dropped Changed ");
  EXPECT_EQ(library.open(id)->tree().root().text("PB"), "Changed");

  library.refresh(Seconds::max());
  library.save_index();
  EXPECT_EQ(Library(folder).games().size(), 2);
  std::string index = read_file(folder / ".index.json", 1 << 20);
  write_file_atomically(folder / ".index.json", index.replace(index.find("Changed"), 7, "Damaged"));
  EXPECT_EQ(names(), "Dropped Changed ");
}

TEST_F(Libraries, AFileThatSomeoneDroppedInLosesNothingToAnEdit) {
  add("(;B[aa])");
  const std::string collection = "(;B[aa])(;B[bb])";
  write_file_atomically(folder / "two.sgf", collection);
  EXPECT_THROW(set_name("two.sgf", "Ann"), UsageError);
  EXPECT_EQ(library.bytes_of("two.sgf"), collection);

  const std::string damaged = "(;CA[Latin-1]PW[\xbe\xc5\xb6\xce];B[aa]);W[bb];B[cc])";
  write_file_atomically(folder / "old.sgf", damaged);
  set_name("old.sgf", "Ann");
  EXPECT_EQ(read_file(folder / ".originals" / content_hash(damaged), 1 << 20), damaged);
  EXPECT_EQ(library.change_encoding("old.sgf", "GB18030"), "old.sgf");
  const GameHandle game = library.open("old.sgf");
  EXPECT_EQ(game->tree().root().text("PW") + game->tree().root().text("PB"), "九段Ann");
  EXPECT_THAT(notes_of(game->file()), Contains(HasSubstr("2 more that stand outside")).Times(1));
}

TEST_F(Libraries, AnEditThatCannotBeSavedLeavesTheGame) {
  const std::string id = add("(;PB[Ann];B[aa])");
  const std::string before = library.bytes_of(id);
  EXPECT_THROW(set_name(id, std::string(go::kMaxSgfBytes, 'a')), UsageError);
  {
    const test::FileSizeLimit full(100);
    EXPECT_THROW(set_name(id, std::string(200, 'a')), Error);
  }
  EXPECT_EQ(library.bytes_of(id), before);
  EXPECT_EQ(library.open(id)->tree().root().text("PB"), "Ann");
}

TEST_F(Libraries, TheTrashKeepsAGameAndItsOriginalForThirtyDays) {
  const std::string id = add("(;CA[Latin-1]PB[\xe9];B[aa])");
  const auto age = [&](const Path& file, int days) {
    std::filesystem::last_write_time(
        file, std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
    library.empty_trash();
  };
  age(folder / id, 100);
  library.remove(id);
  library.empty_trash();
  age(folder / ".trash" / id, 29);
  library.restore(id);
  EXPECT_EQ(names(), "é ");
  library.remove(id);
  age(folder / ".trash" / id, 31);
  EXPECT_THROW(library.restore(id), UsageError);
  EXPECT_TRUE(std::filesystem::is_empty(folder / ".originals"));
}

TEST_F(Libraries, ATrashThatIsALinkIsNotFollowed) {
  const std::string id = add("(;B[aa])");
  const Path other = scratch.path() / "other.sgf";
  write_file_atomically(other, "(;B[bb])");
  std::filesystem::last_write_time(
      other, std::filesystem::file_time_type::clock::now() - std::chrono::days(99));
  std::filesystem::create_directory_symlink(scratch.path(), folder / ".trash");
  EXPECT_THROW(library.empty_trash(), Error);
  EXPECT_THROW(library.remove(id), Error);
  EXPECT_TRUE(std::filesystem::exists(other) && std::filesystem::exists(folder / id));
}

TEST_F(Libraries, GamesAreFoundByPlayerDateAndResultAsRecordsWriteThem) {
  add("(;PB[A]PW[Lee Sedol]DT[2016-03-09,10]RE[W+Resign])");
  add("(;PB[B]PW[Lee Changho]DT[2016年3月13日]RE[黑中盘胜])");
  add("(;PB[C]DT[20170101]RE[Draw])");
  add("(;PB[D]DT[Spring 2015]RE[b+0.5])");
  using Result = GameQuery::Result;
  EXPECT_EQ(names(), "C B A D ");
  EXPECT_EQ(names({.words = " sedol  LEE"}), "A ");
  EXPECT_EQ(names({.words = "lee", .result = Result::kLost}), "B ");
  EXPECT_EQ(names({.result = Result::kBlackWon}), "B D ");
  EXPECT_EQ(names({.result = Result::kOther}), "C ");
  EXPECT_EQ(names({.first_day = "2015-06-01", .last_day = "2016-03-09"}), "A D ");
}

TEST_F(Libraries, AGameOfVersionOneOpensWithItsAnalysisAndItsDrill) {
  const GameHandle game =
      library.open(add(read_file(KIAI_SOURCE_DIR "/tests/samples/library-v1.sgf", 1 << 20)));
  const GameSummary summary = summarise(*game);
  EXPECT_TRUE(summary.is_reviewed);
  EXPECT_EQ(summary.sides[0].by_phase[0].moves, 1);
  ASSERT_EQ(summary.sides[0].moments.size(), 1);
  EXPECT_EQ(summary.sides[0].moments[0].drill.due_day, 20'001);
  EXPECT_THAT(summary.match, HasSubstr(std::to_string((*game)[game->last_node()].id)));
}

}  // namespace
}  // namespace kiai::library
