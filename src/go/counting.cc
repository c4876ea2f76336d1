#include "go/counting.h"

#include <algorithm>
#include <vector>

#include "go/regions.h"
#include "go/scoring.h"

namespace kiai {
namespace {

// One player's stones and territory, joined through the dame that the player could still fill.
struct CountedGroup {
  Color player;
  PointSet stones;
  PointSet territory;
  PointSet dame;
  int eyes = 0;
};

// Enemy stones on two diagonals, or on one at the edge.
bool is_false_eye(const Board& board, Point point, Color player) {
  const BoardSize size = board.size();
  int enemies = 0;
  bool at_edge = false;
  for (const int x : {size.x_of(point) - 1, size.x_of(point) + 1}) {
    for (const int y : {size.y_of(point) - 1, size.y_of(point) + 1}) {
      const bool on_board = x >= 0 && x < size.width && y >= 0 && y < size.height;
      at_edge |= !on_board;
      if (on_board && board.at(size.point(x, y)) == opponent(player)) ++enemies;
    }
  }
  return enemies >= (at_edge ? 1 : 2);
}

// An eye space makes one eye only if it has a vital point: one that touches all the others, or
// all but the far corner of a square.
int eyes_in(const Board& board, std::span<const Point> space, Color player) {
  if (space.size() == 1) return is_false_eye(board, space[0], player) ? 0 : 1;
  const auto is_empty = [&](Point point) { return board.at(point) == Color::kEmpty; };
  std::ptrdiff_t most_links = 0;
  std::ptrdiff_t link_ends = 0;
  for (const Point point : space) {
    const std::ptrdiff_t links = std::ranges::count_if(board.neighbors(point), is_empty);
    most_links = std::max(most_links, links);
    link_ends += links;
  }
  const bool has_square = link_ends / 2 >= std::ssize(space);
  return std::ssize(space) <= 1 + most_links + (has_square ? 1 : 0) ? 1 : 2;
}

CountedGroup describe_group(const Board& board, const Ownership& area, Color player,
                            std::span<const Point> points) {
  CountedGroup group{.player = player};
  for (const Point point : points) {
    const bool is_stone = board.at(point) == player;
    (is_stone ? group.stones : area[point] == player ? group.territory : group.dame).set(point);
  }
  const auto is_territory = [&](Point point) { return group.territory[point]; };
  for_each_region(board, is_territory, [&](std::span<const Point> space) {
    group.eyes += eyes_in(board, space, player);
  });
  return group;
}

std::vector<CountedGroup> find_groups(const Board& board, const Ownership& area) {
  std::vector<CountedGroup> groups;
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    const auto is_open = [&](Point point) { return area[point] != opponent(player); };
    for_each_region(board, is_open, [&](std::span<const Point> points) {
      groups.push_back(describe_group(board, area, player, points));
    });
  }
  return groups;
}

// Two groups that share a liberty and are both agreed to live without two eyes.
bool is_in_seki(const CountedGroup& group, std::span<const CountedGroup> groups) {
  return group.eyes < 2 && std::ranges::any_of(
                               groups,
                               [&](const CountedGroup& other) {
                                 return other.player != group.player && other.eyes < 2 &&
                                        (other.dame & group.dame).any();
                               });
}

}  // namespace

Count count_without(const Position& position, const PointSet& dead_stones) {
  Ownership living = position.board().stones();
  for (Point point = 0; point < kMaxArea; ++point) {
    if (dead_stones[point]) living[point] = Color::kEmpty;
  }
  const Board board(position.size(), living);
  const Tax tax = position.rules().tax;
  ScoredArea area{.owners = area_ownership(board)};
  PointSet seki_stones;
  PointSet seki_eyes;
  const std::vector<CountedGroup> groups = find_groups(board, area.owners);
  for (const CountedGroup& group : groups) {
    if (is_in_seki(group, groups)) {
      seki_stones |= group.stones;
      seki_eyes |= group.territory;
    } else if (tax == Tax::kAll) {
      const auto territory = static_cast<int>(group.territory.count());
      area.group_tax += std::min(kGroupTax, territory) * sign_of(group.player);
    }
  }
  for (Point point = 0; point < board.area(); ++point) {
    if (tax != Tax::kNone && seki_eyes[point]) area.owners[point] = Color::kEmpty;
  }
  // The charge for each stone placed turns this area into territory plus prisoners.
  const float lead = static_cast<float>(area.black_lead()) - final_white_points(position);
  return {.owners = area.owners, .seki = seki_stones, .black_lead = lead};
}

}  // namespace kiai
