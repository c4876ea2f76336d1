#include "go/tactics/shapes.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

using enum Color;

TEST(Shapes, SelfAtariAgreesWithPlayingTheMove) {
  Random random(1);
  for (int game = 0; game < 20; ++game) {
    Position position({5, 6}, {});
    for (int turn = 0; turn < 50; ++turn) {
      const Color color = position.to_move();
      position.board().points_of(kEmpty).for_each([&](Point point) {
        Board after = position.board();
        const bool is_lost = after.place(point, color).captured == 0 && after.liberties(point) <= 1;
        ASSERT_EQ(is_self_atari(position.board(), point, color), is_lost)
            << draw(position.board()) << ' ' << point;
      });
      MoveBuffer buffer;
      const std::span<const Move> legal = position.legal_moves(buffer);
      position.play(legal[random.below(static_cast<int>(legal.size()))]);
    }
  }
}

TEST(Shapes, APointIsAmongOwnStonesOnlyIfAllItsNeighboursAre) {
  const Board board = board_from(".X.X XXX. ....");
  EXPECT_TRUE(is_among_own_stones(board, 0, kBlack));
  EXPECT_TRUE(is_among_own_stones(board, 2, kBlack));
  EXPECT_FALSE(is_among_own_stones(board, 2, kWhite));
  EXPECT_FALSE(is_among_own_stones(board, 7, kBlack));
}

TEST(Shapes, OnlyASacrificeThatLeavesOneEyeKills) {
  EXPECT_TRUE(is_killing_sacrifice(board_from(".XX.OX OOOOOX XXXXXX ......"), 0, kBlack));
  EXPECT_FALSE(is_killing_sacrifice(board_from(".XXX.OX OOOOOOX XXXXXXX ......."), 0, kBlack));
  // Its capture would join White's inner stone to the wall.
  EXPECT_FALSE(is_killing_sacrifice(board_from(".X.O. O.XO. XXXO. ....."), 2, kBlack));
}

TEST(Shapes, AGroupWithoutRoomIsDeadUnlessItsWallIsShortOfLiberties) {
  const auto doomed = [](std::string_view diagram) {
    const Board board = board_from(diagram);
    return stones_without_room(board, board.points_of(kBlack)).count();
  };
  EXPECT_EQ(doomed("..OXX. OOO.X. XXXXX."), 4);
  EXPECT_EQ(doomed("...OX. OOOOX. XXXXX."), 0);
  EXPECT_EQ(doomed(".OO. XXXX"), 0);
}

}  // namespace
}  // namespace kiai::test
