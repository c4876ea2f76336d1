// Flood fill, as scoring and life need it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "go/board.h"

namespace kiai {

// The runs of set bits in `row` that hold one of `seeds`, which lie within it.
inline std::uint32_t runs_with(std::uint32_t seeds, std::uint32_t row) {
  seeds |= row & ~(row + seeds);  // A carry runs upwards by itself.
  for (int step = 1; step < kMaxSide; step *= 2) {
    seeds |= row & (seeds >> step);
    row &= row >> step;
  }
  return seeds;
}

// Calls visit(points) for each maximal connected set of points on which `belongs` holds. The lowest
// point comes first. It fills a row's runs at once, which is what makes an open 19x19 board cheap.
template <class Belongs, class Visit>
void for_each_region(const Board& board, Belongs belongs, Visit visit) {
  const auto [width, height] = board.size();
  std::array<std::uint32_t, kMaxSide + 2> unseen{};  // Between two empty rows.
  for (int y = 0; y < height; ++y) {
    std::uint32_t row = 0;
    for (int x = 0; x < width; ++x)
      row |= std::uint32_t{belongs(static_cast<Point>(y * width + x))} << x;
    unseen[y + 1] = row;
  }

  std::array<std::uint32_t, kMaxSide + 2> seeds{};
  std::array<Point, kMaxArea> points;
  for (int first = 1; first <= height; ++first) {
    while (unseen[first] != 0) {
      std::size_t count = 0;
      seeds[first] = unseen[first] & -unseen[first];
      for (std::uint32_t seeded_rows = 1U << first; seeded_rows != 0;) {
        const int y = std::countr_zero(seeded_rows);
        seeded_rows &= seeded_rows - 1;
        const std::uint32_t runs = runs_with(std::exchange(seeds[y], 0), unseen[y]);
        unseen[y] &= ~runs;
        for (const int next : {y - 1, y + 1}) {
          seeds[next] |= runs & unseen[next];
          seeded_rows |= std::uint32_t{seeds[next] != 0} << next;
        }
        for (std::uint32_t rest = runs; rest != 0; rest &= rest - 1) {
          points[count++] = static_cast<Point>((y - 1) * width + std::countr_zero(rest));
        }
      }
      visit(std::span<const Point>(points.data(), count));
    }
  }
}

}  // namespace kiai
