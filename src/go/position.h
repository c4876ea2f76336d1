// A board with everything the rules need to go on: the turn, ko, passes and earlier boards.
// Assigning over a position of the same size allocates only when the history has outgrown it.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "go/board.h"
#include "go/rules.h"

namespace kiai {

// Room for every point and the pass.
using MoveBuffer = std::array<Move, kMaxArea + 1>;

class Position {
 public:
  static constexpr int kRecentMoves = 5;

  Position(BoardSize size, const Rules& rules) : Position(Board(size), rules, Color::kBlack) {}
  // Starts from set-up stones, with no history.
  Position(Board board, const Rules& rules, Color to_move);

  const Board& board() const { return board_; }
  BoardSize size() const { return board_.size(); }
  const Rules& rules() const { return rules_; }
  Color to_move() const { return to_move_; }
  int move_count() const { return move_count_; }
  // Stones of the other colour that have left the board.
  int captures(Color color) const { return captures_[color == Color::kWhite ? 1 : 0]; }
  // 0 is the last move; kNoMove before the first.
  Move recent_move(int turns_ago) const { return recent_[turns_ago]; }
  // After two passes in a row. Play may still go on.
  bool is_over() const { return passes_ >= 2; }

  // Equal for positions with the same stones, turn, ko point and passes, however they arose.
  std::uint64_t key() const;

  bool is_legal(Move move) const {
    return move == kPass || (board_.at(move) == Color::kEmpty && may_fill(move));
  }
  // In point order, then the pass.
  std::span<const Move> legal_moves(MoveBuffer& buffer) const;

  // Takes a pass or an empty point. Ko and suicide bans are not checked: records contain both.
  void play(Move move);

  void set_to_move(Color color);
  void set_rules(const Rules& rules) { rules_ = rules; }

 private:
  bool may_fill(Point point) const;
  bool repeats_history(Point point) const;
  void remember();

  Board board_;
  Rules rules_;
  Color to_move_;
  Point ko_point_ = kNoMove;
  int passes_ = 0;
  int move_count_ = 0;
  std::array<int, 2> captures_{};
  std::array<Move, kRecentMoves> recent_{kNoMove, kNoMove, kNoMove, kNoMove, kNoMove};
  std::vector<std::uint64_t> history_;  // Board hashes, with the player to move in the low bit.
  std::bitset<2048> history_filter_;    // Rules out most repetitions without a scan.
};

}  // namespace kiai
