#include "backend/cpu/winograd.h"

#include <algorithm>
#include <array>
#include <vector>

namespace kiai::backend::cpu {
namespace {

constexpr go::Point kOffBoard = go::kMaxArea;

using Taps = std::array<double, 3>;

// For each point, the factors that evaluate a kernel there, with the interpolation's divisor.
std::vector<Taps> weight_transform(int side) {
  std::vector<double> points{0, 1, -1};
  if (side >= 4) points.insert(points.end(), {kSecondPair, -kSecondPair});
  if (side % 2 == 1) points.push_back(kLonePoint);

  std::vector<Taps> rows;
  for (const double point : points) {
    double divisor = 1;
    for (const double other : points) divisor *= other == point ? 1 : point - other;
    rows.push_back({1 / divisor, point / divisor, point * point / divisor});
  }
  rows.insert(rows.begin() + infinity_index(side), {0, 0, 1});
  return rows;
}

std::vector<go::Point> patch_points(Tiling tiling) {
  const auto [size, side] = tiling;
  std::vector<go::Point> points;
  for (int tile = 0; tile < tiling.tiles(); ++tile) {
    for (int i = 0; i < tiling.frequencies(); ++i) {
      const int x = tile % tiling.columns() * side + i % (side + 2) - 1;
      const int y = tile / tiling.columns() * side + i / (side + 2) - 1;
      const bool is_on_board = x >= 0 && x < size.width && y >= 0 && y < size.height;
      points.push_back(is_on_board ? size.point(x, y) : kOffBoard);
    }
  }
  return points;
}

// An odd number of cache lines, so that a tile's frequencies fall into different cache sets.
int slot_floats(int tiles, int width) {
  return (ceil_div(tiles * width, kLineFloats) | 1) * kLineFloats;
}

}  // namespace

Tiling Tiling::fastest(go::BoardSize board) {
  // Fetching a weight takes about as long as using it in this many tiles.
  constexpr int kFetchCost = 4;
  const auto cost = [](Tiling tiling) {
    return tiling.frequencies() * (tiling.tiles() + kFetchCost);
  };
  Tiling best{board, kMinTileSide};
  for (int side = kMinTileSide + 1; side <= kMaxTileSide; ++side) {
    if (cost({board, side}) < cost(best)) best.side = side;
  }
  return best;
}

void transform_weights(const Kernels& kernels, Tiling tiling, const float* weights, int in_channels,
                       int out_stride, float* spectra) {
  const std::vector<Taps> transform = weight_transform(tiling.side);
  const int tap_floats = in_channels * kernels.panel;
  std::vector<Term> terms;
  for (int column = 0; column < out_stride; column += kernels.panel) {
    float* spectrum = spectra + column * in_channels;
    for (const Taps& along_x : transform) {
      for (const Taps& along_y : transform) {
        terms.clear();
        for (int tap = 0; tap < 9; ++tap) {
          const auto factor = static_cast<float>(along_y[tap / 3] * along_x[tap % 3]);
          if (factor != 0) terms.push_back({tap * tap_floats, factor});
        }
        kernels.combine(weights + 9 * column * in_channels, terms, spectrum, tap_floats);
        spectrum += in_channels * out_stride;
      }
    }
  }
}

Winograd::Winograd(const Kernels& kernels, Tiling tiling, int positions, int widest)
    : kernels_(kernels), tiling_(tiling), patches_(patch_points(tiling)) {
  const std::size_t slot = slot_floats(positions * tiling.tiles(), widest);
  const std::size_t row = widest;
  memory_ = FloatArrays(
      std::array{(tiling.frequencies() + 1) * slot, tiling.side * tiling.side * row, row});
  std::fill_n(memory_[kZeros], widest, 0.0F);
}

void Winograd::transform(Rows board, Rows spectrum) const {
  std::array<const float*, (kMaxTileSide + 2) * (kMaxTileSide + 2)> patch;
  const float* const zeros = memory_[kZeros];
  const int count = tiling_.frequencies();
  for (auto points = patches_.begin(); points != patches_.end(); points += count) {
    std::transform(points, points + count, patch.begin(),
                   [&](go::Point point) { return point == kOffBoard ? zeros : board[point]; });
    kernels_.transform_patch(tiling_.side, patch.data(), spectrum, board.stride);
    spectrum.data += board.stride;
  }
}

void Winograd::multiply(Rows input, int in_channels, const float* spectra, int out_stride,
                        int positions) {
  const int tiles = positions * tiling_.tiles();
  slots_ = {memory_[kSlots], slot_floats(tiles, std::max(input.stride, out_stride))};
  for (int position = 0; position < positions; ++position) {
    transform(input.from(position * tiling_.board.area()),
              {slots_[1] + position * tiling_.tiles() * input.stride, slots_.stride});
  }
  for (int frequency = 0; frequency < tiling_.frequencies(); ++frequency) {
    kernels_.multiply({.left = {slots_[frequency + 1], input.stride},
                       .right = spectra,
                       .result = {slots_[frequency], out_stride},
                       .rows = tiles,
                       .depth = in_channels});
    spectra += in_channels * out_stride;
  }
}

void Winograd::finish(int position, Rows output, Finish finish) const {
  const auto [size, side] = tiling_;
  const Rows tile{memory_[kTile], output.stride};
  const Rows skip = finish.skip;
  Rows spectrum{slots_.data + position * tiling_.tiles() * output.stride, slots_.stride};
  for (int top = 0; top < size.height; top += side) {
    for (int left = 0; left < size.width; left += side, spectrum.data += output.stride) {
      kernels_.restore_tile(side, spectrum, tile);
      for (int y = 0; y < std::min(side, size.height - top); ++y) {
        const go::Point first = size.point(left, top + y);
        finish.skip = skip.from(first);
        kernels_.finish(tile.from(y * side), output.from(first), std::min(side, size.width - left),
                        finish);
      }
    }
  }
}

}  // namespace kiai::backend::cpu
