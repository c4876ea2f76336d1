#include "engine/player/free_handicap.h"

#include <algorithm>

#include "go/rules/handicap.h"

namespace kiai::engine {

std::vector<go::Point> free_handicap_points(go::BoardSize size, int count) {
  // Squared distances to the nearest stone or edge. An edge crowds a point less than a stone does.
  std::vector<int> room(size.area());
  for (go::Point point = 0; point < size.area(); ++point) {
    const int x = size.x_of(point);
    const int y = size.y_of(point);
    const int line = std::min({x + 1, y + 1, size.width - x, size.height - y});
    room[point] = 2 * line * line;
  }

  const int fixed = std::min(count, go::max_fixed_handicap(size));
  std::vector<go::Point> points =
      fixed > 0 ? go::fixed_handicap_points(size, fixed) : std::vector<go::Point>();
  for (int i = 0; i < count; ++i) {
    if (i >= fixed) points.push_back(std::ranges::max_element(room) - room.begin());
    for (go::Point point = 0; point < size.area(); ++point) {
      const int dx = size.x_of(point) - size.x_of(points[i]);
      const int dy = size.y_of(point) - size.y_of(points[i]);
      room[point] = std::min(room[point], dx * dx + dy * dy);
    }
  }
  return points;
}

}  // namespace kiai::engine
