#include "go/rules/board.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/random.h"

namespace kiai::go {
namespace {

constexpr auto kStoneKeys = [] {
  std::array<std::array<std::uint64_t, 2>, kMaxArea> keys{};
  Random random(0x6b696169);
  for (auto& pair : keys) pair = {random.next(), random.next()};
  return keys;
}();

std::uint64_t stone_key(Point point, Color color) {
  return kStoneKeys[point][color == Color::kWhite ? 1 : 0];
}

}  // namespace

Board::Board(BoardSize size) : geometry_(&Geometry::of(size)), cells_(size.area()) {
  for (Point point = 0; point < area(); ++point) cells_[point].chain = point;
  points_[static_cast<int>(Color::kEmpty)] = geometry_->all_points();
}

// Visits each distinct chain once. They are listed first, so `visit` may change the board.
template <class Visit>
void Board::for_each_adjacent_chain(Point point, Visit visit) const {
  std::array<Point, 4> chains{kNoMove, kNoMove, kNoMove, kNoMove};
  int count = 0;
  for (const Point neighbor : neighbors(point)) {
    const Point chain = chain_of(neighbor);
    const bool listed = chain == chains[0] || chain == chains[1] || chain == chains[2];
    if (at(neighbor) != Color::kEmpty && !listed) chains[count++] = chain;
  }
  for (int i = 0; i < count; ++i) visit(chains[i]);
}

Board::Board(BoardSize size, const Ownership& stones) : Board(size) {
  for (Point point = 0; point < area(); ++point) {
    if (stones[point] == Color::kEmpty) continue;
    put(point, stones[point]);
    for_each_adjacent_chain(point, [&](Point chain) {
      if (at(chain) == at(point)) merge(chain, chain_of(point));
    });
  }
  for (Point chain = 0; chain < area(); ++chain) {
    if (at(chain) == Color::kEmpty || chain_of(chain) != chain) continue;
    cells_[chain].liberties = static_cast<std::uint16_t>(count_liberties(chain));
  }
}

Ownership Board::stones() const {
  Ownership stones{};
  std::ranges::transform(cells_, stones.begin(), &Cell::color);
  return stones;
}

Point Board::ko_captured_by(Point point, Color color) const {
  Point captured = kNoMove;
  for (const Point neighbor : neighbors(point)) {
    if (at(neighbor) != opponent(color)) return kNoMove;
    if (liberties(neighbor) > 1) continue;
    if (captured != kNoMove || !is_lone(neighbor)) return kNoMove;
    captured = neighbor;
  }
  return captured;
}

std::uint64_t Board::hash_after(Point point, Color color) const {
  // Most moves remove nothing, which this finds without a branch for each neighbour.
  bool may_capture = false;
  bool is_shut_in = true;
  for (const Point neighbor : neighbors(point)) {
    may_capture |= liberties(neighbor) == 1;
    is_shut_in &= at(neighbor) == opponent(color);
  }
  if (!may_capture && !is_shut_in) return hash_ ^ stone_key(point, color);

  const bool suicide = is_suicide(point, color);
  const Color doomed = suicide ? color : opponent(color);
  std::uint64_t hash = suicide ? hash_ : hash_ ^ stone_key(point, color);
  for_each_adjacent_chain(point, [&](Point chain) {
    if (at(chain) != doomed || liberties(chain) > 1) return;
    for_each_stone(chain, [&](Point stone) { hash ^= stone_key(stone, doomed); });
  });
  return hash;
}

Board::Removed Board::place(Point point, Color color) {
  put(point, color);
  Removed removed;
  for_each_adjacent_chain(point, [&](Point chain) {
    if (at(chain) == color) {
      merge(chain, chain_of(point));
    } else if (--cells_[chain].liberties == 0) {
      removed.captured_sides |= sides_touching(point, chain);
      removed.captured += remove_chain(chain);
      removed.last_captured = chain;
    }
  });

  const Point own = chain_of(point);
  cells_[own].liberties = static_cast<std::uint16_t>(count_liberties(own));
  if (cells_[own].liberties == 0) removed.suicided = remove_chain(own);
  return removed;
}

void Board::put(Point point, Color color) {
  cells_[point] = {.color = color, .chain = point, .next = point};
  ever_occupied_.set(point);
  toggle(point, color);
}

// Notes that a stone has come or gone.
void Board::toggle(Point point, Color color) {
  for (const Color changed : {Color::kEmpty, color}) points_[static_cast<int>(changed)].flip(point);
  hash_ ^= stone_key(point, color);
}

std::uint8_t Board::sides_touching(Point point, Point chain) const {
  std::uint8_t sides = 0;
  for (std::size_t side = 0; side < neighbors(point).size(); ++side) {
    if (chain_of(neighbors(point)[side]) == chain) sides |= 1U << side;
  }
  return sides;
}

void Board::merge(Point kept, Point absorbed) {
  for_each_stone(absorbed, [&](Point stone) { cells_[stone].chain = kept; });
  std::swap(cells_[kept].next, cells_[absorbed].next);
}

int Board::count_liberties(Point chain) const {
  std::array<std::uint64_t, (kMaxArea + 63) / 64> seen{};
  int count = 0;
  for_each_stone(chain, [&](Point stone) {
    for (const Point neighbor : neighbors(stone)) {
      // Branch-free: whether a neighbour is empty cannot be predicted.
      const std::uint64_t bit = std::uint64_t{at(neighbor) == Color::kEmpty} << (neighbor % 64);
      count += static_cast<int>((bit & ~seen[neighbor / 64]) != 0);
      seen[neighbor / 64] |= bit;
    }
  });
  return count;
}

int Board::remove_chain(Point chain) {
  const Color color = at(chain);
  int stones = 0;
  for_each_stone(chain, [&](Point stone) {
    cells_[stone] = {.chain = stone};
    toggle(stone, color);
    ++stones;
    for_each_adjacent_chain(stone, [&](Point other) {
      if (at(other) == opponent(color)) ++cells_[other].liberties;
    });
  });
  return stones;
}

}  // namespace kiai::go
