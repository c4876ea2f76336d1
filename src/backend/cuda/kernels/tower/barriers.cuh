// How the warps of the tower kernel wait for each other.
//
// A layer overwrites its own input, and a group also reads the nearest cells of the groups above
// and below it. Each group runs a few taps behind the one above, so that the tensor cores work for
// the others while it stores its results. In every layer a group waits three times:
//
//   to start       for its own stores, and for the group above to be under way;
//   after tap 4    for the stores of the group below, whose cells taps 5 to 8 read;
//   to store       for its own products, those of the group above, and taps 0 to 3 of the group
//                  below. Some layers also wait there for the vector warps.
#pragma once

#include "backend/cuda/kernels/tower/tower_args.h"
#include "backend/cuda/kernels/tower/tower_ptx.cuh"

namespace kiai::backend::cuda::tower {

struct Barrier {
  __device__ void arrive() const { ptx::arrive_at_barrier(number, threads); }
  __device__ void wait() const { ptx::sync_threads(number, threads); }

  int number;
  int threads;
};

__device__ inline Barrier may_start(int group) {
  return {1 + group, group > 0 ? 2 * kGroupCells : kGroupCells};
}

__device__ inline Barrier may_read_below(int group) { return {4 + group, 2 * kGroupCells}; }

__device__ inline Barrier may_store(const Args& args, int group, bool awaits_vectors) {
  const int groups = 1 + (group > 0 ? 1 : 0) + (group + 1 < args.groups ? 1 : 0);
  return {7 + group, groups * kGroupCells + (awaits_vectors ? kVectorThreads : 0)};
}

__device__ inline Barrier may_pool(const Args& args) {
  return {10, args.groups * kGroupCells + kVectorThreads};
}

__device__ inline Barrier all_groups(const Args& args) { return {11, args.groups * kGroupCells}; }
__device__ inline Barrier all_vector_warps() { return {12, kVectorThreads}; }

}  // namespace kiai::backend::cuda::tower
