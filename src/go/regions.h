// Flood fill, as scoring and life need it.
#pragma once

#include <array>
#include <span>

#include "go/board.h"

namespace kiai {

// Calls visit(points) for each maximal connected set of points on which `belongs` holds.
template <class Belongs, class Visit>
void for_each_region(const Board& board, Belongs belongs, Visit visit) {
  std::array<bool, kMaxArea> seen{};
  std::array<Point, kMaxArea> points;
  for (Point start = 0; start < board.area(); ++start) {
    if (seen[start] || !belongs(start)) continue;
    std::size_t count = 0;
    points[count++] = start;
    seen[start] = true;
    for (std::size_t i = 0; i < count; ++i) {
      for (const Point neighbor : board.neighbors(points[i])) {
        if (seen[neighbor] || !belongs(neighbor)) continue;
        seen[neighbor] = true;
        points[count++] = neighbor;
      }
    }
    visit(std::span<const Point>(points.data(), count));
  }
}

}  // namespace kiai
