#include <arm_neon.h>

#include "backend/cpu/int8/vector_product.h"

namespace kiai::backend::cpu {
namespace {

struct NeonDot {
  using Vector = int32x4_t;
  static constexpr int kLanes = 4;
  static constexpr int kRows = 4;
  static constexpr int kVectors = 4;

  static Vector load(const void* from) {
    return vreinterpretq_s32_s8(vld1q_s8(static_cast<const std::int8_t*>(from)));
  }
  static void store(Vector sums, std::int32_t* to) { vst1q_s32(to, sums); }
  static Vector add_products(Vector sums, std::int32_t quad, Vector weights) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(vdupq_n_s32(quad)), vreinterpretq_s8_s32(weights));
  }
};

}  // namespace

const Int8Kernels kNeonDotKernels{"NEON-dot", 0, VectorProduct<NeonDot>::multiply};

}  // namespace kiai::backend::cpu
