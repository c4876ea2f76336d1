// Stands in for the file of this name in src/.
#pragma once

#include "backend/cuda/kernels/warp_ptx.cuh"

namespace kiai::backend::cuda::ptx {

using emulator::PhaseBarrier;
using emulator::store_transposed;
using emulator::sync_threads;

inline bool is_elected() { return threadIdx.x % 32 == 0; }

inline void init_barrier(std::uint32_t barrier, int arrivals) {
  PhaseBarrier::create(barrier, arrivals);
}
inline void arrive(std::uint32_t barrier) { PhaseBarrier::at(barrier).arrive(0); }
inline void expect_bytes(std::uint32_t barrier, int bytes) {
  PhaseBarrier::at(barrier).arrive(bytes);
}
inline void wait_barrier(std::uint32_t barrier, std::uint32_t parity) {
  PhaseBarrier::at(barrier).wait(parity);
}
inline void start_bulk_copy(std::uint32_t to, const void* from, int bytes, std::uint32_t barrier) {
  PhaseBarrier::at(barrier).add_copy(emulator::prepare_copy(to, from, bytes), bytes);
}

// Caches, fences and register limits are not modelled.
inline void start_bulk_prefetch(const void* /*from*/, int /*bytes*/) {}
inline void fence_async_proxy() {}
template <int Registers>
void raise_register_limit() {}
template <int Registers>
void lower_register_limit() {}
template <class Sum, int N>
void pin_registers(Sum (& /*sums*/)[N]) {}

inline void wgmma_begin() { __syncwarp(); }
inline void wgmma_commit() { emulator::products().commit(); }

template <int Pending>
void wgmma_wait() {
  emulator::products().wait(Pending);
  __syncwarp();
}

template <class Sum, int N>
void wgmma(Sum (&sums)[N], std::uint64_t a, std::uint64_t b) {
  emulator::start_wgmma<Sum>(sums, a, b);
}

template <class Sum, int N>
void wgmma(Sum (&sums)[N], const std::uint32_t (&a)[4], std::uint64_t b) {
  emulator::start_wgmma<Sum>(sums, a, b, /*transposes=*/false);
}

template <int N>
void wgmma_transposed(float (&sums)[N], const std::uint32_t (&a)[4], std::uint64_t b) {
  emulator::start_wgmma<float>(sums, a, b, /*transposes=*/true);
}

template <int N>
void wgmma_bf16(float (&sums)[N], const std::uint32_t (&a)[4], std::uint64_t b) {
  emulator::start_bf16_wgmma(sums, a, b, /*transposes=*/false);
}

template <int N>
void wgmma_bf16_transposed(float (&sums)[N], const std::uint32_t (&a)[4], std::uint64_t b) {
  emulator::start_bf16_wgmma(sums, a, b, /*transposes=*/true);
}

}  // namespace kiai::backend::cuda::ptx
