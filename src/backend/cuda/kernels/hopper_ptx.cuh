// Instructions that only Hopper (sm_90a) has. Addresses are in shared memory.
#pragma once

#include "backend/cuda/kernels/warp_ptx.cuh"

namespace kiai::backend::cuda::ptx {

// True in one lane of the warp. The compiler then knows that it is alone, and starts copies faster.
__device__ inline bool is_elected() {
  std::uint32_t is_it = 0;
  asm volatile("{\n.reg .pred it;\nelect.sync _|it, 0xffffffff;\nselp.u32 %0, 1, 0, it;\n}"
               : "=r"(is_it));
  return is_it != 0;
}

__device__ inline void init_barrier(std::uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void arrive(std::uint32_t barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Waits until the phase with this parity is complete.
__device__ inline void wait_barrier(std::uint32_t barrier, std::uint32_t parity) {
  asm volatile(
      "{\n"
      ".reg .pred done;\n"
      "retry:\n"
      "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra retry;\n"
      "}" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// Arrives, and makes the phase also wait for this many bytes of bulk copies.
__device__ inline void expect_bytes(std::uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

// Starts a copy from global memory, whose bytes count towards `barrier`.
__device__ inline void start_bulk_copy(std::uint32_t to, const void* from, int bytes,
                                       std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(barrier)
      : "memory");
}

// Into the second-level cache.
__device__ inline void start_bulk_prefetch(const void* from, int bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
}

// Makes this thread's ordinary stores visible to wgmma and the copy engine.
__device__ inline void fence_async_proxy() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void sync_threads(int barrier_number, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier_number), "r"(threads) : "memory");
}

template <int Registers>
__device__ void raise_register_limit() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void lower_register_limit() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

// The reverse of load_transposed.
__device__ inline void store_transposed(std::uint32_t row_address, std::uint32_t first,
                                        std::uint32_t second) {
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(row_address),
               "r"(first), "r"(second)
               : "memory");
}

__device__ inline void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most `Pending` committed groups are still running.
template <int Pending>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from moving a use of `sums` across the asynchronous multiplications.
template <int N>
__device__ void pin_registers(float (&sums)[N]) {
#pragma unroll
  for (int i = 0; i < N; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

template <class Word, int N>
__device__ void pin_registers(Word (&sums)[N]) {
#pragma unroll
  for (int i = 0; i < N; ++i) asm volatile("" : "+r"(sums[i])::"memory");
}

// clang-format off
#define KIAI_NAMES_4 \
  "%0, %1, %2, %3"
#define KIAI_NAMES_16 KIAI_NAMES_4 \
  ", %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define KIAI_NAMES_32 KIAI_NAMES_16 \
  ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define KIAI_NAMES_48 KIAI_NAMES_32 \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define KIAI_NAMES_52 KIAI_NAMES_48 \
  ", %48, %49, %50, %51"
#define KIAI_NAMES_64 KIAI_NAMES_52 \
  ", %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define KIAI_NAMES_96 KIAI_NAMES_64 \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, " \
  "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define KIAI_NAMES_100 KIAI_NAMES_96 \
  ", %96, %97, %98, %99"
#define KIAI_SUMS_4(c, i) c(sums[i]), c(sums[(i) + 1]), c(sums[(i) + 2]), c(sums[(i) + 3])
#define KIAI_SUMS_16(c, i) \
  KIAI_SUMS_4(c, i), KIAI_SUMS_4(c, (i) + 4), KIAI_SUMS_4(c, (i) + 8), KIAI_SUMS_4(c, (i) + 12)
#define KIAI_SUMS_32(c, i) KIAI_SUMS_16(c, i), KIAI_SUMS_16(c, (i) + 16)
#define KIAI_SUMS_48(c, i) KIAI_SUMS_32(c, i), KIAI_SUMS_16(c, (i) + 32)
#define KIAI_SUMS_52(c, i) KIAI_SUMS_48(c, i), KIAI_SUMS_4(c, (i) + 48)
#define KIAI_SUMS_64(c, i) KIAI_SUMS_32(c, i), KIAI_SUMS_32(c, (i) + 32)
#define KIAI_SUMS_96(c, i) KIAI_SUMS_64(c, i), KIAI_SUMS_32(c, (i) + 64)
#define KIAI_SUMS_100(c, i) KIAI_SUMS_96(c, i), KIAI_SUMS_4(c, (i) + 96)

// sums (64 x N) += a (64 x 16) * b (16 x N). In warp w, lane l holds row
// 16 w + l / 4 + 8 (i / 2 % 2) and column 8 (i / 4) + 2 (l % 4) + i % 2 as sums[i]. With int sums the
// operands are INT8, and twice as deep.
#define KIAI_WGMMA(columns, count, descriptors)                                          \
  __device__ inline void wgmma(float (&sums)[count], std::uint64_t a, std::uint64_t b) { \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.f16.f16 {"        \
                 KIAI_NAMES_##count "}, " descriptors ", 1, 1, 1, 0, 0;"                 \
                 : KIAI_SUMS_##count("+f", 0)                                            \
                 : "l"(a), "l"(b));                                                      \
  }                                                                                      \
  __device__ inline void wgmma(int (&sums)[count], std::uint64_t a, std::uint64_t b) {   \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k32.s32.s8.s8 {"          \
                 KIAI_NAMES_##count "}, " descriptors ", 1;"                             \
                 : KIAI_SUMS_##count("+r", 0)                                            \
                 : "l"(a), "l"(b));                                                      \
  }
KIAI_WGMMA(8, 4, "%4, %5")
KIAI_WGMMA(32, 16, "%16, %17")
KIAI_WGMMA(64, 32, "%32, %33")
KIAI_WGMMA(96, 48, "%48, %49")
KIAI_WGMMA(104, 52, "%52, %53")
KIAI_WGMMA(128, 64, "%64, %65")
KIAI_WGMMA(192, 96, "%96, %97")
KIAI_WGMMA(200, 100, "%100, %101")

// The same with `a` in registers, laid out as for mma. They must not change until the wait.
#define KIAI_WGMMA_FROM_REGISTERS(name, type, columns, count, operands, transposes)      \
  __device__ inline void name(float (&sums)[count], const std::uint32_t (&a)[4],         \
                              std::uint64_t b) {                                         \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." #type "." #type \
                 " {" KIAI_NAMES_##count "}, " operands ", 1, 1, 1, " #transposes ";"    \
                 : KIAI_SUMS_##count("+f", 0)                                            \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));                  \
  }
// With `transposes`, the 16 bytes in a row of `b` are eight columns at one depth.
#define KIAI_WGMMAS_FROM_REGISTERS(...)                                 \
  KIAI_WGMMA_FROM_REGISTERS(wgmma, f16, __VA_ARGS__, 0)                 \
  KIAI_WGMMA_FROM_REGISTERS(wgmma_transposed, f16, __VA_ARGS__, 1)      \
  KIAI_WGMMA_FROM_REGISTERS(wgmma_bf16, bf16, __VA_ARGS__, 0)           \
  KIAI_WGMMA_FROM_REGISTERS(wgmma_bf16_transposed, bf16, __VA_ARGS__, 1)
KIAI_WGMMAS_FROM_REGISTERS(32, 16, "{%16, %17, %18, %19}, %20")
KIAI_WGMMAS_FROM_REGISTERS(64, 32, "{%32, %33, %34, %35}, %36")
KIAI_WGMMAS_FROM_REGISTERS(96, 48, "{%48, %49, %50, %51}, %52")
KIAI_WGMMAS_FROM_REGISTERS(128, 64, "{%64, %65, %66, %67}, %68")
KIAI_WGMMAS_FROM_REGISTERS(192, 96, "{%96, %97, %98, %99}, %100")

#define KIAI_INT8_WGMMA_FROM_REGISTERS(columns, count, operands)                         \
  __device__ inline void wgmma(int (&sums)[count], const std::uint32_t (&a)[4],          \
                               std::uint64_t b) {                                        \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k32.s32.s8.s8 {"          \
                 KIAI_NAMES_##count "}, " operands ", 1;"                                \
                 : KIAI_SUMS_##count("+r", 0)                                            \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));                  \
  }
KIAI_INT8_WGMMA_FROM_REGISTERS(64, 32, "{%32, %33, %34, %35}, %36")
KIAI_INT8_WGMMA_FROM_REGISTERS(96, 48, "{%48, %49, %50, %51}, %52")
KIAI_INT8_WGMMA_FROM_REGISTERS(128, 64, "{%64, %65, %66, %67}, %68")
// clang-format on

}  // namespace kiai::backend::cuda::ptx
