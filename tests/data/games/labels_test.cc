// A teacher's labels, in chunks and in rows.
#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "base/io/files.h"
#include "data/compression.h"
#include "data/import/sgf_games.h"
#include "data/sample_games.h"
#include "net/inputs/extended_codec.h"
#include "net/inputs/leela_codec.h"
#include "support/rows.h"

namespace kiai::test {
namespace {

using namespace data;

using testing::Each;
using testing::ElementsAre;

int version_of(const Chunk& chunk) { return decompress(encode_chunk(chunk), kMaxChunkBytes)[8]; }

Rows rows_for(const std::shared_ptr<const net::Codec>& codec, const GameRecord& game) {
  Rows rows{game.size, RowLayout(codec)};
  rows.append(game);
  return rows;
}

std::vector<float> scalars(Rows& rows, int row, const char* target) {
  const std::span<float> values = target_scalars(rows, row, target);
  return {values.begin(), values.end()};
}

TEST(Labels, SurviveARoundTripAndOnlyTheyNeedVersion3) {
  Chunk chunk = sample_chunk();
  EXPECT_EQ(version_of(chunk), 2);
  chunk.games.push_back(labelled_game());
  chunk.games.push_back(labelled_game());
  chunk.games.back().labels->points.clear();
  EXPECT_EQ(version_of(chunk), 3);
  EXPECT_EQ(decode_chunk(encode_chunk(chunk)), chunk);
}

TEST(Labels, Version3StillOpens) {
  const Path file = Path(KIAI_SOURCE_DIR) / "tests/samples/chunk-v3.zst";
  EXPECT_EQ(decode_chunk(read_file(file, kMaxChunkBytes)),
            (Chunk{0, 0, "size = 3\n", {labelled_game(), sample_game()}}));
}

TEST(Labels, AreNeverDroppedByTheLayoutOfUploads) {
  GameRecord game = sample_game();
  game.labels = labelled_game().labels;
  std::string bytes;
  EXPECT_THROW(append_record(bytes, game), Error);
}

TEST(Labels, OutOfRangeOrTooFewAreRefused) {
  const std::vector<std::function<void(GameRecord&)>> faults{
      [](GameRecord& game) { game.labels->chances[0] = {0.8F, 0.8F}; },
      [](GameRecord& game) { game.labels->chances[5].loss = -0.1F; },
      [](GameRecord& game) { game.labels->chances[1].win = std::nanf(""); },
      [](GameRecord& game) { game.labels->points[2].lead = std::nanf(""); },
      [](GameRecord& game) { game.labels->points[2].score = 1e9F; },
      [](GameRecord& game) { game.labels->ownership[7] = Labels::kFullyOwned + 1; },
      [](GameRecord& game) { game.labels->ownership.pop_back(); },
      [](GameRecord& game) { game.rules.tax = static_cast<go::Tax>(3); },
      [](GameRecord& game) { game.rules.scoring = go::Scoring::kTerritory; }};  // With a button.
  for (std::size_t i = 0; i < faults.size(); ++i) {
    GameRecord game = labelled_game();
    faults[i](game);
    const std::string bytes = encode_chunk({.games = {game}});
    EXPECT_THROW(decode_chunk(bytes), Error) << i;
  }
}

// Row 2 is White's, and follows a turn without a label. Row 3 is Black's.
TEST(Labels, AreTheTargetsInPlaceOfTheGamesEnd) {
  Rows rows = rows_for(net::extended::codec(), labelled_game());
  EXPECT_THAT(scalars(rows, 2, "value"), ElementsAre(0.25F, 0.25F, 0.5F));
  EXPECT_THAT(scalars(rows, 2, "score"), ElementsAre(12));
  EXPECT_THAT(scalars(rows, 2, "lead"), ElementsAre(22));
  EXPECT_THAT(scalars(rows, 2, "short-value"), Each(0));
  EXPECT_EQ(target_grid(rows, 2, "ownership")[0], 64 - 42);
  EXPECT_EQ(target_grid(rows, 2, "ownership")[1], 64);
  EXPECT_EQ(target_grid(rows, 3, "ownership")[0], 43);
  EXPECT_EQ(target_grid(rows, 3, "ownership")[1], 0);
}

TEST(Labels, TeachOtherNetsWhatTheirOutputsAreReadAs) {
  Rows basic = rows_for(net::native::codec(), labelled_game());
  EXPECT_THAT(scalars(basic, 2, "score"), ElementsAre(22));
  Rows leela = rows_for(net::leela_codec(1, 3), labelled_game());
  EXPECT_THAT(scalars(leela, 3, "value"), ElementsAre(0.125F));
}

TEST(Labels, ThatTheTeacherLacksLeaveTheTargetsOfTheGamesEnd) {
  GameRecord game = sample_game();
  game.labels.emplace();
  const Rows taught = rows_for(net::extended::codec(), game);
  const Rows untaught = rows_for(net::extended::codec(), sample_game());
  EXPECT_EQ(taught.scalars, untaught.scalars);
  EXPECT_EQ(taught.grids, untaught.grids);
}

TEST(ExtendedRows, HaveTheirPlayedHeadsWhereTheCodecReads) {
  std::map<std::string_view, int> firsts;
  int next = 0;
  for (const Target& target : targets_for(*net::extended::codec())) {
    if (target.head == Head::kAuxiliary) break;
    firsts[target.name] = std::exchange(next, next + target.outputs().vector);
  }
  EXPECT_EQ(firsts.at("score"), net::native::kScore);
  EXPECT_EQ(firsts.at("lead"), net::extended::kLead);
  EXPECT_EQ(firsts.at("value-error"), net::extended::kValueError);
  EXPECT_EQ(firsts.at("score-error"), net::extended::kScoreError);
  EXPECT_EQ(next, net::extended::kVectorOutputs);
}

TEST(ExtendedRows, SometimesHideTheLastMove) {
  int hidden = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Rows rows = rows_for(net::extended::codec(), sample_game(0.5F, seed));
    if ((input_word(rows, 1, 1) >> net::native::kLastMove & 1) == 0) ++hidden;
  }
  EXPECT_NEAR(hidden, 20, 15);
}

TEST(StoredGames, AreWrittenAsSgfUpToTheEncore) {
  GameRecord game{.size = {3, 3}, .rules = {.scoring = go::Scoring::kTerritory}};
  for (const go::Move move : std::array<go::Move, 4>{4, go::kPass, go::kPass, 0}) {
    game.add_turn(move, 1, 0, 0);
  }
  EXPECT_THAT(write_sgf_game(game), testing::EndsWith(";B[bb];W[];B[])"));
}

}  // namespace
}  // namespace kiai::test
