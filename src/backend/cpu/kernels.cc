#include "backend/cpu/kernels.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "backend/cpu/winograd.h"

// Arrays of vectors need a size that is known when compiling, which rules out SVE and RVV. SSSE3
// and AVX3_DL would add only compile time.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL)

// Only a loop that is unrolled early lets its array of vectors live in registers.
#define KIAI_UNROLL _Pragma("GCC unroll 32")

// Highway includes this file once more for each instruction set, and with it the -inl.h files,
// which therefore have no include guards.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiai::backend::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr int kLanes = hn::MaxLanes(kTag);

// A register tile. 6 x 2 sums fill x86's sixteen registers; NEON has more pipes to keep busy.
// A browser's compiler keeps some registers for itself, and would spill so many sums.
constexpr int kTileRows = HWY_TARGET == HWY_WASM ? 4 : 6;
constexpr int kTileVectors = HWY_TARGET == HWY_NEON ? 4 : 2;
constexpr int kPanel = kTileVectors * kLanes;

HWY_INLINE Vec load(const float* from) { return hn::LoadU(kTag, from); }
HWY_INLINE void store(Vec value, float* to) { hn::StoreU(value, kTag, to); }
HWY_INLINE Vec splat(float value) { return hn::Set(kTag, value); }
HWY_INLINE Vec add_scaled(Vec sum, float factor, Vec value) {
  return hn::MulAdd(splat(factor), value, sum);
}

}  // namespace kiai::backend::cpu::HWY_NAMESPACE

#include "backend/cpu/matrix-inl.h"
#include "backend/cpu/pointwise-inl.h"
#include "backend/cpu/winograd-inl.h"

namespace kiai::backend::cpu::HWY_NAMESPACE {

const Kernels& target_kernels() {
  static const Kernels kernels{.name = HWY_TARGET == HWY_AVX3     ? "AVX-512"
                                       : HWY_TARGET >= HWY_EMU128 ? "scalar"
                                                                  : hwy::TargetName(HWY_TARGET),
                               .panel = kPanel,
                               .multiply = multiply,
                               .combine = combine,
                               .transform_patch = transform_patch,
                               .restore_tile = restore_tile,
                               .finish = finish,
                               .sum_and_max = sum_and_max,
                               .sum_of_squares = sum_of_squares,
                               .exponentiate = exponentiate,
                               .rotate = rotate,
                               .quantize = quantize,
                               .multiply_adds_only = multiply_adds_only};
  return kernels;
}

}  // namespace kiai::backend::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiai::backend::cpu {

// The compiler's built-ins detect the processor, so only Highway's headers are needed and not its
// library.
std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable;
  const auto offer = [&](const Kernels& (*kernels)(), bool is_supported) {
    if (kernels == nullptr || !is_supported) return;
    if (std::ranges::count(usable, &kernels()) == 0) usable.push_back(&kernels());
  };
#if HWY_ARCH_X86
#define KIAI_HAS(feature) (__builtin_cpu_supports(feature) != 0)
  const bool has_avx2 = KIAI_HAS("avx2") && KIAI_HAS("fma") && KIAI_HAS("bmi2");
  offer(HWY_CHOOSE_AVX3(target_kernels),
        has_avx2 && KIAI_HAS("avx512vl") && KIAI_HAS("avx512dq") && KIAI_HAS("avx512bw"));
  offer(HWY_CHOOSE_AVX2(target_kernels), has_avx2);
  offer(HWY_CHOOSE_SSE4(target_kernels), KIAI_HAS("sse4.2"));
#else
  offer(HWY_CHOOSE_NEON(target_kernels), HWY_ARCH_ARM_A64 != 0);
#endif
  offer(&HWY_STATIC_DISPATCH(target_kernels), true);
  return usable;
}

}  // namespace kiai::backend::cpu
#endif
