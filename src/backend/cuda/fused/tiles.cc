#include "backend/cuda/fused/tiles.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <type_traits>

#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

#define KIAI_WGMMA_TILE(name, sum, ...) \
  Tile{#name, Family::kWgmma, std::is_integral_v<sum>, __VA_ARGS__},
#define KIAI_MMA_TILE(name, sum, ...) \
  Tile{#name, Family::kMma, std::is_integral_v<sum>, __VA_ARGS__},
constexpr Tile kTiles[] = {KIAI_WGMMA_TILES(KIAI_WGMMA_TILE) KIAI_MMA_TILES(KIAI_MMA_TILE)};

// For one multiprocessor of an H100 and one clock. With these, the tile chosen for a 3x3 layer of
// 96 to 256 channels is on average within 1% of the best one for wgmma, and 3% for mma.
constexpr double kWgmmaProducts = 2048;
constexpr double kMmaProducts = 1280;
constexpr double kSharedBytes = 128;
constexpr double kCacheBytes = 55;
constexpr double kFinishedSums = 10;
constexpr double kClocksToStartATile = 800;

constexpr int kReservedBytes = 1024;  // The driver's, in each block.

StageShape stage_shape(const ConvProblem& problem, const Tile& tile) {
  return {problem.kernel, problem.strip.pitch, tile.cells(), tile.channels};
}

Tiling tiling_of(const ConvProblem& problem, const Tile& tile) {
  const Strip& strip = problem.strip;
  const int across = problem.outputs / tile.channels;
  const int along_board = ceil_div(strip.cell_of(0, strip.area() - 1) + 1, tile.cells());
  if (along_board * tile.cells() < strip.board_cells && strip.board_cells % 8 == 0) {
    return {strip.board_cells, along_board, across, strip.boards * along_board * across};
  }
  const int cells = strip.cell_of(strip.boards - 1, strip.area() - 1) + 1;
  return {tile.cells(), 1, across, ceil_div(cells, tile.cells()) * across};
}

std::optional<ConvPlan> fit(const ConvProblem& problem, const Tile& tile,
                            const TileLimits& limits) {
  if (tile.family != limits.family || tile.is_int8 != problem.is_int8 ||
      problem.outputs % tile.channels != 0 ||
      (problem.needs_narrow_tile && tile.channels != kChannelGroup)) {
    return std::nullopt;
  }
  const bool is_wgmma = tile.family == Family::kWgmma;
  const StageShape shape = stage_shape(problem, tile);
  const int stage_bytes = shape.units() * static_cast<int>(sizeof(Unit));
  const int header = is_wgmma ? kBarrierBytes : 0;
  const int alone = (limits.shared_bytes - header) / stage_bytes;
  if (alone < 2) return std::nullopt;

  // Half the memory leaves room for a second block, of this layer or of the next.
  const Tiling tiling = tiling_of(problem, tile);
  const int tiles = tiling.count;
  const int in_half = ((limits.shared_bytes - kReservedBytes) / 2 - header) / stage_bytes;
  const bool shares =
      is_wgmma ? in_half >= 3 && wgmma_blocks(tile.warps, tile.channels) > 1 : in_half >= 2;
  const int stages = std::min(shares ? in_half : alone, is_wgmma ? kMaxWgmmaStages : kMaxMmaStages);
  const int steps = problem.inputs / (shape.planes() * kUnitChannels * (tile.is_int8 ? 2 : 1));
  const int lead = tile.warps > 4 && !shares ? std::min(stages, steps) / 4 : 0;
  return ConvPlan{
      .tile = &tile,
      .tiling = tiling,
      .steps = steps,
      .stages = stages,
      .lead = lead,
      .leaves_room = tiles * problem.concurrency <= limits.multiprocessors,
      .blocks = is_wgmma ? std::min(tiles, limits.multiprocessors * (shares ? 2 : 1)) : tiles,
      .shared_bytes = header + stages * stage_bytes};
}

// A step takes as long as the slowest of its products, its reads of shared memory and its loads.
double clocks(const ConvProblem& problem, const ConvPlan& plan, const TileLimits& limits) {
  const Tile& tile = *plan.tile;
  const StageShape shape = stage_shape(problem, tile);
  const bool is_wgmma = tile.family == Family::kWgmma;
  const double sums = tile.cells() * tile.channels;
  const int weight_readers = is_wgmma ? tile.cells() / 64 : tile.warps;
  const double slice =
      std::max(16 * sums / (is_wgmma ? kWgmmaProducts : kMmaProducts),
               32 * (tile.cells() + weight_readers * tile.channels) / kSharedBytes);
  const double step = std::max(shape.slices() * slice, shape.units() * sizeof(Unit) / kCacheBytes);
  // On a card that is nearly full, mma blocks land in pairs.
  const int tiles = plan.tiling.count * problem.concurrency;
  const int together = !is_wgmma && 4 * tiles > 3 * limits.multiprocessors ? 2 : 1;
  return round_up(ceil_div(tiles, limits.multiprocessors), together) *
         (kClocksToStartATile + plan.steps * step + sums / kFinishedSums);
}

}  // namespace

std::span<const Tile> all_tiles() { return kTiles; }

// Each family's smallest tile of each precision fits every problem.
ConvPlan plan_conv(const ConvProblem& problem, const TileLimits& limits) {
  ConvPlan best;
  double least = std::numeric_limits<double>::infinity();
  for (const Tile& tile : kTiles) {
    const std::optional<ConvPlan> plan = fit(problem, tile, limits);
    if (!plan) continue;
    if (tile.name == limits.preferred) return *plan;
    if (const double time = clocks(problem, *plan, limits); time < least) {
      least = time;
      best = *plan;
    }
  }
  return best;
}

}  // namespace kiai::backend::cuda::fused
