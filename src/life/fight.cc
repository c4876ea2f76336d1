#include "life/fight.h"

#include <vector>

#include "base/random.h"
#include "go/regions.h"
#include "go/tactics/shapes.h"

namespace kiai::life {
namespace {

// The largest shape that leaves only one eye when it is captured has six stones.
constexpr int kLargestSacrifice = 6;

// The points of each node.
std::vector<go::PointSet> split_into_nodes(const Problem& problem, const go::Board& board) {
  std::vector<go::PointSet> parts;
  go::PointSet singles = problem.region;
  const go::PointSet vital = problem.vital & board.points_of(problem.defender);
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    const go::PointSet stones = board.points_of(color) & problem.region;
    go::for_each_region(board.geometry(), stones, [&](const go::PointSet& chain) {
      const bool is_whole_stake = vital.any() && (vital - chain).none();
      if (chain.count() <= kLargestSacrifice && !is_whole_stake) return;
      parts.push_back(chain);
      singles -= chain;
    });
  }
  singles.for_each([&](go::Point point) { parts.push_back(go::just(point)); });
  return parts;
}

// The chain at `stone` if it has neither a liberty nor an anchor, and otherwise nothing.
Nodes smothered_chain(const Fight& fight, const State& state, Side side, Nodes stone) {
  const Nodes empty = fight.empty(state);
  Nodes chain = stone;
  for (Nodes front = stone; front != 0; chain |= front) {
    const Nodes next = fight.around(front);
    if (((next & empty) | (front & fight.anchors[side])) != 0) return 0;
    front = next & state.stones[side] & ~chain;
  }
  return chain;
}

}  // namespace

go::PointSet diagonals_of(go::BoardSize size, go::Point point) {
  go::PointSet found;
  for (const int x : {size.x_of(point) - 1, size.x_of(point) + 1}) {
    for (const int y : {size.y_of(point) - 1, size.y_of(point) + 1}) {
      if (x >= 0 && x < size.width && y >= 0 && y < size.height) found.set(size.point(x, y));
    }
  }
  return found;
}

std::uint64_t State::key() const {
  const std::uint64_t rest = std::countr_zero(ko) | mover << 8 | prover << 9 |
                             static_cast<int>(prover_passed) << 10 | threats << 12 |
                             (threats > 0 ? threat_holder << 11 : 0);
  return derive_seed(derive_seed(stones[0], stones[1]), rest);
}

std::optional<Fight> Fight::of(const Problem& problem, const go::Position& now) {
  const go::Board& board = now.board();
  const go::Geometry& geometry = board.geometry();
  const std::vector<go::PointSet> parts = split_into_nodes(problem, board);
  if (parts.size() > kMaxNodes) return std::nullopt;
  const int count = static_cast<int>(parts.size());
  const auto nodes_of = [&](const go::PointSet& set) {
    Nodes found = 0;
    for (int node = 0; node < count; ++node) found |= (parts[node] & set).any() ? only(node) : 0;
    return found;
  };
  const go::PointSet& defenders = board.points_of(problem.defender);
  const go::PointSet& attackers = board.points_of(go::opponent(problem.defender));
  const go::PointSet friends = problem.safe & defenders;

  Fight fight;
  fight.start.stones = {nodes_of(defenders), nodes_of(attackers)};
  fight.start.mover = now.to_move() == problem.defender ? kDefender : kAttacker;
  if (now.ko_point() != go::kNoMove) fight.start.ko = nodes_of(go::just(now.ko_point()));
  fight.all = nodes_of(problem.region);
  fight.vital = nodes_of(problem.vital & defenders);
  fight.fringe = nodes_of(problem.fringe);
  fight.exits = nodes_of(problem.exits);
  // All the board beyond the region is the attacker's, except for the defender's safe stones.
  fight.anchors = {nodes_of(geometry.around(friends)),
                   nodes_of(geometry.around(geometry.all_points() - problem.region - friends))};
  for (int node = 0; node < count; ++node) {
    const go::Point point = fight.points[node] = parts[node].lowest();
    fight.neighbors[node] = nodes_of(geometry.around(parts[node])) & ~only(node);
    if (parts[node].count() > 1) fight.merged |= only(node);
    if (geometry.neighbors(point).size() < 4) fight.on_edge |= only(node);
    const go::PointSet corners = diagonals_of(board.size(), point);
    fight.diagonals[node] = nodes_of(corners);
    fight.lost_diagonals[node] = (corners & problem.safe & attackers).count();
  }
  return fight;
}

std::optional<State> Fight::play(const State& state, int node) const {
  const Side side = state.mover;
  State next = state;
  if (state.ko == only(node)) {
    if (state.threat_holder != side || state.threats == 0) return std::nullopt;
    --next.threats;
  }
  next.mover = other(side);
  next.ko = 0;
  next.prover_passed = false;
  next.stones[side] |= only(node);
  Nodes captured = 0;
  for_each_node(neighbors[node] & state.stones[next.mover], [&](int enemy) {
    captured |= smothered_chain(*this, next, next.mover, only(enemy));
  });
  if (captured == 0) {
    if (smothered_chain(*this, next, side, only(node)) != 0) return std::nullopt;
    return next;
  }
  next.stones[next.mover] &= ~captured;
  const bool is_ko = (neighbors[node] & ~next.stones[next.mover]) == captured &&
                     captured == first_of(captured & ~merged) && (anchors[side] & only(node)) == 0;
  if (is_ko) next.ko = captured;
  return next;
}

// When both sides pass, the ko threats are gone: a prover who can wait that long removes them
// before it starts the ko. That is why bent four in the corner is dead.
std::optional<State> Fight::pass(const State& state) {
  State next = state;
  next.mover = other(state.mover);
  next.ko = 0;
  next.prover_passed = false;
  if (state.prover_passed) next.threats = 0;
  if (state.mover != state.prover || state.ko != 0) return next;
  if (state.threats == 0 || state.threat_holder == state.prover) return std::nullopt;
  next.prover_passed = true;
  return next;
}

}  // namespace kiai::life
