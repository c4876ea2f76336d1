// What earlier releases wrote for others to read, and kiai reads back.
#include <gmock/gmock.h>

#include "support/whole_run.h"
#include "web_api/archive.h"
#include "web_api/dashboard/dashboard.h"

namespace kiai::test {
namespace {

nlohmann::json json_sample(const std::string& name) {
  return nlohmann::json::parse(content_of(Path(KIAI_SOURCE_DIR "/tests/samples") / name));
}

TEST(Archives, OfVersion1KeepWhatTheRunNoLongerHas) {
  const ScratchDirectory scratch;
  const Path directory = scratch.path() / "run";
  ASSERT_EQ(run(tiny_run(directory) + Words{"--steps", "1"}).status, 0);
  nlohmann::json old = json_sample("archive-v1.json");
  old["run"] = data::RunIndex(directory, /*create=*/false).nets().front().sha256;
  old["chunks"]["dropped"] = old["chunks"].front();
  old["nets"] = {{"dropped", old["nets"].front()}};
  const Path out = scratch.path() / "archive";
  make_directory(out);
  write_file_atomically(out / "index.json", old.dump());

  web_api::write_archive(directory, out);
  const nlohmann::json now = nlohmann::json::parse(content_of(out / "index.json"));
  for (const char* list : {"chunks", "nets"}) {
    EXPECT_EQ(now[list]["dropped"], old[list]["dropped"]);
    EXPECT_THAT(content_of(out / "index.html"),
                testing::HasSubstr(old[list]["dropped"]["file"].get<std::string>()));
  }
}

TEST(Archives, RefuseAnotherRunWithTheSameSeed) {
  const ScratchDirectory scratch;
  const Path first = scratch.path() / "first";
  const Path second = scratch.path() / "second";
  ASSERT_EQ(run(tiny_run(first) + Words{"--steps", "1"}).status, 0);
  web_api::write_archive(first, scratch.path() / "archive");

  std::filesystem::copy(first, second, std::filesystem::copy_options::recursive);
  const data::RunIndex index(second, /*create=*/true);
  data::NetEntry other = index.nets().back();
  other.sha256 = to_hex(sha256("another net"));
  index.add(other);
  EXPECT_THROW(web_api::write_archive(second, scratch.path() / "archive"), UsageError);
}

TEST(ExperimentResults, OfVersion1AreOnTheDashboard) {
  const ScratchDirectory scratch;
  const nlohmann::json results = json_sample("results-v1.json");
  write_file_atomically(scratch.path() / "results.json", results.dump());
  EXPECT_EQ(web_api::Dashboard(scratch.path(), {}).describe_all()["experiments"][0]["variants"],
            results["variants"]);
}

}  // namespace
}  // namespace kiai::test
