#include "go/tactics/ladder.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "base/random.h"
#include "go/random_play.h"
#include "go/tactics/naive_ladders.h"
#include "support/boards.h"

namespace kiai::test {
namespace {

using namespace go;

std::string vertices_of(const PointSet& points, BoardSize size) {
  std::string text;
  for (Point point = 0; point < size.area(); ++point) {
    if (points[point]) text += (text.empty() ? "" : " ") + format_move(point, size);
  }
  return text;
}

// Black to move can chase C3 to the top right with C4.
Position before_ladder(std::string_view more_moves, int side = 13) {
  Position position({side, side}, {});
  play(position, "B3 C3 C2 pass D2 pass");
  play(position, more_moves);
  return position;
}

TEST(Ladder, WorksUnlessAStoneIsInItsPath) {
  struct Case {
    const char* moves;
    const char* stones;
    const char* black_starts;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"", "C3", "C4"},
           {"C4", "C3", ""},
           {"C4 D3", "C3 D3", "E3"},
           {"pass K10", "", ""},
           {"pass K10 C4", "", ""},
           {"pass K4", "C3", "C4"},  // Beside the path.
       }) {
    const Position position = before_ladder(c.moves);
    const Ladders ladders = read_ladders(position.board(), kNoMove);
    EXPECT_EQ(vertices_of(ladders.stones, position.size()), c.stones) << c.moves;
    EXPECT_EQ(vertices_of(ladders.black_starts, position.size()), c.black_starts) << c.moves;
    EXPECT_TRUE(ladders.white_starts.none());
  }
}

TEST(Ladder, CannotStartOnTheKoPoint) {
  const Position position = before_ladder("");
  EXPECT_TRUE(read_ladders(position.board(), kNoMove).stones.any());
  EXPECT_EQ(read_ladders(position.board(), move_at("C4", position.size())), Ladders{});
}

TEST(Ladder, ADoubleKoIsNoEscape) {
  const Board board = board_from(".O. OXO XXX .X.");
  EXPECT_EQ(vertices_of(read_ladders(board, kNoMove).stones, board.size()), "B4 A3 C3");
}

TEST(Ladder, AgreesWithAPlainReaderInRandomGames) {
  Random random(5);
  std::size_t caught = 0;
  for (int game = 0; game < 24; ++game) {
    const BoardSize size =
        game == 0 ? BoardSize{19, 19} : BoardSize{2 + random.below(8), 2 + random.below(8)};
    Position position(size, {.ko = KoRule::kSimple});
    MoveBuffer buffer;
    Ladders previous;
    for (int turn = 0; turn < std::min(2 * size.area(), 120); ++turn) {
      const std::span<const Move> legal = position.legal_moves(buffer);
      position.play(legal[random.below(static_cast<int>(legal.size()))]);
      const Board& board = position.board();
      const Ladders expected = NaiveLadders::read(board, position.ko_point());
      ASSERT_EQ(read_ladders(board, position.ko_point()), expected) << draw(board);
      ASSERT_EQ(recall_ladders(position, 1), previous) << draw(board);
      if (random.chance(0.5)) {
        ASSERT_EQ(recall_ladders(position, 0), expected) << draw(board);
      }
      previous = expected;
      caught += expected.stones.count();
    }
  }
  EXPECT_GT(caught, 5'000);
}

// Siblings share most verdicts, so each would be given another's if a reading overlooked a point.
TEST(Ladder, IsReadAnewAfterAnyMoveThatMatters) {
  Random random(6);
  int changed = 0;
  for (int game = 0; game < 60; ++game) {
    const BoardSize size{4 + random.below(6), 4 + random.below(6)};
    Position parent(size, {.ko = KoRule::kSimple});
    for (int turn = size.area() / 3 + random.below(size.area() / 2); turn > 0; --turn) {
      parent.play(random_stone(parent, random, true));
    }
    const Ladders before = read_ladders(parent.board(), kNoMove);
    MoveBuffer buffer;
    for (const Move move : parent.legal_moves(buffer)) {
      Position child = parent;
      child.play(move);
      const Ladders expected = NaiveLadders::read(child.board(), kNoMove);
      ASSERT_EQ(read_ladders(child.board(), kNoMove), expected) << draw(child.board());
      changed += static_cast<int>(expected != before);
    }
  }
  EXPECT_GT(changed, 500);
}

TEST(Ladder, DependsOnTheShapeOfTheBoard) {
  for (int height = 4; height <= kMaxSide; ++height) {
    // The chase runs down the board, and on the taller ones it meets the white stone.
    Board board({kMaxSide, height});
    for (const Point point : {2, kMaxSide + 1, 3}) board.place(point, Color::kBlack);
    board.place(kMaxSide + 2, Color::kWhite);
    if (height > 10) board.place(board.size().point(11, 10), Color::kWhite);
    EXPECT_EQ(read_ladders(board, kNoMove), NaiveLadders::read(board, kNoMove)) << draw(board);
  }
}

TEST(Ladder, ThreadsThatReadAtOnceGetTheSameVerdicts) {
  Random random(7);
  Position position({9, 9}, {});
  std::vector<std::pair<Board, Ladders>> cases;
  for (int turn = 0; turn < 80; ++turn) {
    position.play(random_stone(position, random, true));
    cases.emplace_back(position.board(), NaiveLadders::read(position.board(), kNoMove));
  }
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 20; ++round) {
        for (const auto& [board, known] : cases) ASSERT_EQ(read_ladders(board, kNoMove), known);
      }
    });
  }
}

TEST(LadderGuard, BansOnlyLongFutileLadders) {
  struct Case {
    const char* what;
    const char* moves;
    int side;
    const char* futile;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"a lost run", "C4", 13, "D3"},
           {"the same, further on", "C4 D3 E3 D4 D5", 13, "E4"},
           {"the same, left for a while", "C4 B12 B13 C13 A12 C11 B11 D12 pass", 13, "D3"},
           {"a ko threat", "C4 B12 B13 C13 A12 C11 B11 D12 C12", 13, ""},
           {"a short sacrifice", "C4", 5, ""},
           {"a run to safety", "pass K10 C4", 13, ""},
           {"a working chase", "C4 D3 E3 D4", 13, ""},
           {"a first atari", "pass K10", 13, ""},
           {"a second atari", "pass K10 C4 D3", 13, ""},
           {"a broken chase", "pass K10 C4 D3 E3 D4", 13, "D5"},
           {"a short chase", "pass G6 C4 D3 E3 D4", 13, ""},
       }) {
    const Position position = before_ladder(c.moves, c.side);
    EXPECT_EQ(vertices_of(futile_ladder_moves(position), position.size()), c.futile) << c.what;
  }
}

}  // namespace
}  // namespace kiai::test
