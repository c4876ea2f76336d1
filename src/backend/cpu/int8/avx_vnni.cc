#include <immintrin.h>

#include "backend/cpu/int8/vector_product.h"

namespace kiai::backend::cpu {
namespace {

struct AvxVnni {
  using Vector = __m256i;
  static constexpr int kLanes = 8;
  static constexpr int kRows = 4;
  static constexpr int kVectors = 2;

  static Vector load(const void* from) {
    return _mm256_loadu_si256(static_cast<const Vector*>(from));
  }
  static void store(Vector sums, std::int32_t* to) {
    _mm256_storeu_si256(reinterpret_cast<Vector*>(to), sums);
  }
  static Vector add_products(Vector sums, std::int32_t quad, Vector weights) {
    return _mm256_dpbusd_avx_epi32(sums, _mm256_set1_epi32(quad), weights);
  }
};

}  // namespace

const Int8Kernels kAvxVnniKernels{"AVX-VNNI", 128, VectorProduct<AvxVnni>::multiply};

}  // namespace kiai::backend::cpu
