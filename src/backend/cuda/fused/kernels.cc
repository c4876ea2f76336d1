#include "backend/cuda/fused/kernels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backend/cuda/kernels/attention_args.h"
#include "backend/cuda/kernels/chain_args.h"
#include "backend/cuda/kernels/chain_attention_args.h"
#include "base/error.h"

namespace kiai::backend {

std::string_view attention_fatbin();
std::string_view board_steps_fatbin();
std::string_view chain_attention_fatbin();
std::string_view chain_mma_fatbin();
std::string_view chain_wgmma_fatbin();
std::string_view conv_mma_fatbin();
std::string_view conv_wgmma_fatbin();
std::string_view pointwise_fatbin();

namespace cuda::fused {

Kernels::Kernels(Device& device, Family family, const BackendConfig& config)
    : preferred_tile_(config.tile),
      limits_{.family = family,
              .multiprocessors = device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
              .shared_bytes =
                  std::min(1024 * config.shared_kilobytes,
                           device.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
              .preferred = preferred_tile_} {
  std::vector<const char*> tiles;
  for (const Tile& tile : all_tiles()) {
    if (tile.family == family) tiles.push_back(tile.name);
  }
  if (!config.tile.empty() && std::ranges::count(tiles, config.tile) == 0) {
    throw UsageError(fmt::format("the tile must be one of {}", fmt::join(tiles, ", ")));
  }

  const auto load = [&](std::string_view fatbin, const std::vector<const char*>& names) {
    CUmodule module = device.load_module(fatbin);
    for (const char* name : names)
      by_name_.emplace(name, Kernel(module, name, limits_.shared_bytes));
  };
#define KIAI_KERNEL_NAME(name, ...) #name,
  if (family == Family::kWgmma) {
    load(conv_wgmma_fatbin(), tiles);
    load(chain_wgmma_fatbin(), {KIAI_CHAIN_KERNELS(KIAI_KERNEL_NAME, wgmma)});
  } else {
    load(conv_mma_fatbin(), tiles);
    load(chain_mma_fatbin(), {KIAI_CHAIN_KERNELS(KIAI_KERNEL_NAME, mma)});
  }
  load(chain_attention_fatbin(), {KIAI_CHAIN_ATTENTION_KERNELS(KIAI_KERNEL_NAME)});
  load(attention_fatbin(), {KIAI_ATTENTION_KERNELS(KIAI_KERNEL_NAME)});
  load(board_steps_fatbin(), {"board_steps"});
  load(pointwise_fatbin(), {"pointwise", "sum_parts"});
}

}  // namespace cuda::fused
}  // namespace kiai::backend
