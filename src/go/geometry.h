// Neighbour and symmetry tables of one board size. Immutable, and shared by every board of it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "go/point_set.h"

namespace kiai::go {

class Geometry {
 public:
  // Throws unless the size is valid.
  static const Geometry& of(BoardSize size);

  BoardSize size() const { return size_; }

  std::span<const Point> neighbors(Point point) const {
    return {neighbors_[point].points.data(), neighbors_[point].count};
  }

  const PointSet& all_points() const { return all_points_; }
  // The points that have a neighbour among `points`.
  PointSet around(const PointSet& points) const {
    const PointSet sideways = ((points << 1) - first_column_) | ((points - first_column_) >> 1);
    return (sideways | points << size_.width | points >> size_.width) & all_points_;
  }
  // `seeds`, and what they reach by steps onto `within`.
  PointSet flood(const PointSet& seeds, const PointSet& within) const;

  // 8 for a square; 4 for a rectangle, which cannot be transposed.
  int symmetry_count() const { return static_cast<int>(symmetries_.size()); }

  // Where each point goes when y is mirrored if s & 1, x if s & 2, and then the axes are swapped
  // if s & 4.
  std::span<const Point> symmetry(int s) const { return symmetries_[s]; }

 private:
  struct Neighbors {
    std::array<Point, 4> points{};
    std::uint16_t count = 0;
  };

  explicit Geometry(BoardSize size);

  BoardSize size_;
  PointSet all_points_;
  PointSet first_column_;
  std::vector<Neighbors> neighbors_;
  std::vector<std::vector<Point>> symmetries_;
};

}  // namespace kiai::go
