// A whole residual net in one kernel, on any board: inputs come straight from host memory,
// activations never leave shared memory, and outputs go straight back. tower_args.h has the layout.
#include "backend/cuda/kernels/tower/conv_group.cuh"
#include "backend/cuda/kernels/tower/vector_warps.cuh"

namespace kiai::backend::cuda::tower {
namespace {

constexpr int kStreamingThread = kCells + kVectorThreads;

template <class Shared>
__device__ void stream_constants(const Args& args, Shared& shared) {
  constexpr int kConstantBytes = sizeof shared.constants.ring[0];
  WeightRing weights(shared.weights);
  WeightRing constants(shared.constants);
  const Unit* next = args.constants;
  for (int i = 0; i < args.conv_count; ++i) {
    const ConvStep& step = args.convs[i];
#pragma unroll 1
    for (int tile = 0; tile < step.taps * step.pieces; ++tile, next += step.tile_units) {
      weights.send(next, step.tile_units * sizeof(Unit));
    }
    constants.send(next, kConstantBytes);
    next += kConstantBytes / sizeof(Unit);
  }
}

// The cells before each plane, and those after the last group's. No layer writes them.
template <int Channels, bool IsInt8>
__device__ void clear_guards(const Args& args, SharedMemory<Channels, IsInt8>& shared) {
  constexpr Layout kLayout{Channels, IsInt8};
  constexpr int kPlanes = kLayout.inner_planes * (IsInt8 ? 1 : 2);
  for (int i = threadIdx.x; i < kPlanes * kGuardCells; i += kThreads) {
    Unit* before = &shared.tensors[i / kGuardCells * kGuardedCells + i % kGuardCells];
    before[0] = before[kGuardCells + args.groups * kGroupCells] = {};
  }
}

template <int Channels, bool IsInt8>
__device__ void run_tower(const Args& args) {
  static_assert(sizeof(SharedMemory<Channels, IsInt8>) <= 227 * 1024, "Hopper's limit for a block");
  // Each thread starts with 128 registers, and the sums take one for each channel.
  constexpr int kGroupRegisters = Channels == 64 ? 144 : Channels == 96 ? 152 : 160;
  constexpr int kOtherRegisters = 4 * 128 - kGroups * kGroupRegisters;
  constexpr int kLoads = Channels == 64 ? 12 : Channels == 96 ? 6 : 3;
  auto& shared = *reinterpret_cast<SharedMemory<Channels, IsInt8>*>(ptx::shared_memory());

  // A read of host memory takes over a microsecond, so it starts first.
  const HostPoint host(args);
  const std::uint32_t planes =
      host.is_in_batch ? args.io.points[host.board * args.io.width * args.io.height + host.point]
                       : 0;
  if (threadIdx.x == kStreamingThread) {
    WeightRing(shared.weights).initialize(args.groups * kGroupCells / 32);
    WeightRing(shared.constants).initialize(args.groups * kGroupCells / 32);
  }
  clear_guards(args, shared);
  ptx::fence_async_proxy();
  __syncthreads();

  // The shuffle tells the compiler that the index is the same across a warp.
  const int warp = __shfl_sync(ptx::kAllLanes, threadIdx.x / 32, 0);
  if (warp < kCells / 32) {
    ptx::raise_register_limit<kGroupRegisters>();
    if (warp / 4 < args.groups) ConvGroup<Channels, IsInt8>(args, shared, warp / 4).run(planes);
  } else {
    ptx::lower_register_limit<kOtherRegisters>();
    if (warp < kStreamingThread / 32) {
      VectorWarps<Channels, IsInt8, kLoads>(args, shared, warp - kCells / 32).run();
    } else if (ptx::is_elected()) {
      stream_constants(args, shared);
    }
  }
}

}  // namespace

#define KIAI_TOWER_KERNEL(name, channels, is_int8)          \
  extern "C" __global__ void __launch_bounds__(kThreads, 1) \
      name(const __grid_constant__ Args args) {             \
    run_tower<channels, is_int8>(args);                     \
  }
KIAI_TOWER_KERNELS(KIAI_TOWER_KERNEL)

}  // namespace kiai::backend::cuda::tower
