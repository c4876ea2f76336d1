#include "go/counting/counting.h"

#include <algorithm>
#include <vector>

#include "go/counting/dame.h"
#include "go/counting/scoring.h"
#include "go/regions.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"

namespace kiai::go {
namespace {

// A group with more dame than this out of the enemy's reach could still make an eye there.
constexpr int kMostSpareDameInSeki = 2;

// One player's stones and territory, joined through the dame that the player could still fill.
struct CountedGroup {
  Color player;
  PointSet points;
  PointSet stones;
  PointSet territory;
  bool lacks_eyes = false;  // It has neither two eyes nor room to make them.
};

int count_eyes(const Board& board, const PointSet& territory, Color player) {
  PointSet real;
  territory.for_each([&](Point point) {
    if (!is_false_eye(board, point, player) || !joins_chains(board, point, player)) real.set(point);
  });
  int eyes = 0;
  for_each_region(board.geometry(), real, [&](const PointSet& space) {
    eyes += is_killing_shape(board.geometry(), space) ? 1 : 2;
  });
  return eyes;
}

std::vector<CountedGroup> find_groups(const Board& board, const Ownership& owners) {
  const Geometry& geometry = board.geometry();
  const Ownership pass_alive = pass_alive_area(board, false);
  std::vector<CountedGroup> groups;
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    const PointSet own = points_owned(owners, player);
    const PointSet safe = points_owned(pass_alive, player);
    const PointSet contested = geometry.around(board.points_of(opponent(player)));
    const PointSet open = geometry.all_points() - points_owned(owners, opponent(player));
    for_each_region(geometry, open, [&](const PointSet& points) {
      const PointSet stones = points & board.points_of(player);
      const PointSet territory = (points & own) - stones;
      const bool lacks_eyes = (stones & safe).none() && count_eyes(board, territory, player) < 2 &&
                              (points - own - contested).count() <= kMostSpareDameInSeki;
      groups.push_back({player, points, stones, territory, lacks_eyes});
    });
  }
  return groups;
}

// Two neighbours that are both agreed to live without two eyes. They share a liberty, or else kos.
bool is_in_seki(const CountedGroup& group, std::span<const CountedGroup> groups,
                const Geometry& geometry) {
  const PointSet border = geometry.around(group.points);
  const auto is_partner = [&](const CountedGroup& other) {
    return other.player != group.player && other.lacks_eyes && (other.stones & border).any();
  };
  return group.lacks_eyes && std::ranges::any_of(groups, is_partner);
}

}  // namespace

Count count_without(const Position& position, const PointSet& dead_stones) {
  const Rules& rules = position.rules();
  const Board living = without_stones(position.board(), dead_stones);
  const Ownership owners = area_ownership(living);

  PointSet unscored;
  if (rules.scoring == Scoring::kTerritory) {
    // Dead stones inside territory stay, since they take liberties too.
    const Board board =
        without_stones(position.board(), dead_stones & points_owned(owners, Color::kEmpty));
    unscored = forced_connections(board, owners, Color::kBlack) |
               forced_connections(board, owners, Color::kWhite);
  }

  ScoredArea area{.owners = owners};
  PointSet seki;
  const std::vector<CountedGroup> groups = find_groups(living, owners);
  for (const CountedGroup& group : groups) {
    if (is_in_seki(group, groups, living.geometry())) {
      seki |= group.stones;
      if (rules.tax != Tax::kNone) unscored |= group.territory;
    } else if (rules.tax == Tax::kAll) {
      const int territory = (group.territory - unscored).count();
      area.group_tax += std::min(kGroupTax, territory) * sign_of(group.player);
    }
  }
  unscored.for_each([&](Point point) { area.owners[point] = Color::kEmpty; });
  // The charge for each stone placed turns this area into territory plus prisoners.
  const float lead = static_cast<float>(area.black_lead()) - final_white_points(position);
  return {.owners = area.owners, .seki = seki, .black_lead = lead};
}

}  // namespace kiai::go
