#include "endgame/judgement.h"

#include <utility>

#include "go/tactics/life.h"
#include "go/tactics/shapes.h"

namespace kiai::endgame {
namespace {

// A chain whose fate hangs on who moves first stays alive, as the players left it.
constexpr float kDeadBelow = -0.15F;

}  // namespace

float mean_ownership(const std::vector<float>& ownership, const go::PointSet& points,
                     go::Color color) {
  float total = 0;
  points.for_each([&](go::Point point) { total += ownership[point]; });
  return go::sign_of(color) * total / points.count();
}

go::PointSet chains_holding_less(const go::Board& board, const std::vector<float>& ownership,
                                 float least) {
  go::PointSet stones;
  go::for_each_chain(board, [&](const go::PointSet& chain, go::Color color) {
    if (mean_ownership(ownership, chain, color) < least) stones |= chain;
  });
  return stones;
}

Judgement judge_by_ownership(const go::Board& board, std::vector<float> ownership) {
  const go::Ownership pass_alive = go::pass_alive_area(board, false);
  for (go::Point point = 0; point < board.area(); ++point) {
    if (pass_alive[point] != go::Color::kEmpty) ownership[point] = go::sign_of(pass_alive[point]);
  }
  const go::PointSet dead = chains_holding_less(board, ownership, kDeadBelow);
  return {std::move(ownership), dead};
}

}  // namespace kiai::endgame
