#include "go/geometry.h"

#include <fmt/format.h>

#include <bit>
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

// The same as adding around(reached) & within until nothing changes. Word by word it stays in
// registers, and skips the words that a small board leaves empty.
PointSet Geometry::flood(const PointSet& seeds, const PointSet& within) const {
  using Word = std::uint64_t;
  using Words = std::array<Word, sizeof(PointSet) / sizeof(Word)>;
  const auto first_column = std::bit_cast<Words>(first_column_);
  const auto open = std::bit_cast<Words>(within & all_points_);
  auto reached = std::bit_cast<Words>(seeds);
  const int width = size_.width;
  const int words = (size_.area() + 63) / 64;
  for (Word fresh = 1; fresh != 0;) {
    fresh = 0;
    Word before = 0;
    for (int i = 0; i < words; ++i) {
      const Word here = reached[i];
      const Word after = i + 1 < words ? reached[i + 1] : 0;
      const Word after_first = i + 1 < words ? first_column[i + 1] : 0;
      const Word right = (here << 1 | before >> 63) & ~first_column[i];
      const Word left = (here & ~first_column[i]) >> 1 | (after & ~after_first) << 63;
      const Word down = here << width | before >> (64 - width);
      const Word up = here >> width | after << (64 - width);
      const Word added = (right | left | down | up) & open[i] & ~here;
      before = reached[i] = here | added;
      fresh |= added;
    }
  }
  return std::bit_cast<PointSet>(reached);
}

}  // namespace kiai::go
