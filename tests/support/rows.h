// A target's part of a training row, by the target's name.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "data/replay/rows.h"

namespace kiai::test {

inline std::span<std::uint8_t> target_grid(data::Rows& rows, int row, std::string_view name) {
  return rows.grid(row, rows.layout.target(name).grid);
}

inline std::span<float> target_scalars(data::Rows& rows, int row, std::string_view name) {
  const data::PlacedTarget& target = rows.layout.target(name);
  return rows.scalars_of(row).subspan(target.first_scalar, target.scalars);
}

// The planes of one point, as the codec gives them.
inline std::uint32_t input_word(const data::Rows& rows, int row, int point) {
  const int length = rows.size.area() + 1;
  std::uint32_t word = 0;
  for (int byte = 0; byte < 2 * rows.layout.plane_words; ++byte) {
    word |= std::uint32_t{rows.grids[(row * rows.layout.grids + byte) * length + point]}
            << (8 * byte);
  }
  return word;
}

// A target that no net of kiai's has: the share of the board that holds stones.
inline bool write_fullness(const data::TargetCell& cell) {
  const go::Board& board = cell.game.position(cell.turn).board();
  for (go::Point point = 0; point < board.area(); ++point) {
    if (board.at(point) != go::Color::kEmpty) cell.scalars[0] += 1.0F / board.area();
  }
  return true;
}

// With that target before the other auxiliary ones, so that their heads move.
inline data::RowLayout layout_with_fullness() {
  const std::span<const data::Target> usual = data::targets_for(*net::native::codec());
  std::vector<data::Target> table(usual.begin(), usual.end());
  table.insert(std::ranges::find(table, data::Head::kAuxiliary, &data::Target::head),
               {"fullness", data::Head::kAuxiliary, write_fullness, data::loss::Huber{}, 2});
  return {net::native::codec(), {}, table};
}

}  // namespace kiai::test
