// Instructions that only Hopper (sm_90a) has. Addresses are in shared memory.
#pragma once

#include "backend/cuda/kernels/warp_ptx.cuh"

namespace kiai::cuda::ptx {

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

// Starts a copy from global memory, whose arrival completes a phase of `barrier`.
__device__ inline void copy_in_bulk(std::uint32_t to, const void* from, int bytes,
                                    std::uint32_t barrier) {
  asm volatile(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(barrier)
      : "memory");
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

// Two 8x8 matrices, transposed on the way; lane i gives the address of row i % 8 of matrix i / 8.
__device__ inline void load_transposed(std::uint32_t (&fragment)[2], std::uint32_t row_address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(fragment[0]), "=r"(fragment[1])
               : "r"(row_address)
               : "memory");
}

__device__ inline void store_transposed(std::uint32_t row_address, std::uint32_t first,
                                        std::uint32_t second) {
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(row_address),
               "r"(first), "r"(second)
               : "memory");
}

// Describes an unswizzled operand laid out as [depth / 8][rows][8].
__device__ inline std::uint64_t matrix_descriptor(std::uint32_t address, int rows) {
  constexpr std::uint64_t kEightRows = 8;  // Strides count units of 16 bytes.
  return (address >> 4) | (rows << 16) | (kEightRows << 32);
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
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#define KIAI_SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define KIAI_SUMS_20(i) \
  KIAI_SUMS_4(i), KIAI_SUMS_4(i + 4), KIAI_SUMS_4(i + 8), KIAI_SUMS_4(i + 12), KIAI_SUMS_4(i + 16)

// sums (64 x N) += a (64 x 16) * b (16 x N). In warp w, lane l holds row 16w + l / 4 + 8 (i / 2 %
// 2) and column 8 (i / 4) + 2 (l % 4) + i % 2 as sums[i].
__device__ inline void wgmma(float (&sums)[4], std::uint64_t a, std::uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
      : KIAI_SUMS_4(0)
      : "l"(a), "l"(b));
}

__device__ inline void wgmma(float (&sums)[100], std::uint64_t a, std::uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n200k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, "
      "%15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, "
      "%30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, "
      "%45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, "
      "%60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, "
      "%75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, "
      "%90, %91, %92, %93, %94, %95, %96, %97, %98, %99}, "
      "%100, %101, 1, 1, 1, 0, 0;"
      : KIAI_SUMS_20(0), KIAI_SUMS_20(20), KIAI_SUMS_20(40), KIAI_SUMS_20(60), KIAI_SUMS_20(80)
      : "l"(a), "l"(b));
}

#undef KIAI_SUMS_20
#undef KIAI_SUMS_4

}  // namespace kiai::cuda::ptx
