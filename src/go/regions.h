// Connected sets of points, as scoring and life need them.
#pragma once

#include <array>
#include <span>

#include "go/rules/board.h"

namespace kiai::go {

// Calls visit(region) for each maximal connected part of `points`.
template <class Visit>
void for_each_region(const Geometry& geometry, PointSet points, Visit visit) {
  while (points.any()) {
    PointSet seed;
    seed.set(points.lowest());
    const PointSet region = geometry.flood(seed, points);
    points -= region;
    visit(region);
  }
}

// The same for the points on which `belongs` holds, with each region as a list in point order.
template <class Belongs, class Visit>
void for_each_region(const Board& board, Belongs belongs, Visit visit) {
  PointSet members;
  for (Point point = 0; point < board.area(); ++point) {
    if (belongs(point)) members.set(point);
  }
  for_each_region(board.geometry(), members, [&](const PointSet& region) {
    std::array<Point, kMaxArea> points;
    std::size_t count = 0;
    region.for_each([&](Point point) { points[count++] = point; });
    visit(std::span<const Point>(points.data(), count));
  });
}

}  // namespace kiai::go
