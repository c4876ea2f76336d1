#include "backend/cuda/fused/matmul_plan.h"

#include <algorithm>
#include <limits>

#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

#define KIAI_MMA_MATMUL_TILE(name, ...) MatmulTile{#name, Family::kMma, __VA_ARGS__},
#define KIAI_WGMMA_MATMUL_TILE(name, ...) \
  MatmulTile{#name, Family::kWgmma, kMaxChainWarps, 1, __VA_ARGS__},
constexpr MatmulTile kMatmulTiles[] = {KIAI_MMA_MATMULS(KIAI_MMA_MATMUL_TILE)
                                           KIAI_WGMMA_MATMULS(KIAI_WGMMA_MATMUL_TILE)};

constexpr int kSchedulers = 4;  // In a multiprocessor. Each has a tensor core, and its own warps.

int matmul_shared_bytes(int columns, int depth) {
  return matmul_shared_units(columns, depth) * static_cast<int>(sizeof(Unit));
}

// A rough time for a block that takes that many tiles: the slowest of its products, its reads of
// shared memory and its loads, and then the work on its sums.
double matmul_clocks(const MatmulTile& tile, int depth, int tiles) {
  constexpr double kMmaProducts = 320;  // For one scheduler and one clock.
  constexpr double kWgmmaProducts = 512;
  constexpr double kRoundClocks = 300;  // What wgmma waits for each round of loads.
  constexpr double kSharedValues = 64;
  constexpr double kCacheValues = 15;
  constexpr double kFinishedSums = 2.5;
  const double cells = tile.fragments * kChainWarpCells;
  const double in_turn = ceil_div(tiles, kSchedulers);
  const bool is_wgmma = tile.family == Family::kWgmma;
  // With wgmma, four warps share each read of the weights.
  const double reads = (is_wgmma ? in_turn : tiles) * tile.columns + tiles * cells;
  const double step =
      std::max({in_turn * cells * tile.columns / (is_wgmma ? kWgmmaProducts : kMmaProducts),
                reads / kSharedValues, tiles * cells / kCacheValues});
  const double wait = is_wgmma ? kRoundClocks / tile.depth_step : 0;
  return depth * (step + wait + tile.columns / kCacheValues / 2) +
         in_turn * cells * tile.columns / kFinishedSums;
}

class MatmulPlanner {
 public:
  MatmulPlanner(const ChainArgs& chain, int width, int concurrency, const TileLimits& limits)
      : chain_(chain),
        shape_{width},
        limits_(limits),
        multiprocessors_(ceil_div(limits.multiprocessors, concurrency)),
        stream_(chain.weights) {}

  // The chain's output holds the trunk between launches.
  void add_feed_forward(Unit* hidden) {
    const int width = shape_.width;
    add(width, {.input = chain_.attended,
                .weights = take_matrices(1, width, 0).widening,
                .depth = width,
                .skip = chain_.input,
                .output = chain_.output});

    const int chunk = shape_.chunk_columns();
    const int columns = chain_.feed_forward_chunks * chunk;
    const auto [up, down] = take_matrices(chain_.feed_forward_chunks, chunk, chunk / 2);
    add(columns, {.input = chain_.output,
                  .weights = up,
                  .depth = width,
                  .divides_by_rms = true,
                  .epsilon = chain_.feed_forward_epsilon,
                  .is_gated = true,
                  .output = hidden});
    const bool is_last = chain_.bottleneck_chunks == 0;
    add(width, {.input = hidden,
                .weights = down,
                .depth = columns / 2,
                .skip = chain_.output,
                .output = is_last ? chain_.output : nullptr,
                .norm = chain_.inner_norm,
                .normed = is_last ? nullptr : chain_.output});
  }

  void add_bottleneck(Unit* outer_normed) {
    const int chunk = shape_.chunk_columns();
    const int outer = chain_.bottleneck_chunks * chunk;
    const auto [up, down] = take_matrices(chain_.bottleneck_chunks, chunk, chunk);
    add(outer, {.input = chain_.output,
                .weights = up,
                .depth = shape_.width,
                .skip = chain_.outer_input,
                .output = chain_.outer_output,
                .norm = chain_.outer_norm,
                .normed = outer_normed});
    add(shape_.width,
        {.input = outer_normed, .weights = down, .depth = outer, .output = chain_.output});
  }

  void add_qkv() {
    add(3 * shape_.width,
        {.input = chain_.output != nullptr ? chain_.output : chain_.input,
         .weights = take_matrices(chain_.qkv_chunks, shape_.qkv_columns(), 0).widening,
         .depth = shape_.width,
         .divides_by_rms = true,
         .epsilon = chain_.qkv_epsilon,
         .frequencies = chain_.frequencies,
         .output = chain_.qkv});
  }

  std::vector<MatmulLaunch> launches() && { return std::move(launches_); }

 private:
  struct Matrices {
    StreamMatrix widening;
    StreamMatrix narrowing;
  };

  // Each chunk of a link has some columns of one matrix, and then some rows of another.
  Matrices take_matrices(int chunks, int columns, int rows) {
    const int width = shape_.width;
    const int first_row = columns * width / kUnitChannels;
    const int stride = first_row + rows * width / kUnitChannels;
    const Matrices matrices{{stream_, columns, width / kSliceDepth, stride},
                            {stream_ + first_row, width, rows / kSliceDepth, stride}};
    stream_ += std::ptrdiff_t{chunks} * stride;
    return matrices;
  }

  // A matrix that is too deep for shared memory takes several launches, which add up in the trunk.
  void add(int columns, MatmulArgs args) {
    args.strip = chain_.strip;
    while (matmul_shared_bytes(kChannelGroup, args.depth) > limits_.shared_bytes) {
      MatmulArgs part = args;
      part.depth = kPartDepth;
      part.output = chain_.output;
      part.normed = nullptr;
      launches_.push_back(fastest_launch(columns, part));
      args.first_input += kPartDepth;
      args.depth -= kPartDepth;
      args.skip = chain_.output;
    }
    launches_.push_back(fastest_launch(columns, args));
  }

  MatmulLaunch fastest_launch(int columns, const MatmulArgs& args) const {
    const auto* preferred = std::ranges::find(kMatmulTiles, limits_.preferred, &MatmulTile::name);
    const MatmulLaunch own = fastest_launch(
        columns, args, preferred != std::end(kMatmulTiles) ? preferred->family : limits_.family);
    return own.tile != nullptr ? own : fastest_launch(columns, args, Family::kMma);
  }

  // It has no tile if none of that family suits the depth.
  MatmulLaunch fastest_launch(int columns, const MatmulArgs& args, Family family) const {
    constexpr int kMostWaves = 4;
    MatmulLaunch best;
    double least = std::numeric_limits<double>::infinity();
    for (const MatmulTile& tile : kMatmulTiles) {
      const int shared_bytes = matmul_shared_bytes(tile.columns, args.depth);
      if (tile.family != family || args.depth % tile.depth_step != 0 ||
          columns % tile.columns != 0 || shared_bytes > limits_.shared_bytes ||
          (args.is_gated && tile.columns == kChannelGroup)) {
        continue;
      }
      const int across = columns / tile.columns;
      const int tiles = ceil_div(args.strip.cells(), tile.fragments * kChainWarpCells);
      for (int waves = 1; waves <= kMostWaves; ++waves) {
        const int most = std::clamp(waves * multiprocessors_ / across, 1, tiles);
        const int own_tiles = ceil_div(tiles, most);
        const int along = family == Family::kWgmma ? most : ceil_div(tiles, own_tiles);
        const double time = tile.name == limits_.preferred
                                ? 0
                                : ceil_div(across * along, multiprocessors_) *
                                      matmul_clocks(tile, args.depth, own_tiles);
        if (time >= least) continue;
        least = time;
        const int warps =
            family == Family::kWgmma ? round_up(own_tiles, kChainGroupWarps) : own_tiles;
        best = {
            &tile,       args, across, along, 32 * std::clamp(warps, kSchedulers, tile.most_warps),
            shared_bytes};
      }
    }
    // The card starts blocks wherever there is most room. With half of its memory each, those of
    // one launch do not pile up on the multiprocessors that the launch before left free.
    constexpr int kDriversBytes = 1024;
    if (family == Family::kWgmma)
      best.shared_bytes = std::max(best.shared_bytes, limits_.shared_bytes / 2 - kDriversBytes);
    return best;
  }

  static constexpr int kPartDepth = 768;  // Fits on every card.

  const ChainArgs& chain_;
  ChainShape shape_;
  const TileLimits& limits_;
  int multiprocessors_;
  const Unit* stream_;  // At the next link.
  std::vector<MatmulLaunch> launches_;
};

}  // namespace

std::span<const MatmulTile> all_matmul_tiles() { return kMatmulTiles; }

std::vector<MatmulLaunch> plan_matmuls(const ChainArgs& chain, int width, ChainScratch scratch,
                                       int concurrency, const TileLimits& limits) {
  MatmulPlanner planner(chain, width, concurrency, limits);
  if (chain.feed_forward_chunks > 0) planner.add_feed_forward(scratch.hidden);
  if (chain.bottleneck_chunks > 0) planner.add_bottleneck(scratch.outer_normed);
  if (chain.qkv_chunks > 0) planner.add_qkv();
  return std::move(planner).launches();
}

}  // namespace kiai::backend::cuda::fused
