// The ring through which one thread streams weight tiles to the computing groups of its block.
// Both sides walk the same sequence of tiles, each with a WeightRing of its own.
#pragma once

#include "backend/cuda/kernels/hopper_ptx.cuh"

namespace kiai::backend::cuda {

// `Memory` has the arrays `ring`, `tile_arrived` and `tile_consumed`.
template <class Memory>
class WeightRing {
 public:
  __device__ explicit WeightRing(Memory& shared) : shared_(shared) {}

  // By one thread, before the block synchronises.
  __device__ void initialize(int reading_warps) const {
    for (int slot = 0; slot < kRingTiles; ++slot) {
      ptx::init_barrier(arrived(slot), 1);
      ptx::init_barrier(consumed(slot), reading_warps);
    }
  }

  __device__ void send(const void* tile, int bytes) {
    // A fresh barrier counts the phase before its first as complete.
    ptx::wait_barrier(consumed(slot_), lap_ ^ 1);
    ptx::expect_bytes(arrived(slot_), bytes);
    ptx::start_bulk_copy(ptx::shared_address(&shared_.ring[slot_]), tile, bytes, arrived(slot_));
    advance();
  }

  // Waits for the next tile.
  __device__ const auto& receive_tile() {
    ptx::wait_barrier(arrived(slot_), lap_);
    const auto& tile = shared_.ring[slot_];
    advance();
    return tile;
  }
  // The same, but it returns the tile's address.
  __device__ std::uint32_t receive() { return ptx::shared_address(&receive_tile()); }

  // Hands back the tile that this warp received `age` tiles ago; the newest has age 1.
  __device__ void release(int age) const {
    const int slot = slot_ - age + (slot_ < age ? kRingTiles : 0);
    if (threadIdx.x % 32 == 0) ptx::arrive(consumed(slot));
  }

 private:
  static constexpr int kRingTiles = sizeof(Memory::tile_arrived) / sizeof(std::uint64_t);

  __device__ std::uint32_t arrived(int slot) const {
    return ptx::shared_address(&shared_.tile_arrived[slot]);
  }
  __device__ std::uint32_t consumed(int slot) const {
    return ptx::shared_address(&shared_.tile_consumed[slot]);
  }
  __device__ void advance() {
    if (++slot_ < kRingTiles) return;
    slot_ = 0;
    lap_ ^= 1;
  }

  Memory& shared_;
  int slot_ = 0;
  std::uint32_t lap_ = 0;
};

}  // namespace kiai::backend::cuda
