#include "backend/cuda/fused/chain_plan.h"

#include <algorithm>
#include <array>

#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

constexpr int kGroupCells = kChainGroupWarps * kChainWarpCells;
// More would leave no multiprocessors on which the next launch can load its weights early.
constexpr int kMostRows = 9;

struct ChainBlock {
  int warps;
  int stages;
  int shared_bytes;
};

// It has no warps if none fits.
ChainBlock largest_block(ChainShape shape, int most_warps, const TileLimits& limits) {
  constexpr int kUnitBytes = sizeof(Unit);
  const bool is_wgmma = limits.family == Family::kWgmma;
  const int stage_bytes = shape.stage_units() * kUnitBytes;
  for (int warps = most_warps; warps > 0; warps -= kChainGroupWarps) {
    const int fixed = (is_wgmma ? kBarrierBytes : 0) + warps * shape.operand_units() * kUnitBytes;
    const int stages = std::min((limits.shared_bytes - fixed) / stage_bytes,
                                is_wgmma ? kMaxWgmmaStages : kMaxMmaStages);
    // While one group of wgmma has its turn, which takes up to four stages, the other frees none.
    if (stages >= (is_wgmma && warps > kChainGroupWarps ? 5 : 2)) {
      return {warps, stages, fixed + stages * stage_bytes};
    }
  }
  return {};
}

struct Link {
  int ChainArgs::* chunks;
  int chunk_rows;  // The weights of one chunk, in rows as long as the trunk is wide.
};

std::array<Link, 3> links_of(ChainShape shape) {
  return {{{&ChainArgs::feed_forward_chunks, 3 * shape.chunk_columns() / 2},
           {&ChainArgs::bottleneck_chunks, 2 * shape.chunk_columns()},
           {&ChainArgs::qkv_chunks, shape.qkv_columns()}}};
}

void count_stages(ChainArgs& args, ChainShape shape) {
  const int stage_rows = shape.stage_units() * kUnitChannels / shape.width;
  args.common_stages = args.attended != nullptr ? shape.width / stage_rows : 0;
  args.own_stages = 0;
  for (const Link& link : links_of(shape)) {
    args.own_stages += args.*link.chunks * link.chunk_rows / stage_rows;
  }
}

// One launch for each link, with blocks of one group and up to `most_rows` in its grid.
std::vector<ChainLaunch> split_links(const ChainLaunch& whole, ChainShape shape, int most_rows,
                                     Unit* parts) {
  ChainLaunch next = whole;
  next.args.attended = nullptr;
  next.args.output = nullptr;
  next.args.output_plane = whole.args.tiles * kGroupCells;
  for (const Link& link : links_of(shape)) next.args.*link.chunks = 0;

  std::vector<ChainLaunch> launches;
  for (const Link& link : links_of(shape)) {
    const int chunks = whole.args.*link.chunks;
    if (chunks == 0) continue;
    ChainLaunch& launch = launches.emplace_back(next);
    ChainArgs& args = launch.args;
    launch.rows = most_rows;
    while (chunks % launch.rows != 0) --launch.rows;
    args.*link.chunks = chunks / launch.rows;
    if (args.feed_forward_chunks > 0) args.attended = whole.args.attended;
    if (args.qkv_chunks == 0) {
      args.output = parts;
      launch.sum = {args.strip, parts, launch.rows, args.output_plane, whole.args.output};
    }
    count_stages(args, shape);
    next.args.input = whole.args.output;
    next.args.weights +=
        std::ptrdiff_t{shape.stage_units()} * (args.common_stages + launch.rows * args.own_stages);
  }
  return launches;
}

}  // namespace

bool suits_chain_kernel(int width, int cells, int concurrency, const TileLimits& limits) {
  // Groups for each multiprocessor. On an H200, matmuls are faster up to about this.
  constexpr double kLeastMmaGroups = 1.25;
  const int groups = ceil_div(cells, kGroupCells) * concurrency;
  return largest_block({width}, kChainGroupWarps, limits).warps > 0 &&
         (limits.family == Family::kWgmma || groups > kLeastMmaGroups * limits.multiprocessors);
}

// A split launch has at most one block on each multiprocessor.
std::size_t chain_part_units(int width, int cells, const TileLimits& limits) {
  const std::size_t part_cells =
      std::min(limits.multiprocessors * kGroupCells, kMostRows * (cells + kGroupCells));
  return part_cells * width / kUnitChannels;
}

std::vector<ChainLaunch> plan_chain(const ChainArgs& whole, int width, Unit* parts, int concurrency,
                                    const TileLimits& limits) {
  const ChainShape shape{width};
  const bool is_wgmma = limits.family == Family::kWgmma;
  const int cells = whole.strip.cells();
  const bool fills_card = ceil_div(cells, kGroupCells) * concurrency > limits.multiprocessors;
  const ChainBlock block =
      largest_block(shape, fills_card ? kMaxChainWarps : kChainGroupWarps, limits);
  const int tiles = ceil_div(cells, block.warps * kChainWarpCells);

  ChainLaunch launch{.args = whole,
                     .blocks = is_wgmma ? std::min(tiles, limits.multiprocessors) : tiles,
                     .threads = 32 * block.warps,
                     .shared_bytes = block.shared_bytes};
  launch.args.tiles = tiles;
  launch.args.stages = block.stages;
  const int room = fills_card ? 0 : limits.multiprocessors / (tiles * concurrency);
  launch.args.leaves_room = room > 0;
  if (room > 1) return split_links(launch, shape, std::min(room, kMostRows), parts);
  count_stages(launch.args, shape);
  return {launch};
}

}  // namespace kiai::backend::cuda::fused
