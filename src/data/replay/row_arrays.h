// Training rows as plain arrays of floats, for a trainer outside kiai.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "data/replay/rows.h"

namespace kiai::data {

struct TargetArray {
  PlacedTarget target;
  // Of one row's values. Shares of moves are [point, then pass], and those of classes [class] or
  // [distribution][class]. Each point's probability is [y][x]. One number has no shape.
  std::vector<int> shape;
  std::vector<float> values;  // Zeros in a row that does not know them.
  std::vector<float> known;   // 1 or 0 for each row.
  std::array<float, 256> value_of_byte{};
};

// All on one board. It leaves out the targets that store nothing or have no weight.
struct RowArrays {
  RowArrays(const RowLayout& layout, go::BoardSize board, int rows);

  // Unpacks `row` into place `index`, turned by one of the geometry's symmetries.
  void set(int index, const Rows& rows, std::int64_t row, int symmetry);

  go::BoardSize size;
  int count;
  std::vector<float> planes;   // [row][plane][y][x]
  std::vector<float> globals;  // [row][global]
  std::vector<TargetArray> targets;
};

}  // namespace kiai::data
