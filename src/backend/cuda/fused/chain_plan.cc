#include "backend/cuda/fused/chain_plan.h"

#include <algorithm>

#include "backend/cuda/kernels/transformer/chain_attention_args.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

constexpr int kGroupCells = kChainGroupWarps * kChainWarpCells;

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

int stages_of(const ChainArgs& args, ChainShape shape) {
  // The weights, counted in rows that are as long as the trunk is wide.
  const int rows = (args.attended != nullptr ? shape.width : 0) +
                   args.feed_forward_chunks * 3 * shape.chunk_columns() / 2 +
                   args.bottleneck_chunks * 2 * shape.chunk_columns() +
                   args.qkv_chunks * shape.qkv_columns();
  return rows * shape.width / (shape.stage_units() * kUnitChannels);
}

}  // namespace

bool suits_chain_kernel(int width, int cells, int concurrency, const TileLimits& limits) {
  // Groups for each multiprocessor. On an H200, matmuls are faster up to about this.
  const double least_groups = limits.family == Family::kWgmma ? 0.5 : 1.25;
  const int groups = ceil_div(cells, kGroupCells) * concurrency;
  return largest_block({width}, kChainGroupWarps, limits).warps > 0 &&
         groups > least_groups * limits.multiprocessors;
}

ChainLaunch plan_chain(const ChainArgs& links, int width, int concurrency,
                       const TileLimits& limits) {
  const ChainShape shape{width};
  const int cells = links.strip.cells();
  const bool fills_card = ceil_div(cells, kGroupCells) * concurrency > limits.multiprocessors;
  const ChainBlock block =
      largest_block(shape, fills_card ? kMaxChainWarps : kChainGroupWarps, limits);
  const int tiles = ceil_div(cells, block.warps * kChainWarpCells);

  const bool is_persistent = limits.family == Family::kWgmma;
  ChainLaunch launch{.args = links,
                     .blocks = is_persistent ? std::min(tiles, limits.multiprocessors) : tiles,
                     .threads = 32 * block.warps,
                     .shared_bytes = block.shared_bytes};
  launch.args.tiles = tiles;
  launch.args.stages = block.stages;
  launch.args.leaves_room = !fills_card;
  launch.args.steps = stages_of(links, shape);
  return launch;
}

ChainAttentionLaunch plan_chain_attention(const Strip& strip, int heads, int concurrency,
                                          const TileLimits& limits) {
  constexpr int kThreads = 32 * kChainAttentionWarps;
  constexpr int kBlocksTogether = 3;  // On one multiprocessor.
  const int spare = kBlocksTogether * limits.multiprocessors / (strip.boards * heads * concurrency);
  const int narrow_rounds = ceil_div(strip.area(), 16 * kChainAttentionWarps);
  const int wide_rounds = ceil_div(narrow_rounds, 2);
  if (spare >= kBlocksTogether * narrow_rounds && strip.area() > kGroupKeys)
    return {"chain_attention_parts", narrow_rounds, kKeyGroups * kThreads};
  if (spare >= narrow_rounds) return {"chain_attention_16", narrow_rounds, kThreads};
  // wgmma needs several blocks on each multiprocessor to hide its waits.
  if (spare == 0 && limits.family == Family::kWgmma) return {"chain_attention_wgmma", 1, kThreads};
  return {"chain_attention_32", spare >= wide_rounds ? wide_rounds : 1, kThreads};
}

}  // namespace kiai::backend::cuda::fused
