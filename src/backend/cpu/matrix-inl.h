// Matrix products. A part of kernels.cc.

namespace kiai::backend::cpu::HWY_NAMESPACE {

// `Count` rows of one panel's columns, with all sums in registers. Meanwhile it prefetches
// `ahead_step` floats for each step of depth.
template <int Count>
HWY_INLINE void multiply_tile(Rows left, const float* panel, int depth, Rows result,
                              const float* ahead, std::ptrdiff_t ahead_step) {
  Vec sums[Count * kTileVectors];
  KIAI_UNROLL for (Vec& sum : sums) sum = hn::Zero(kTag);
#pragma GCC unroll 2
  for (std::ptrdiff_t i = 0; i < depth; ++i, panel += kPanel, ahead += ahead_step) {
    hwy::Prefetch(ahead);
    KIAI_UNROLL for (int at = 0; at < Count * kTileVectors; ++at) {
      sums[at] = add_scaled(sums[at], left[at / kTileVectors][i],
                            load(panel + at % kTileVectors * kLanes));
    }
  }
  KIAI_UNROLL for (int at = 0; at < Count * kTileVectors; ++at) {
    store(sums[at], result[at / kTileVectors] + at % kTileVectors * kLanes);
  }
}

// With few rows, each weight is used only a few times, and comes from a far cache or from memory.
// So the tiles of one panel share the work of fetching the next, at an even pace.
template <int Height>
HWY_NOINLINE void multiply_in_tiles(const Product& product, int tiles) {
  const auto [left, right, result, rows, depth] = product;
  const int tall_rows = (rows - tiles * (Height - 1)) * Height;
  const int ahead_step = ceil_div(kPanel, tiles);
  for (int column = 0; column < result.stride; column += kPanel) {
    const float* panel = right + column * depth;
    const float* ahead = panel + kPanel * depth;
    const Rows columns{result.data + column, result.stride};
    int row = 0;
    for (; row < tall_rows; row += Height, ahead += ahead_step * depth) {
      multiply_tile<Height>(left.from(row), panel, depth, columns.from(row), ahead, ahead_step);
    }
    if constexpr (Height > 1) {
      for (; row < rows; row += Height - 1, ahead += ahead_step * depth) {
        multiply_tile<Height - 1>(left.from(row), panel, depth, columns.from(row), ahead,
                                  ahead_step);
      }
    }
  }
}

// Tiles differ in height by at most one, since a tile of few rows cannot hide the latency of its
// multiply-adds.
inline void multiply(const Product& product) {
  static constexpr decltype(&multiply_in_tiles<1>) kByHeight[] = {
      multiply_in_tiles<1>, multiply_in_tiles<2>, multiply_in_tiles<3>,
      multiply_in_tiles<4>, multiply_in_tiles<5>, multiply_in_tiles<6>};
  const int tiles = ceil_div(product.rows, kTileRows);
  kByHeight[ceil_div(product.rows, tiles) - 1](product, tiles);
}

inline double multiply_adds_only() {
  constexpr int kRounds = 1 << 20;
  constexpr int kSums = kTileRows * kTileVectors;
  volatile float opaque = 0.5F;
  const Vec half = splat(opaque);
  Vec sums[kSums];
  KIAI_UNROLL for (Vec& sum : sums) sum = splat(opaque);
  for (int round = 0; round < kRounds; ++round) {
    KIAI_UNROLL for (Vec& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  KIAI_UNROLL for (const Vec& sum : sums) opaque = hn::GetLane(hn::SumOfLanes(kTag, sum));
  return 2.0 * kRounds * kSums * kLanes;
}

// Takes `Vectors` at a time while they fit, and leaves the rest to narrower instances.
template <int Vectors>
HWY_INLINE void combine_columns(const float* rows, std::span<const Term> terms, float* result,
                                int width) {
  int column = 0;
  for (; column + Vectors * kLanes <= width; column += Vectors * kLanes) {
    Vec sums[Vectors];
    KIAI_UNROLL for (Vec& sum : sums) sum = hn::Zero(kTag);
    for (const Term& term : terms) {
      const float* row = rows + column + term.offset;
      KIAI_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[v] = add_scaled(sums[v], term.factor, load(row + v * kLanes));
      }
    }
    KIAI_UNROLL for (int v = 0; v < Vectors; ++v) store(sums[v], result + column + v * kLanes);
  }
  if constexpr (Vectors > kTileVectors) {
    combine_columns<Vectors / 2>(rows + column, terms, result + column, width - column);
  }
}

inline void combine(const float* rows, std::span<const Term> terms, float* result, int width) {
  combine_columns<8>(rows, terms, result, width);
}

}  // namespace kiai::backend::cpu::HWY_NAMESPACE
