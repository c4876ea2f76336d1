// Stones, chains and liberties. Knows nothing of turns, ko or score.
// Assigning one board to another of the same size does not allocate.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "go/geometry.h"
#include "go/types.h"

namespace kiai::go {

class Board {
 public:
  // Stones that one placement took off the board.
  struct Removed {
    int captured = 0;
    int suicided = 0;
    Point last_captured = kNoMove;
    std::uint8_t captured_sides = 0;  // Bit i: neighbors(point)[i] was among the captured.
  };

  explicit Board(BoardSize size);
  // Captures nothing, so the caller sees to it that every chain has a liberty.
  Board(BoardSize size, const Ownership& stones);

  const Geometry& geometry() const { return *geometry_; }
  BoardSize size() const { return geometry_->size(); }
  int area() const { return static_cast<int>(cells_.size()); }
  std::span<const Point> neighbors(Point point) const { return geometry_->neighbors(point); }

  Color at(Point point) const { return cells_[point].color; }
  Ownership stones() const;
  // Of any colour, kEmpty included.
  const PointSet& points_of(Color color) const { return points_[static_cast<int>(color)]; }
  const PointSet& ever_occupied() const { return ever_occupied_; }

  // The stone that stands for the whole chain.
  Point chain_of(Point stone) const { return cells_[stone].chain; }
  bool is_lone(Point stone) const { return cells_[stone].next == stone; }
  // 0 for an empty point.
  int liberties(Point point) const { return cells_[cells_[point].chain].liberties; }

  template <class Visit>
  void for_each_stone(Point stone, Visit visit) const {
    Point current = stone;
    do {
      const Point next = cells_[current].next;
      visit(current);
      current = next;
    } while (current != stone);
  }

  // Zobrist hash of the stones.
  std::uint64_t hash() const { return hash_; }

  // These four take an empty point.
  bool is_suicide(Point point, Color color) const {
    for (const Point neighbor : neighbors(point)) {
      if (at(neighbor) == Color::kEmpty) return false;
      if ((at(neighbor) == color) == (liberties(neighbor) > 1)) return false;
    }
    return true;
  }
  // The lone stone that playing here would take as a ko, or kNoMove.
  Point ko_captured_by(Point point, Color color) const;
  std::uint64_t hash_after(Point point, Color color) const;
  // Removes the enemy chains left without liberties, then the stone's own if it has none.
  Removed place(Point point, Color color);

 private:
  struct Cell {
    Color color = Color::kEmpty;
    Point chain = 0;              // An empty point is its own chain.
    Point next = 0;               // The stones of a chain form a ring.
    std::uint16_t liberties = 0;  // Kept only where chain == the point itself.
  };
  static_assert(sizeof(Cell) == 8, "search copies a board for every simulation");

  template <class Visit>
  void for_each_adjacent_chain(Point point, Visit visit) const;
  void put(Point point, Color color);
  void toggle(Point point, Color color);
  std::uint8_t sides_touching(Point point, Point chain) const;
  void merge(Point kept, Point absorbed);
  int count_liberties(Point chain) const;
  int remove_chain(Point chain);

  const Geometry* geometry_;
  std::vector<Cell> cells_;
  std::array<PointSet, 3> points_;
  PointSet ever_occupied_;
  std::uint64_t hash_ = 0;
};

}  // namespace kiai::go
