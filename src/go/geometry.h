// Neighbour and symmetry tables of one board size. Immutable, and shared by every board of it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "go/types.h"

namespace kiai {

class Geometry {
 public:
  // Throws unless the size is valid.
  static const Geometry& of(BoardSize size);

  BoardSize size() const { return size_; }

  std::span<const Point> neighbors(Point point) const {
    return {neighbors_[point].points.data(), neighbors_[point].count};
  }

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
  std::vector<Neighbors> neighbors_;
  std::vector<std::vector<Point>> symmetries_;
};

}  // namespace kiai
