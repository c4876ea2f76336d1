// Benson's algorithm a second time, as its definition reads: sets of points, and no shortcuts.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "go/rules/board.h"

namespace kiai::test {

using NaiveGroup = std::set<go::Point>;

// The connected parts of the player's stones, or of all other points.
inline std::vector<NaiveGroup> naive_groups(const go::Board& board, go::Color player, bool is_own) {
  std::vector<NaiveGroup> groups;
  NaiveGroup seen;
  for (go::Point first = 0; first < board.area(); ++first) {
    NaiveGroup group;
    for (std::vector<go::Point> open{first}; !open.empty();) {
      const go::Point point = open.back();
      open.pop_back();
      if ((board.at(point) == player) != is_own || !seen.insert(point).second) continue;
      group.insert(point);
      for (const go::Point next : board.neighbors(point)) open.push_back(next);
    }
    if (!group.empty()) groups.push_back(group);
  }
  return groups;
}

inline go::PointSet naive_pass_alive(const go::Board& board, go::Color player, bool suicide) {
  using std::ranges::any_of, std::ranges::all_of, std::ranges::count_if;
  std::vector<NaiveGroup> chains = naive_groups(board, player, true);
  std::vector<NaiveGroup> regions = naive_groups(board, player, false);
  const auto touches = [&](go::Point point, const NaiveGroup& group) {
    return any_of(board.neighbors(point), [&](go::Point next) { return group.contains(next); });
  };
  const auto is_weak = [&](const NaiveGroup& chain) {
    const auto is_covered = [&](go::Point point) {
      return touches(point, chain) || (!suicide && board.at(point) != go::Color::kEmpty);
    };
    return count_if(regions, [&](const auto& region) { return all_of(region, is_covered); }) < 2;
  };
  for (auto weak = chains.begin();
       (weak = std::ranges::find_if(chains, is_weak)) != chains.end();) {
    std::erase_if(regions, [&](const NaiveGroup& region) {
      return any_of(region, [&](go::Point point) { return touches(point, *weak); });
    });
    chains.erase(weak);
  }

  go::PointSet points;
  if (chains.empty()) return points;
  const auto is_interior = [&](go::Point point) {
    return all_of(board.neighbors(point), [&](go::Point next) { return board.at(next) != player; });
  };
  std::erase_if(regions, [&](const auto& region) { return count_if(region, is_interior) > 1; });
  for (const std::vector<NaiveGroup>* groups : {&chains, &regions}) {
    for (const NaiveGroup& group : *groups) {
      for (const go::Point point : group) points.set(point);
    }
  }
  return points;
}

}  // namespace kiai::test
