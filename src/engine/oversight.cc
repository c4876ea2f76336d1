#include "engine/oversight.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "go/shapes.h"

namespace kiai {
namespace {

// Below this share of the policy a move is one that nobody would think of.
constexpr float kLeastThinkable = 1e-4F;
// A self-atari or a filled eye is played only if the net means it, as in a throw-in or a ko.
constexpr float kLeastForOddMove = 0.1F;

bool looks_odd(const Board& board, Point point, Color color) {
  const auto is_own = [&](Point neighbor) { return board.at(neighbor) == color; };
  return std::ranges::all_of(board.neighbors(point), is_own) || is_self_atari(board, point, color);
}

// Best first. The policy of an illegal move is negative.
std::vector<Point> sensible_moves(const Turn& turn) {
  const std::vector<float>& policy = turn.report.policy;
  const Board& board = turn.position.board();
  std::vector<Point> moves;
  for (Point point = 0; point < board.area(); ++point) {
    if (policy[point] < std::max(kLeastThinkable, policy.back())) continue;
    if (policy[point] < kLeastForOddMove && looks_odd(board, point, turn.color())) continue;
    moves.push_back(point);
  }
  std::ranges::stable_sort(moves, [&](Point a, Point b) { return policy[a] > policy[b]; });
  return moves;
}

bool is_near_last_move(const Position& position, Point point) {
  const Move last = position.recent_move(0);
  if (last == kPass || last == kNoMove) return false;
  const BoardSize size = position.size();
  const int across = std::abs(size.x_of(point) - size.x_of(last));
  const int down = std::abs(size.y_of(point) - size.y_of(last));
  return across + down <= 2;
}

}  // namespace

Move choose_noticed_move(const Turn& turn, float oversight, Random& random) {
  const std::vector<Point> moves = sensible_moves(turn);
  if (moves.empty()) return turn.report.best_move;
  std::vector<float> chances;
  float all_overlooked = 1;
  for (const Point move : moves) {
    const float overlooked =
        is_near_last_move(turn.position, move) ? oversight * oversight : oversight;
    chances.push_back(all_overlooked * (1 - overlooked));
    all_overlooked *= overlooked;
  }
  return moves[random.weighted(chances)];
}

}  // namespace kiai
