#include "review/files.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"

namespace kiai::review {
namespace {

class StoredReviews : public testing::Test {
 protected:
  // One run over games of these names and terms. A stem has a star if it was done already.
  std::string run(const std::vector<std::pair<const char*, const char*>>& games,
                  bool wants_json = false) const {
    ReviewFiles files(wants_json);
    std::string stems;
    for (const auto& [name, terms] : games) {
      ReviewPlace place = files.reserve(root / name, terms);
      if (!place.is_done) files.write(place, texts(wants_json));
      stems += place.stem.filename().string() + (place.is_done ? "* " : " ");
    }
    return stems;
  }

  static ReviewTexts texts(bool wants_json) {
    return {"(;CA[UTF-8])", "<meta charset='utf-8'>",
            wants_json ? R"({"format":"kiai-review"})" : ""};
  }

  ScratchDirectory scratch;
  Path root = scratch.path();
};

TEST_F(StoredReviews, NoTwoGamesShareAPlaceInOneRunOrSeveral) {
  EXPECT_EQ(run({{"a", "monday"}, {"A", "monday"}, {"a-2", "x"}}), "a A-2 a-2-2 ");
  EXPECT_EQ(run({{"a", "tuesday"}}), "a-3 ");
  EXPECT_EQ(run({{"a", "tuesday"}, {"a", "monday"}, {"A", "monday"}}), "a-3* a* A-2* ");
}

TEST_F(StoredReviews, AnEditedFileAndAStrangersAreKept) {
  run({{"a", "x"}});
  const std::string edited = read_file(root / "a.kiai.sgf", 999) + " ";
  write_file_atomically(root / "a.kiai.sgf", edited);
  write_file_atomically(root / "a-2.kiai.json", "mine");
  EXPECT_EQ(run({{"a", "x"}}), "a-3 ");
  EXPECT_EQ(run({{"a", "x"}}), "a-3* ");
  EXPECT_EQ(read_file(root / "a.kiai.sgf", 999), edited);
}

TEST_F(StoredReviews, ARunGoesOnWhereAnotherWasKilled) {
  run({{"a", "1"}, {"a", "2"}, {"a", "3"}});
  for (const char* name : {"a.kiai.sgf", "a.kiai.html", "a-3.kiai.html"}) {
    std::filesystem::remove(root / name);
  }
  EXPECT_EQ(run({{"a", "1"}, {"a", "2"}, {"a", "3"}}), "a a-2* a-3 ");
  EXPECT_EQ(run({{"a", "2"}}, true), "a-2 ");
}

TEST_F(StoredReviews, WhatAppearsDuringTheSearchIsKeptToo) {
  ReviewFiles files(false);
  ReviewPlace place = files.reserve(root / "a", "x");
  run({{"a", "y"}});
  files.write(place, texts(false));
  EXPECT_EQ(run({{"a", "x"}, {"a", "y"}}), "a-2* a* ");
}

}  // namespace
}  // namespace kiai::review
