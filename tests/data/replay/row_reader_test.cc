// Stored games as batches of arrays.
#include "data/replay/row_reader.h"

#include <gmock/gmock.h>

#include <numeric>

#include "base/io/scratch_directory.h"
#include "data/games/chunk.h"
#include "support/games.h"

namespace kiai::test {
namespace {

class StoredRows : public testing::Test {
 protected:
  static constexpr int kChunks = 12;
  static constexpr int kRowsAGame = 10;

  // Each chunk has a game on a square and one on a rectangle.
  StoredRows() {
    Random random(1);
    for (int i = 0; i < kChunks; ++i) {
      data::Chunk chunk;
      chunk.games.push_back(random_game({5, 5}, kRowsAGame, random));
      chunk.games.push_back(random_game({4, 3}, kRowsAGame, random));
      games.insert(games.end(), chunk.games.begin(), chunk.games.end());
      files.push_back(scratch.path() / (std::to_string(i) + ".zst"));
      write_file_atomically(files.back(), data::encode_chunk(chunk));
    }
  }

  // Each row's planes and policy.
  std::vector<std::vector<float>> read(const data::RowReaderConfig& config) const {
    std::vector<std::vector<float>> rows;
    data::RowReader reader(files, layout, config);
    while (const std::optional<data::RowArrays> batch = reader.next()) {
      EXPECT_LE(reader.buffered_rows(), config.shuffle_rows + 2 * (config.batch + kRowsAGame));
      const int area = batch->size.area();
      for (int i = 0; i < batch->count; ++i) {
        const auto planes = batch->planes.begin() + i * layout.planes * area;
        const auto policy = batch->targets.front().values.begin() + i * (area + 1);
        std::vector<float>& row = rows.emplace_back(planes, planes + layout.planes * area);
        row.insert(row.end(), policy, policy + area + 1);
      }
    }
    return rows;
  }

  ScratchDirectory scratch;
  data::RowLayout layout{net::native::codec()};
  std::vector<data::GameRecord> games;
  std::vector<Path> files;
};

TEST_F(StoredRows, TurnedRowsAreWhatTheCodecEncodesAndThePlayedMove) {
  for (const data::GameRecord& game : {games[0], games[1]}) {
    data::Rows rows{game.size, layout};
    rows.append(game);
    const go::Geometry& geometry = go::Geometry::of(game.size);
    const int area = game.size.area();
    go::Position position = game.start();
    for (int turn = 0; turn < kRowsAGame; ++turn) {
      const int symmetry = turn % geometry.symmetry_count();
      data::RowArrays arrays(layout, game.size, 1);
      arrays.set(0, rows, turn, symmetry);

      std::vector<std::uint32_t> words(area);
      std::vector<float> globals(layout.globals);
      go::MoveBuffer buffer;
      layout.codec->encode(position, position.legal_moves(buffer), symmetry, {}, {words, globals});
      for (int i = 0; i < layout.planes * area; ++i) {
        ASSERT_EQ(arrays.planes[i], words[i % area] >> (i / area) & 1);
      }
      EXPECT_EQ(arrays.globals, globals);
      const go::Move move = game.turns[turn].move;
      std::vector<float> policy(area + 1);
      policy[move == go::kPass ? area : geometry.symmetry(symmetry)[move]] = 1;
      EXPECT_THAT(arrays.targets.front().values, testing::Pointwise(testing::FloatEq(), policy));
      position.play(move);
    }
  }
}

TEST_F(StoredRows, AShuffledPassHasEachRowOnceWhateverTheThreads) {
  auto in_order = read({.batch = 7, .shuffle_rows = 0, .turns_rows = false});
  auto shuffled = read({.batch = 7, .shuffle_rows = 30, .turns_rows = false});
  EXPECT_EQ(in_order.size(), 2 * kChunks * kRowsAGame);
  EXPECT_NE(shuffled, in_order);
  EXPECT_EQ(shuffled, read({.batch = 7, .shuffle_rows = 30, .turns_rows = false, .threads = 3}));
  EXPECT_NE(shuffled, read({.batch = 7, .shuffle_rows = 30, .turns_rows = false, .seed = 1}));
  std::ranges::sort(in_order);
  std::ranges::sort(shuffled);
  EXPECT_EQ(shuffled, in_order);
}

TEST_F(StoredRows, OtherBoardsAreLeftOut) {
  EXPECT_EQ(read({.size = go::BoardSize{4, 3}}).size(), kChunks * kRowsAGame);
}

TEST_F(StoredRows, ADamagedChunkIsNamed) {
  write_file_atomically(files[3], "no games");
  EXPECT_THAT([&] { read({}); }, testing::ThrowsMessage<Error>(testing::HasSubstr("3.zst")));
}

}  // namespace
}  // namespace kiai::test
