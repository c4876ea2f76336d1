// Chooses the group, the region of its fight, and the stones that count as alive around it.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "go/notation.h"
#include "go/regions.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"
#include "life/fight.h"
#include "life/solver.h"

namespace kiai::life {
namespace {

using go::PointSet;

// Stones that are shut in with no more empty points than this take part in the fight.
constexpr int kSmallYard = 5;

PointSet pass_alive_stones(const go::Board& board) {
  const go::Ownership owners = go::pass_alive_area(board, false);
  PointSet stones;
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    stones |= board.points_of(color) & go::points_owned(owners, color);
  }
  return stones;
}

// A board from the defender's side.
class Surroundings {
 public:
  Surroundings(const go::Board& board, go::Color defender)
      : board_(board),
        geometry_(board.geometry()),
        defender_(defender),
        empty_(board.points_of(go::Color::kEmpty) & geometry_.all_points()),
        own_(board.points_of(defender)),
        enemy_(board.points_of(go::opponent(defender))),
        settled_(pass_alive_stones(board)) {}

  // The chains that are linked to the stone's by shared liberties, or across stones that are short
  // of liberties.
  PointSet group_at(go::Point stone) const {
    PointSet weak;
    enemy_.for_each([&](go::Point point) {
      if (board_.liberties(point) <= 2 && is_shut_in(go::chain_at(board_, point))) weak.set(point);
    });
    for (PointSet group = go::chain_at(board_, stone);;) {
      const PointSet beside = geometry_.around(group);
      const PointSet links = (beside & empty_) | geometry_.flood(beside & weak, weak);
      const PointSet grown = geometry_.flood(group | (geometry_.around(links) & own_), own_);
      if (grown == group) return group;
      group = grown;
    }
  }

  // The empty points within `steps` that are nearer to the group than to any of the `walls`.
  PointSet room_of(const PointSet& group, PointSet walls, int steps) const {
    const PointSet open = empty_ | (enemy_ - walls);
    PointSet ours = group;
    for (int step = 0; step < steps; ++step) {
      walls |= (geometry_.around(walls) & open) - ours;
      ours |= (geometry_.around(ours) & open) - walls;
    }
    return ours & empty_;
  }

  Problem problem_at(go::Point stone) const {
    Problem problem{defender_, group_at(stone)};
    problem.vital = go::chain_at(board_, stone);
    const PointSet near = near_points(problem.group);
    const PointSet low = low_lines();
    const PointSet far = near | (geometry_.around(near & low) & empty_ & low);
    // The second round takes in what lies behind the weak stones of the first.
    problem.region = with_weak_stones(with_weak_stones(with_small_yards(far)));
    problem.fringe = far - with_small_yards(near);
    const PointSet beside = geometry_.around(problem.region) - problem.region;
    problem.safe = geometry_.flood(beside & enemy_, enemy_);
    go::for_each_region(geometry_, own_ - problem.region, [&](const PointSet& chain) {
      if ((chain & beside).any() && is_strong_friend(chain, problem.region)) problem.safe |= chain;
    });
    problem.exits = exits_of(problem.region);
    problem.board_hash = board_.hash();
    return problem;
  }

 private:
  // Whether each of an enemy chain's liberties is next to one of the defender's stones.
  bool is_shut_in(const PointSet& chain) const {
    return (go::liberties_of(board_, chain) - geometry_.around(own_)).none() &&
           (chain & settled_).none();
  }

  PointSet low_lines() const {
    PointSet edge;
    geometry_.all_points().for_each([&](go::Point point) {
      if (geometry_.neighbors(point).size() < 4) edge.set(point);
    });
    return edge | geometry_.around(edge);
  }

  // Two steps from the group, and further where no enemy is as near.
  PointSet near_points(const PointSet& group) const {
    PointSet near = group;
    for (int step = 0; step < 2; ++step) near |= geometry_.around(near) & empty_;
    const PointSet room = room_of(group, enemy_, 4);
    return near | room | (geometry_.around(room) & empty_);
  }

  // Adds the corners of the eye space, and enemy groups that are shut in themselves.
  PointSet with_small_yards(PointSet region) const {
    const PointSet beside = geometry_.around(region);
    go::for_each_region(geometry_, (empty_ | enemy_) - region, [&](const PointSet& yard) {
      const bool is_small = (yard & empty_).count() <= kSmallYard && (yard & settled_).none();
      if (is_small && (yard & beside).any()) region |= yard;
    });
    return region;
  }

  // Adds the neighbouring chains that could be captured, with their liberties.
  PointSet with_weak_stones(const PointSet& region) const {
    PointSet added;
    const PointSet beside = geometry_.around(region);
    go::for_each_chain(board_, [&](const PointSet& chain, go::Color color) {
      if ((chain & beside).none() || (chain & (region | settled_)).any()) return;
      const bool is_strong =
          color == defender_ ? is_strong_friend(chain, region) : is_strong_wall(chain, region);
      if (!is_strong) added |= chain | go::liberties_of(board_, chain);
    });
    return region | added;
  }

  // The points from which a stone gets on to where no enemy is near enough to block it.
  PointSet exits_of(const PointSet& region) const {
    PointSet open = empty_ - region - geometry_.around(enemy_);
    (open & geometry_.around(region)).for_each([&](go::Point point) {
      const PointSet beside = geometry_.around(go::just(point));
      const PointSet blockers = geometry_.around(beside - region) & enemy_;
      const bool is_under_wall = beside.count() < 4 && blockers.any();
      if (is_under_wall || (diagonals_of(board_.size(), point) & enemy_).any()) open.reset(point);
    });
    return geometry_.around(open) & region & empty_;
  }

  // It needs liberties beyond the region, and a cutting chain needs more than three in all.
  bool is_strong_wall(const PointSet& chain, const PointSet& region) const {
    const PointSet liberties = go::liberties_of(board_, chain);
    const int outer = (liberties - region).count();
    if (liberties.count() > 3) return outer > 0;
    const PointSet beside = geometry_.around(chain) & own_;
    const bool cuts = beside.any() && (beside - go::chain_at(board_, beside.lowest())).any();
    return !cuts && liberties.count() == 3 && outer >= 2;
  }

  bool is_strong_friend(const PointSet& chain, const PointSet& region) const {
    const PointSet yard = geometry_.flood(chain, (empty_ | own_) - region);
    return (chain & settled_).any() ||
           ((yard & empty_).count() > kSmallYard && board_.liberties(chain.lowest()) >= 3);
  }

  const go::Board& board_;
  const go::Geometry& geometry_;
  go::Color defender_;
  PointSet empty_;
  PointSet own_;
  PointSet enemy_;
  PointSet settled_;  // The pass-alive stones.
};

go::Point in_largest_chain(const go::Board& board, const PointSet& group) {
  PointSet largest;
  go::for_each_region(board.geometry(), group, [&](const PointSet& chain) {
    if (chain.count() > largest.count()) largest = chain;
  });
  return largest.lowest();
}

}  // namespace

Problem problem_at(const go::Board& board, go::Point stone) {
  if (stone >= board.area()) throw Error("a group is marked by a point of the board");
  if (board.at(stone) == go::Color::kEmpty) {
    throw Error(fmt::format("there is no stone at {}", go::format_move(stone, board.size())));
  }
  return Surroundings(board, board.at(stone)).problem_at(stone);
}

// The walls of a problem face the open board, and stones thrown in are few. So the group in
// question is the largest of those that have little room.
Problem problem_of(const go::Board& board) {
  constexpr int kLittleRoom = 20;
  go::Point best = go::kNoMove;
  std::tuple<bool, int, int> best_rank;
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    const Surroundings surroundings(board, color);
    const PointSet& enemies = board.points_of(go::opponent(color));
    for (PointSet rest = board.points_of(color); rest.any() && enemies.any();) {
      const PointSet group = surroundings.group_at(rest.lowest());
      rest -= group;
      const int room = surroundings.room_of(group, enemies, go::kMaxSide).count();
      const bool is_shut_in = room <= std::min(kLittleRoom, board.area() / 6);
      const std::tuple rank(is_shut_in, is_shut_in ? group.count() : 0, -room);
      if (best != go::kNoMove && rank <= best_rank) continue;
      best = in_largest_chain(board, group);
      best_rank = rank;
    }
  }
  if (best == go::kNoMove) throw Error("a life-and-death problem needs stones of both colours");
  return problem_at(board, best);
}

}  // namespace kiai::life
