#include "emulator/kernels.h"

#include <cstring>
#include <map>

#include "backend/cuda/kernels/warp_ptx.cuh"

// After the line above, which defines the language.
#include "backend/cuda/kernels/board_steps.cu"
#include "backend/cuda/kernels/conv_mma.cu"
#include "backend/cuda/kernels/conv_wgmma.cu"
#include "backend/cuda/kernels/fp32.cu"
#include "backend/cuda/kernels/on_chip.cu"
#include "backend/cuda/kernels/pointwise.cu"
#include "backend/cuda/kernels/sum_timing.cu"
#include "backend/cuda/kernels/tower/tower.cu"
#include "backend/cuda/kernels/transformer/attention.cu"
#include "backend/cuda/kernels/transformer/chain_attention_mma.cu"
#include "backend/cuda/kernels/transformer/chain_attention_wgmma.cu"
#include "backend/cuda/kernels/transformer/chain_mma.cu"
#include "backend/cuda/kernels/transformer/chain_wgmma.cu"
#include "backend/cuda/kernels/transformer/matmul_mma.cu"
#include "backend/cuda/kernels/transformer/matmul_wgmma.cu"
#include "train/learner/cuda/step.cu"
#include "train/learner/cuda/step_conv.cu"
#include "train/learner/cuda/step_weight_gradients.cu"

namespace kiai::emulator {
namespace {

template <class Args>
Args args_of(void (*)(Args));

template <auto Kernel>
KernelCode code_of(bool needs_hopper) {
  using Args = decltype(args_of(Kernel));
  const auto run = [](const void* bytes) {
    Args args;
    std::memcpy(&args, bytes, sizeof args);
    Kernel(args);
  };
  return {run, sizeof(Args), needs_hopper,
          std::is_same_v<Args, train::step::ConvArgs> ||
              std::is_same_v<Args, train::step::ConvGradientArgs> ||
              std::is_same_v<Args, train::step::WeightGradientArgs>};
}

}  // namespace

const KernelCode* find_code(std::string_view name) {
  using namespace backend::cuda::fp32;
  using namespace backend::cuda::fused;
  using namespace backend::cuda::on_chip;
  using namespace backend::cuda::tower;
  using namespace train::step;
  // clang-format off
#define KIAI_PORTABLE(kernel, ...) {#kernel, code_of<kernel>(false)},
#define KIAI_TWIN(kernel, ...) KIAI_PORTABLE(kernel##_fp16)
#define KIAI_HOPPER(kernel, ...) {#kernel, code_of<kernel>(true)},
#define KIAI_STEP_CONV(in, out, side) \
  KIAI_HOPPER(conv_##in##_##out##_##side) KIAI_HOPPER(conv_back_##in##_##out##_##side)
  static const std::map<std::string_view, KernelCode> by_name{
      KIAI_PORTABLE(board_steps) KIAI_PORTABLE(pointwise)
      KIAI_PORTABLE(chain_attention_parts) KIAI_PORTABLE(time_sums) KIAI_FP32_KERNELS(KIAI_PORTABLE)
      KIAI_STEP_KERNELS(KIAI_PORTABLE) KIAI_STEP_CONVS(KIAI_STEP_CONV) KIAI_HOPPER(arrange_weights)
      KIAI_HOPPER(sum_weight_gradients) KIAI_HOPPER(finish_weight_gradients)
      KIAI_ATTENTION_KERNELS(KIAI_PORTABLE) KIAI_MMA_TILES(KIAI_PORTABLE)
      KIAI_CHAIN_ATTENTION_KERNELS(KIAI_PORTABLE) KIAI_CHAIN_KERNELS(KIAI_PORTABLE, mma)
      KIAI_MMA_FLOAT_TILES(KIAI_TWIN) KIAI_CHAIN_KERNELS(KIAI_TWIN, mma)
      KIAI_MMA_MATMULS(KIAI_PORTABLE) KIAI_MMA_MATMULS(KIAI_TWIN) KIAI_WGMMA_MATMULS(KIAI_HOPPER)
      KIAI_CHAIN_KERNELS(KIAI_HOPPER, wgmma) KIAI_HOPPER(chain_attention_wgmma)
      KIAI_CHAIN_KERNELS(KIAI_HOPPER, wgmma_int8) KIAI_TOWER_KERNELS(KIAI_HOPPER)
      KIAI_ON_CHIP_KERNELS(KIAI_HOPPER) KIAI_WGMMA_TILES(KIAI_HOPPER)};
  // clang-format on
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : &found->second;
}

}  // namespace kiai::emulator
