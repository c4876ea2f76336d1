#include "go/records/find_games.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/io/scratch_directory.h"
#include "support/server_records.h"
#include "support/unprivileged.h"

namespace kiai::go {
namespace {

class GameSearches : public testing::Test {
 protected:
  void save(const Path& name, std::string_view text = "(;SZ[9];B[ee])") const {
    make_directory((root / name).parent_path());
    write_file_atomically(root / name, text);
  }

  std::vector<std::string> names(std::vector<Path> sources) {
    for (Path& source : sources) source = root / source;
    testing::internal::CaptureStderr();
    const GameSearch search = find_game_files(sources);
    log = testing::internal::GetCapturedStderr();
    failures = search.failures;
    std::vector<std::string> found(search.files.size());
    std::ranges::transform(search.files, found.begin(),
                           [](const FoundFile& file) { return file.name.string(); });
    return found;
  }

  ScratchDirectory scratch;
  Path root = scratch.path();
  std::string log;
  int failures = 0;
};

TEST_F(GameSearches, AFolderGivesEachGameOnceWhateverItsName) {
  for (const char* name : {"g/a.mgt", "g/b", "g/x/c.txt", "g/._a.sgf"}) save(name);
  save("g/d.dat", test::gib_file());
  save("g/e.1", test::ngf_file());
  save("g/f.ini", test::ugf_file());
  save("g/damaged.SGF", "");
  save("g/code.c", "for (;;) f(AB[0]);");
  save("g/photo.jpg", {"\xff\xd8\xff\xe0\0\x10(;B[aa])", 14});
  EXPECT_THAT(names({"g/", "g/x/../b"}), testing::ElementsAre("a.mgt", "b", "d.dat", "damaged.SGF",
                                                              "e.1", "f.ini", "x/c.txt"));
  EXPECT_THAT(log, testing::HasSubstr("hold no game: 2"));
}

TEST_F(GameSearches, ABackupIsNoGameUnlessItIsNamed) {
  for (const char* name : {"g.sgf", "g.sgf~", "g.sgf.bak", "g.BAK", "g.sgf.orig", "#g.sgf#"}) {
    save(name);
  }
  EXPECT_THAT(names({""}), testing::ElementsAre("g.sgf"));
  EXPECT_THAT(log, testing::HasSubstr("backups: 5"));
  EXPECT_THAT(names({"g.sgf", "g.sgf~"}), testing::ElementsAre("g.sgf", "g.sgf~"));
}

TEST_F(GameSearches, AHeaderAloneMakesNoUgfFile) {
  save("cut.txt", "[Header]\r\nVer=UGF3,200\r\n");
  save("bare.txt", "[Header]\n[Data]\nQQ,B1,1,0\n");
  save("setup.ini", "[Header]\nVer=2\nTitle=Printer\nSize=4\n");
  EXPECT_THAT(names({""}), testing::ElementsAre("bare.txt", "cut.txt"));
}

TEST_F(GameSearches, AReviewIsNoGameUnlessItIsAllThatWasNamed) {
  for (const char* name : {"a.sgf", "a.kiai.sgf", "a.kiai.html", "a.kiai.sgf.unfinished"})
    save(name);
  save("renamed.sgf", "(;C[" + std::string(kReviewWords) + " x];B[aa])");
  EXPECT_THAT(names({""}), testing::ElementsAre("a.sgf"));
  EXPECT_THAT(names({"a.kiai.sgf", "a.sgf", "renamed.sgf"}), testing::ElementsAre("a.sgf"));
  EXPECT_THAT(log, testing::HasSubstr("reviews: 2"));
  EXPECT_THAT(names({"a.kiai.sgf"}), testing::ElementsAre("a.kiai.sgf"));
}

TEST_F(GameSearches, WhatCannotBeReadIsNamedAndTheRestIsFound) {
  for (const char* name : {"a/1.sgf", "shut/2.sgf", "z/3.sgf"}) save(name);
  std::filesystem::create_symlink("gone", root / "link.sgf");
  std::filesystem::permissions(root, std::filesystem::perms::all);
  std::filesystem::permissions(root / "shut", std::filesystem::perms::none);
  std::vector<std::string> found;
  if (const test::Unprivileged user; user) {
    found = names({""});
  } else {
    GTEST_SKIP() << "this test cannot give up root's rights";
  }
  std::filesystem::permissions(root / "shut", std::filesystem::perms::owner_all);
  EXPECT_THAT(found, testing::ElementsAre("a/1.sgf", "z/3.sgf"));
  EXPECT_THAT(log, testing::AllOf(testing::HasSubstr("shut: Permission denied"),
                                  testing::HasSubstr("link.sgf: No such file")));
  EXPECT_EQ(failures, 2);
}

}  // namespace
}  // namespace kiai::go
