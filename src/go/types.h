// Colours, board sizes and moves.
#pragma once

#include <array>
#include <cstdint>

namespace kiai::go {

enum class Color : std::uint8_t { kEmpty, kBlack, kWhite };

constexpr Color opponent(Color color) { return static_cast<Color>(3 - static_cast<int>(color)); }

// +1 for Black, -1 for White, 0 for neither: turns Black's view into `color`'s.
constexpr int sign_of(Color color) {
  return static_cast<int>(color == Color::kBlack) - static_cast<int>(color == Color::kWhite);
}

inline constexpr int kMinSide = 2;
inline constexpr int kMaxSide = 19;
inline constexpr int kMaxArea = kMaxSide * kMaxSide;

// A point is y * width + x, with y = 0 the top row. A move is a point or kPass.
using Point = std::uint16_t;
using Move = std::uint16_t;
inline constexpr Move kPass = kMaxArea;
inline constexpr Move kNoMove = kMaxArea + 1;

struct BoardSize {
  int width = 9;
  int height = 9;

  constexpr int area() const { return width * height; }
  constexpr bool is_valid() const {
    return width >= kMinSide && width <= kMaxSide && height >= kMinSide && height <= kMaxSide;
  }
  constexpr Point point(int x, int y) const { return static_cast<Point>(y * width + x); }
  constexpr int x_of(Point point) const { return point % width; }
  constexpr int y_of(Point point) const { return point / width; }

  bool operator==(const BoardSize&) const = default;
};

// Who owns each point; entries past the board's area are empty.
using Ownership = std::array<Color, kMaxArea>;

}  // namespace kiai::go
