#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "data/run/run_index.h"
#include "support/unprivileged.h"
#include "web_api/dashboard/run_files.h"

namespace kiai::test {
namespace {

TEST(RunListings, NameAFolderThatCannotBeReadAndHaveTheRest) {
  const ScratchDirectory scratch;
  const Path& root = scratch.path();
  make_directory(root / "shut");
  make_directory(root / "run");
  write_file_atomically(root / "run" / data::RunIndex::kFileName, "");
  std::filesystem::permissions(root, std::filesystem::perms::all);
  std::filesystem::permissions(root / "shut", std::filesystem::perms::none);
  web_api::RunListing listing;
  if (const Unprivileged user; user) {
    listing = web_api::list_runs(root);
  } else {
    GTEST_SKIP() << "this test cannot give up root's rights";
  }
  std::filesystem::permissions(root / "shut", std::filesystem::perms::owner_all);
  EXPECT_THAT(listing.runs, testing::ElementsAre("run"));
  EXPECT_THAT(listing.failures, testing::ElementsAre(testing::HasSubstr("shut: Permission")));
}

}  // namespace
}  // namespace kiai::test
