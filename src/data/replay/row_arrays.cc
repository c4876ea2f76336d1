#include "data/replay/row_arrays.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace kiai::data {
namespace {

using TurnedGrid = std::array<std::uint8_t, go::kMaxArea + 1>;

TurnedGrid turned_grid(const Rows& rows, std::int64_t row, int which,
                       std::span<const go::Point> turn) {
  const std::size_t area = turn.size();
  const std::uint8_t* grid = &rows.grids[(row * rows.layout.grids + which) * (area + 1)];
  TurnedGrid turned;
  for (std::size_t point = 0; point < area; ++point) turned[turn[point]] = grid[point];
  turned[area] = grid[area];
  return turned;
}

TargetArray empty_target_array(const PlacedTarget& target, go::BoardSize size, int rows) {
  TargetArray array{target};
  const auto* moves = std::get_if<loss::MoveCrossEntropy>(&target.loss);
  const auto* points = std::get_if<loss::PointCrossEntropy>(&target.loss);
  const auto* classes = std::get_if<loss::CrossEntropy>(&target.loss);
  if (moves != nullptr) array.shape = {size.area() + 1};
  if (points != nullptr) array.shape = {size.height, size.width};
  if (classes != nullptr && classes->count > 1) array.shape.push_back(classes->count);
  if (classes != nullptr) array.shape.push_back(classes->classes);

  for (int byte = 1; byte < 256 && target.grid >= 0; ++byte) {
    const auto stored = static_cast<float>(byte);
    array.value_of_byte[byte] = moves != nullptr ? std::pow(stored, moves->power)
                                                 : stored / static_cast<float>(points->full);
  }
  array.values.resize(
      std::reduce(array.shape.begin(), array.shape.end(), std::int64_t{rows}, std::multiplies()));
  array.known.resize(rows);
  return array;
}

// False if they are all zero.
bool normalise_shares(std::span<float> shares) {
  const float total = std::reduce(shares.begin(), shares.end());
  if (total == 0) return false;
  const float factor = 1 / total;
  for (float& share : shares) share *= factor;
  return true;
}

}  // namespace

RowArrays::RowArrays(const RowLayout& layout, go::BoardSize board, int rows)
    : size(board),
      count(rows),
      planes(std::int64_t{rows} * layout.planes * board.area()),
      globals(std::int64_t{rows} * layout.globals) {
  for (const PlacedTarget& target : layout.targets) {
    if (target.write == nullptr || target.weight == 0) continue;
    targets.push_back(empty_target_array(target, board, rows));
  }
}

void RowArrays::set(int index, const Rows& rows, std::int64_t row, int symmetry) {
  const RowLayout& layout = rows.layout;
  const std::span<const go::Point> turn = go::Geometry::of(size).symmetry(symmetry);
  const std::int64_t area = size.area();
  for (int first = 0; first < layout.planes; first += 8) {
    const TurnedGrid bytes = turned_grid(rows, row, first / 8, turn);
    for (int plane = first; plane < std::min(first + 8, layout.planes); ++plane) {
      const std::uint8_t bit = 1 << (plane - first);
      std::transform(bytes.begin(), bytes.begin() + area,
                     planes.begin() + (index * area * layout.planes + plane * area),
                     [bit](std::uint8_t byte) { return (byte & bit) != 0 ? 1.0F : 0.0F; });
    }
  }

  const float* scalars = &rows.scalars[row * layout.scalars];
  std::copy_n(scalars, layout.globals, globals.begin() + std::int64_t{index} * layout.globals);
  for (TargetArray& array : targets) {
    const PlacedTarget& target = array.target;
    const std::size_t width = array.values.size() / count;
    const std::span<float> values(&array.values[index * width], width);
    if (target.grid >= 0) {
      const TurnedGrid bytes = turned_grid(rows, row, target.grid, turn);
      for (std::size_t i = 0; i < width; ++i) values[i] = array.value_of_byte[bytes[i]];
    } else {
      std::copy_n(scalars + target.first_scalar, width, values.begin());
    }
    if (target.known_scalar >= 0) {
      array.known[index] = scalars[target.known_scalar];
    } else if (target.grid >= 0) {
      array.known[index] = normalise_shares(values) ? 1 : 0;
    } else {
      array.known[index] = std::ranges::max(values) > 0 ? 1 : 0;
    }
  }
}

}  // namespace kiai::data
