// Rectangles of points, as SGF and GTP give them by two opposite corners.
#pragma once

#include <algorithm>
#include <vector>

#include "go/types.h"

namespace kiai::go {

inline std::vector<Point> rectangle_points(BoardSize size, Point a, Point b) {
  const auto [left, right] = std::minmax({size.x_of(a), size.x_of(b)});
  const auto [top, bottom] = std::minmax({size.y_of(a), size.y_of(b)});
  std::vector<Point> points;
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) points.push_back(size.point(x, y));
  }
  return points;
}

}  // namespace kiai::go
