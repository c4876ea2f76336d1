// The ring in shared memory through which the copy engine feeds groups of warps that multiply.
#pragma once

#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/hopper_ptx.cuh"

namespace kiai::backend::cuda::fused {

// Each side walks the same sequence of stages, with a StageRing of its own.
class StageRing {
 public:
  // Its barriers lie `offset` bytes into shared memory, and its stages follow them.
  __device__ StageRing(int stages, int stage_units, int offset = 0)
      : start_(ptx::shared_address(ptx::shared_memory()) + offset),
        stages_(stages),
        stage_bytes_(stage_units * sizeof(Unit)) {}

  // By one warp.
  __device__ void initialize(int loading_threads, int reading_warps) const {
    const int slot = threadIdx.x % 32;
    if (slot < stages_) {
      ptx::init_barrier(arrived(slot), loading_threads);
      ptx::init_barrier(consumed(slot), reading_warps);
    }
    if (slot < 3) ptx::init_barrier(under_way(slot), 4);
    ptx::fence_async_proxy();
  }

  // Each of that group's four warps arrives here to let the next group go on.
  __device__ std::uint32_t under_way(int group) const {
    return arrived(kMaxWgmmaStages) + 8 * group;
  }

  __device__ std::uint32_t stage() const { return start_ + kBarrierBytes + slot_ * stage_bytes_; }
  __device__ unsigned char* stage_memory() const {
    return ptx::shared_memory() + (stage() - ptx::shared_address(ptx::shared_memory()));
  }
  __device__ std::uint32_t arrived() const { return arrived(slot_); }
  __device__ std::uint32_t consumed() const { return consumed(slot_); }

  // A fresh barrier counts the phase before its first as complete.
  __device__ void wait_until_free() const { ptx::wait_barrier(consumed(), lap_ ^ 1); }
  __device__ void wait_until_full() const { ptx::wait_barrier(arrived(), lap_); }

  __device__ void advance() {
    if (++slot_ < stages_) return;
    slot_ = 0;
    lap_ ^= 1;
  }

 private:
  __device__ std::uint32_t arrived(int slot) const { return start_ + 16 * slot; }
  __device__ std::uint32_t consumed(int slot) const { return start_ + 16 * slot + 8; }

  std::uint32_t start_;
  int stages_;
  int stage_bytes_;
  int slot_ = 0;
  std::uint32_t lap_ = 0;
};

}  // namespace kiai::backend::cuda::fused
