#include "go/position.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace kiai {
namespace {

std::uint64_t situation(std::uint64_t board_hash, Color to_move) {
  return (board_hash << 1) | (to_move == Color::kWhite ? 1 : 0);
}

}  // namespace

Position::Position(Board board, const Rules& rules, Color to_move)
    : board_(std::move(board)), rules_(rules), to_move_(to_move) {
  remember();
}

std::uint64_t Position::key() const {
  return situation(board_.hash(), to_move_) ^ scramble(ko_point_ * 4 + std::min(passes_, 2));
}

std::span<const Move> Position::legal_moves(MoveBuffer& buffer) const {
  // Listing the empty points first, without branches, avoids a misprediction at every other point.
  int empty = 0;
  for (Point point = 0; point < board_.area(); ++point) {
    buffer[empty] = point;
    empty += static_cast<int>(board_.at(point) == Color::kEmpty);
  }
  std::size_t count = 0;
  for (int i = 0; i < empty; ++i) {
    if (may_fill(buffer[i])) buffer[count++] = buffer[i];
  }
  buffer[count++] = kPass;
  return {buffer.data(), count};
}

bool Position::may_fill(Point point) const {
  if (point == ko_point_) return false;
  if (board_.is_suicide(point, to_move_)) {
    const auto is_own = [&](Point neighbor) { return board_.at(neighbor) == to_move_; };
    return rules_.suicide && std::ranges::any_of(board_.neighbors(point), is_own) &&
           !repeats_history(point);
  }
  // A board with a stone here can only recur if a stone stood here before.
  return !board_.was_ever_occupied(point) || !repeats_history(point);
}

bool Position::repeats_history(Point point) const {
  if (rules_.ko == KoRule::kSimple) return false;
  const std::uint64_t hash = board_.hash_after(point, to_move_);
  if (!history_filter_[hash % history_filter_.size()]) return false;
  const std::uint64_t next = situation(hash, opponent(to_move_));
  const std::uint64_t ignored = rules_.ko == KoRule::kPositional ? 1 : 0;
  return std::ranges::any_of(
      history_, [&](std::uint64_t earlier) { return (earlier | ignored) == (next | ignored); });
}

void Position::play(Move move) {
  ko_point_ = kNoMove;
  if (move == kPass) {
    ++passes_;
  } else {
    passes_ = 0;
    const Board::Removed removed = board_.place(move, to_move_);
    const int mover = to_move_ == Color::kWhite ? 1 : 0;
    captures_[mover] += removed.captured;
    captures_[1 - mover] += removed.suicided;
    if (removed.captured == 1 && board_.is_lone(move) && board_.liberties(move) == 1) {
      ko_point_ = removed.last_captured;
    }
  }
  std::shift_right(recent_.begin(), recent_.end(), 1);
  recent_[0] = move;
  ++move_count_;
  to_move_ = opponent(to_move_);
  remember();
}

void Position::set_to_move(Color color) {
  if (color == to_move_) return;
  to_move_ = color;
  ko_point_ = kNoMove;
  remember();
}

void Position::remember() {
  history_.push_back(situation(board_.hash(), to_move_));
  history_filter_.set(board_.hash() % history_filter_.size());
}

}  // namespace kiai
