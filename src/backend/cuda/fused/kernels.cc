#include "backend/cuda/fused/kernels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backend/cuda/fused/matmul_plan.h"
#include "backend/cuda/kernels/sum_timing_args.h"
#include "backend/cuda/kernels/transformer/attention_args.h"
#include "backend/cuda/kernels/transformer/chain_args.h"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"
#include "base/error.h"

namespace kiai::backend {

std::string_view attention_fatbin();
std::string_view board_steps_fatbin();
std::string_view chain_attention_mma_fatbin();
std::string_view chain_attention_wgmma_fatbin();
std::string_view chain_mma_fatbin();
std::string_view chain_wgmma_fatbin();
std::string_view conv_mma_fatbin();
std::string_view conv_wgmma_fatbin();
std::string_view matmul_mma_fatbin();
std::string_view matmul_wgmma_fatbin();
std::string_view pointwise_fatbin();
std::string_view sum_timing_fatbin();

namespace cuda::fused {
namespace {

SumPrecision faster_precision(Device& device) {
  // Sums in fp16 are a little less exact, so they must be clearly faster.
  constexpr double kLeastGain = 1.25;
  const Pinned<SumTiming> timing = allocate_pinned<SumTiming>(1);
  Stream stream;
  stream.launch(find_kernel(device.load_module(sum_timing_fatbin()), "time_sums"),
                {.threads = kSumTimingThreads, .shared_bytes = kSumTimingSharedBytes},
                SumTimingArgs{timing.get()});
  stream.wait();
  return timing->fp32_clocks > kLeastGain * timing->fp16_clocks ? SumPrecision::kFp16
                                                                : SumPrecision::kFp32;
}

SumPrecision precision_for(Device& device, Family family, CudaKernels kernels) {
  if (family == Family::kWgmma || kernels == CudaKernels::kMmaFp32) return SumPrecision::kFp32;
  return kernels == CudaKernels::kMmaFp16 ? SumPrecision::kFp16 : faster_precision(device);
}

}  // namespace

Kernels::Kernels(Device& device, Family family, const BackendConfig& config)
    : preferred_tile_(config.tile),
      limits_{.family = family,
              .multiprocessors = device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
              .shared_bytes =
                  std::min(1024 * config.shared_kilobytes,
                           device.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
              .preferred = preferred_tile_},
      precision_(precision_for(device, family, config.kernels)) {
  std::vector<const char*> tiles;
  for (const Tile& tile : all_tiles()) {
    if (tile.family == family) tiles.push_back(tile.name);
  }
  for (const MatmulTile& tile : all_matmul_tiles()) {
    if (tile.family == family || tile.family == Family::kMma) tiles.push_back(tile.name);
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
#define KIAI_TWIN_NAME(name, ...) #name "_fp16",
  if (family == Family::kWgmma) {
    load(conv_wgmma_fatbin(), {KIAI_WGMMA_TILES(KIAI_KERNEL_NAME)});
    load(chain_wgmma_fatbin(), {KIAI_CHAIN_KERNELS(KIAI_KERNEL_NAME, wgmma)
                                    KIAI_CHAIN_KERNELS(KIAI_KERNEL_NAME, wgmma_int8)});
    load(chain_attention_wgmma_fatbin(), {"chain_attention_wgmma"});
    load(matmul_wgmma_fatbin(), {KIAI_WGMMA_MATMULS(KIAI_KERNEL_NAME)});
  } else {
    load(conv_mma_fatbin(),
         {KIAI_MMA_TILES(KIAI_KERNEL_NAME) KIAI_MMA_FLOAT_TILES(KIAI_TWIN_NAME)});
    load(chain_mma_fatbin(),
         {KIAI_CHAIN_KERNELS(KIAI_KERNEL_NAME, mma) KIAI_CHAIN_KERNELS(KIAI_TWIN_NAME, mma)});
  }
  // With wgmma, these serve the depths that its own do not.
  load(matmul_mma_fatbin(), {KIAI_MMA_MATMULS(KIAI_KERNEL_NAME) KIAI_MMA_MATMULS(KIAI_TWIN_NAME)});
  load(chain_attention_mma_fatbin(),
       {KIAI_CHAIN_ATTENTION_KERNELS(KIAI_KERNEL_NAME) "chain_attention_parts"});
  load(attention_fatbin(), {KIAI_ATTENTION_KERNELS(KIAI_KERNEL_NAME)});
  load(board_steps_fatbin(), {"board_steps"});
  load(pointwise_fatbin(), {"pointwise"});
}

std::string_view Kernels::description() const {
  return precision_ == SumPrecision::kFp16 ? "mma-fp16" : name_of(limits_.family);
}

Kernel Kernels::summing(std::string_view name) const {
  return precision_ == SumPrecision::kFp16 ? named(fmt::format("{}_fp16", name)) : named(name);
}

}  // namespace cuda::fused
}  // namespace kiai::backend
