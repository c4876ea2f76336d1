#include "go/geometry.h"

#include <fmt/format.h>

#include <memory>
#include <mutex>

#include "base/error.h"

namespace kiai::go {

const Geometry& Geometry::of(BoardSize size) {
  if (!size.is_valid()) {
    throw Error(fmt::format("a {}x{} board is not supported; sides run from {} to {}", size.width,
                            size.height, kMinSide, kMaxSide));
  }
  struct Entry {
    std::once_flag built;
    std::unique_ptr<const Geometry> geometry;
  };
  static std::array<std::array<Entry, kMaxSide + 1>, kMaxSide + 1> entries;
  Entry& entry = entries[size.width][size.height];
  std::call_once(entry.built, [&] { entry.geometry.reset(new Geometry(size)); });
  return *entry.geometry;
}

Geometry::Geometry(BoardSize size)
    : size_(size), neighbors_(size.area()), symmetries_(size.width == size.height ? 8 : 4) {
  for (int y = 0; y < size.height; ++y) {
    first_column_.set(size.point(0, y));
    for (int x = 0; x < size.width; ++x) {
      all_points_.set(size.point(x, y));
      Neighbors& around = neighbors_[size.point(x, y)];
      if (y > 0) around.points[around.count++] = size.point(x, y - 1);
      if (x > 0) around.points[around.count++] = size.point(x - 1, y);
      if (x + 1 < size.width) around.points[around.count++] = size.point(x + 1, y);
      if (y + 1 < size.height) around.points[around.count++] = size.point(x, y + 1);

      for (int s = 0; s < symmetry_count(); ++s) {
        const int row = (s & 1) != 0 ? size.height - 1 - y : y;
        const int column = (s & 2) != 0 ? size.width - 1 - x : x;
        symmetries_[s].push_back((s & 4) != 0 ? size.point(row, column) : size.point(column, row));
      }
    }
  }
}

PointSet Geometry::flood(const PointSet& seeds, const PointSet& within) const {
  for (PointSet reached = seeds;;) {
    const PointSet fresh = (around(reached) & within) - reached;
    if (fresh.none()) return reached;
    reached |= fresh;
  }
}

}  // namespace kiai::go
