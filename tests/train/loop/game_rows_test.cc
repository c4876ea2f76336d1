#include "train/loop/game_rows.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "net/inputs/extended_codec.h"
#include "support/games.h"

namespace kiai::train {
namespace {

class ExpanderTest : public testing::Test {
 protected:
  ExpanderTest() {
    Random random(1);
    for (int i = 0; i < 30; ++i) {
      const go::BoardSize size = i % 3 == 0 ? go::BoardSize{5, 4} : go::BoardSize{7, 7};
      chunk.games.push_back(test::random_game(size, 10, random));
    }
  }

  std::vector<GameRows> pieces(int threads, data::RowRange games) const {
    std::vector<GameRows> all;
    const Expander expander{.layout = layout, .piece_rows = 95, .threads = threads};
    expander.expand(chunk, games, [&](GameRows piece) {
      all.push_back(std::move(piece));
      return true;
    });
    return all;
  }

  data::RowLayout layout{net::extended::codec()};
  data::Chunk chunk{.first_game = 100, .first_row = 5000};
};

TEST_F(ExpanderTest, PiecesEndWithTheGameThatFillsThem) {
  std::vector<std::array<std::int64_t, 3>> ends;
  for (const GameRows& piece : pieces(1, {103, 127})) {
    ends.push_back({piece.count(), piece.games_after, piece.rows_after});
  }
  EXPECT_EQ(ends, (decltype(ends){{100, 113, 5130}, {100, 123, 5230}, {40, 127, 5270}}));
}

TEST_F(ExpanderTest, ANetThatIsNotToldTheRulesGetsOnlyPlainGames) {
  chunk.games[1].rules.tax = go::Tax::kAll;
  EXPECT_EQ(pieces(1, {100, 103}).at(0).count(), 30);
  layout = data::RowLayout(net::native::codec());
  EXPECT_EQ(pieces(1, {100, 103}).at(0).count(), 20);
  EXPECT_EQ(pieces(1, {100, 103}).at(0).rows_after, 5030);
}

TEST_F(ExpanderTest, SeveralThreadsWriteTheRowsOfOne) {
  const GameRows piece = pieces(4, {0, 110}).at(0);
  ASSERT_EQ(piece.parts.size(), 2);
  for (const GameRows::Part& part : piece.parts) {
    data::Rows expected{part.rows.size, layout};
    for (const data::GameRecord& game : std::span(chunk.games).first(10)) {
      if (game.size == expected.size) expected.append(game);
    }
    EXPECT_EQ(part.rows.grids, expected.grids);
    EXPECT_EQ(part.rows.scalars, expected.scalars);
  }
}

TEST_F(ExpanderTest, AnIllegalMoveIsReportedFromAnyThread) {
  for (data::GameRecord& game : chunk.games) game.turns[1].move = game.turns[0].move;
  EXPECT_THAT([&] { pieces(4, {0, 130}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("illegal move")));
}

}  // namespace
}  // namespace kiai::train
