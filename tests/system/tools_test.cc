// `kiai experiment` and `kiai data`.
#include <gmock/gmock.h>

#include "data/games/chunk_folder.h"
#include "support/program.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

constexpr const char* kTinyExperiment = R"(
seeds = [1]
[base]
backend = "cpu"
size = 4
blocks = 1
channels = 16
batch = 32
round-rows = 100
rating-games = 2
steps = 4
[rating]
games = 6
visits = 2
anchors = ["builtin"]
[variants.plain]
[variants.'$(no) decay']
weight-decay = 0
)";

int count_final_nets(const Path& directory) {
  int nets = 0;
  std::error_code changing;
  for (const auto& variant :
       std::filesystem::directory_iterator(directory / "variants", changing)) {
    nets += std::filesystem::exists(variant.path() / "seed-1.safetensors") ? 1 : 0;
  }
  return nets;
}

TEST(Experiment, GoesOnAfterAKillTakesNewVariantsAndRefusesChangedOnes) {
  const ScratchDirectory scratch;
  const Path file = scratch.path() / "tiny.toml";
  const Path directory = scratch.path() / "tiny-results";
  const Words experiment{"experiment", file, "--json"};
  write_file_atomically(file, kTinyExperiment);
  {
    const Process killed(kiai(experiment));
    wait_until([&] { return count_final_nets(directory) > 0; });
  }
  const Exit resumed = run(experiment);
  EXPECT_THAT(resumed.err, testing::Not(HasSubstr("Trained plain")));
  EXPECT_EQ(resumed.json().at("variants").at(1).at("name"), "$(no) decay");
  EXPECT_THAT(content_of(directory / "results.md"), HasSubstr("too few seeds"));
  EXPECT_THAT(content_of(directory / "results.svg"), HasSubstr("<svg"));
  EXPECT_EQ(run(experiment).out, resumed.out);

  write_file_atomically(file, kTinyExperiment + std::string("[variants.broken]\nbatch = 1\n"));
  const Exit failed = run(experiment);
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("batch must be at least 2"));
  EXPECT_THAT(failed.out, HasSubstr(R"("result": "failed")"));

  write_file_atomically(file, kTinyExperiment + std::string("batch = 64\n"));
  const Exit refused = run(experiment);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("was trained with batch = 32"));
}

TEST(Data, PlaysRawOutputsThatExportAndImport) {
  const ScratchDirectory scratch;
  const Path games = scratch.path() / "games";
  const Path sgf = scratch.path() / "sgf";
  const Exit played = run({"data", "play", "builtin", games, "--size", "5", "--games", "3",
                           "--simulations", "0", "--threads", "1", "--backend", "cpu"});
  ASSERT_EQ(played.status, 0) << played.err;
  const data::Chunk chunk = data::decode_chunk(content_of(data::list_chunk_files(games).at(0)));
  ASSERT_EQ(chunk.games.size(), 3);
  EXPECT_GT(chunk.row_count(), 0);
  for (const data::GameRecord::Turn& turn : chunk.games[0].turns) {
    EXPECT_EQ(turn.visits, 1);
    EXPECT_NEAR(turn.value, turn.raw_value, 1);
  }

  const nlohmann::json exported = run({"data", "export", games, sgf, "--json"}).json();
  EXPECT_EQ(exported.at("games"), 3);
  EXPECT_EQ(run({"data", "import", sgf, games, "--json"}).json(), exported);
  EXPECT_EQ(run({"data", "import", sgf}).status, 2);
}

}  // namespace
}  // namespace kiai::test
