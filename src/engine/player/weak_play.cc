#include "engine/player/weak_play.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "go/tactics/shapes.h"

namespace kiai::engine {
namespace {

// Below this share of the policy a move is one that nobody would think of.
constexpr float kLeastThinkable = 1e-4F;
// A self-atari or a filled eye is played only if the net means it, as in a throw-in or a ko.
constexpr float kLeastForOddMove = 0.1F;

bool looks_odd(const go::Board& board, go::Point point, go::Color color) {
  return go::is_among_own_stones(board, point, color) || go::is_self_atari(board, point, color);
}

// Best first. The policy of an illegal move is negative.
std::vector<go::Point> sensible_moves(const Turn& turn) {
  const std::vector<float>& policy = turn.report.policy;
  const go::Board& board = turn.position.board();
  std::vector<go::Point> moves;
  for (go::Point point = 0; point < board.area(); ++point) {
    if (policy[point] < std::max(kLeastThinkable, policy.back())) continue;
    if (policy[point] < kLeastForOddMove && looks_odd(board, point, turn.color())) continue;
    moves.push_back(point);
  }
  std::ranges::stable_sort(moves, [&](go::Point a, go::Point b) { return policy[a] > policy[b]; });
  return moves;
}

bool is_near_last_move(const go::Position& position, go::Point point) {
  const go::Move last = position.recent_move(0);
  if (last == go::kPass || last == go::kNoMove) return false;
  const go::BoardSize size = position.size();
  const int across = std::abs(size.x_of(point) - size.x_of(last));
  const int down = std::abs(size.y_of(point) - size.y_of(last));
  return across + down <= 2;
}

}  // namespace

go::Move choose_noticed_move(const Turn& turn, float miss_chance, Random& random) {
  const std::vector<go::Point> moves = sensible_moves(turn);
  if (moves.empty()) return turn.report.best_move;
  std::vector<float> chances;
  float all_overlooked = 1;
  for (const go::Point move : moves) {
    const float overlooked =
        is_near_last_move(turn.position, move) ? miss_chance * miss_chance : miss_chance;
    chances.push_back(all_overlooked * (1 - overlooked));
    all_overlooked *= overlooked;
  }
  return moves[random.weighted(chances)];
}

}  // namespace kiai::engine
