// Matrix products. A part of kernels.cc.

namespace kiai::cpu::HWY_NAMESPACE {

// `Count` rows of one panel's columns, with all sums in registers. Meanwhile it prefetches
// `ahead_step` floats for each step of depth.
template <int Count>
HWY_NOINLINE void multiply_tile(Rows left, const float* panel, int depth, Rows result,
                                const float* ahead, std::ptrdiff_t ahead_step) {
  Vec sums[Count][kTileVectors];
  for (auto& row : sums) {
    for (Vec& sum : row) sum = hn::Zero(kTag);
  }
#pragma GCC unroll 2
  for (std::ptrdiff_t i = 0; i < depth; ++i, panel += kPanel, ahead += ahead_step) {
    hwy::Prefetch(ahead);
    Vec columns[kTileVectors];
    for (int v = 0; v < kTileVectors; ++v) columns[v] = load(panel + v * kLanes);
    for (int row = 0; row < Count; ++row) {
      for (int v = 0; v < kTileVectors; ++v) {
        sums[row][v] = add_scaled(sums[row][v], left[row][i], columns[v]);
      }
    }
  }
  for (int row = 0; row < Count; ++row) {
    for (int v = 0; v < kTileVectors; ++v) store(sums[row][v], result[row] + v * kLanes);
  }
}

// With few rows, each weight is used only a few times, and comes from a far cache or from memory.
// So the tiles of one panel share the work of fetching the next, at an even pace.
void multiply(const Product& product) {
  static constexpr decltype(&multiply_tile<1>) kByRows[kTileRows] = {
      multiply_tile<1>, multiply_tile<2>, multiply_tile<3>,
      multiply_tile<4>, multiply_tile<5>, multiply_tile<6>};
  const auto [left, right, result, rows, depth] = product;
  // Tiles of nearly equal height, since a low one cannot hide the latency of its sums.
  const int tiles = ceil_div(rows, kTileRows);
  const int height = rows / tiles;
  const int taller_tiles = rows % tiles;
  const int ahead_step = ceil_div(kPanel, tiles);
  for (int column = 0; column < result.stride; column += kPanel) {
    const float* panel = right + column * depth;
    const float* ahead = panel + kPanel * depth;
    for (int tile = 0, row = 0; tile < tiles; ++tile, ahead += ahead_step * depth) {
      const int count = height + (tile < taller_tiles ? 1 : 0);
      kByRows[count - 1](left.from(row), panel, depth, {result[row] + column, result.stride}, ahead,
                         ahead_step);
      row += count;
    }
  }
}

// Takes `Vectors` at a time while they fit, and leaves the rest to narrower instances.
template <int Vectors>
HWY_INLINE void combine_columns(const float* rows, std::span<const Term> terms, float* result,
                                int width) {
  int column = 0;
  for (; column + Vectors * kLanes <= width; column += Vectors * kLanes) {
    Vec sums[Vectors];
    for (Vec& sum : sums) sum = hn::Zero(kTag);
    for (const Term& term : terms) {
      const float* row = rows + column + term.offset;
      for (int v = 0; v < Vectors; ++v) {
        sums[v] = add_scaled(sums[v], term.factor, load(row + v * kLanes));
      }
    }
    for (int v = 0; v < Vectors; ++v) store(sums[v], result + column + v * kLanes);
  }
  if constexpr (Vectors > kTileVectors) {
    combine_columns<Vectors / 2>(rows + column, terms, result + column, width - column);
  }
}

void combine(const float* rows, std::span<const Term> terms, float* result, int width) {
  combine_columns<8>(rows, terms, result, width);
}

}  // namespace kiai::cpu::HWY_NAMESPACE
