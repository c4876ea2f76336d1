#include "endgame/judgement.h"

#include <utility>

#include "go/life.h"
#include "go/shapes.h"

namespace kiai {
namespace {

// A chain whose fate hangs on who moves first stays alive, as the players left it.
constexpr float kDeadBelow = -0.15F;

}  // namespace

float mean_ownership(const std::vector<float>& ownership, const PointSet& points, Color color) {
  float total = 0;
  points.for_each([&](Point point) { total += ownership[point]; });
  return sign_of(color) * total / points.count();
}

PointSet chains_holding_less(const Board& board, const std::vector<float>& ownership, float least) {
  PointSet stones;
  for_each_chain(board, [&](const PointSet& chain, Color color) {
    if (mean_ownership(ownership, chain, color) < least) stones |= chain;
  });
  return stones;
}

Judgement judge_by_ownership(const Board& board, std::vector<float> ownership) {
  const Ownership pass_alive = pass_alive_area(board, false);
  for (Point point = 0; point < board.area(); ++point) {
    if (pass_alive[point] != Color::kEmpty) ownership[point] = sign_of(pass_alive[point]);
  }
  const PointSet dead = chains_holding_less(board, ownership, kDeadBelow);
  return {std::move(ownership), dead};
}

}  // namespace kiai
