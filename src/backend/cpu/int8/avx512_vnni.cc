#include <immintrin.h>

#include "backend/cpu/int8/vector_product.h"

namespace kiai::backend::cpu {
namespace {

struct Avx512Vnni {
  using Vector = __m512i;
  static constexpr int kLanes = 16;
  static constexpr int kRows = 8;
  static constexpr int kVectors = 2;

  static Vector load(const void* from) { return _mm512_loadu_si512(from); }
  static void store(Vector sums, std::int32_t* to) { _mm512_storeu_si512(to, sums); }
  static Vector add_products(Vector sums, std::int32_t quad, Vector weights) {
    return _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(quad), weights);
  }
};

}  // namespace

const Int8Kernels kAvx512VnniKernels{"AVX-512-VNNI", 128, VectorProduct<Avx512Vnni>::multiply};

}  // namespace kiai::backend::cpu
