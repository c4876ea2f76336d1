// The fused convolution for Hopper. Three threads stream stages with the copy engine, and groups of
// four warps multiply them. The grid is persistent, so a tile loads while the one before it ends.
#include "backend/cuda/kernels/conv_sums.cuh"
#include "backend/cuda/kernels/stage_ring.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// Weights do not depend on the layer before, so they load while it still runs.
__device__ void stream_weights(const ConvArgs& args, const StageShape& shape) {
  const int bytes = shape.first_input() * sizeof(Unit);
  const int step_units = shape.weight_units(args.channels);
  StageRing ring(args.stages, shape.units());
  for (int tile = blockIdx.x; tile < args.tiling.count; tile += gridDim.x) {
    const Unit* from = TileOrigin(args, shape, tile).weights;
#pragma unroll 1
    for (int step = 0; step < args.steps; ++step, from += step_units, ring.advance()) {
      ring.wait_until_free();
      ptx::expect_bytes(ring.arrived(), bytes);
      ptx::start_bulk_copy(ring.stage(), from, bytes, ring.arrived());
    }
  }
}

// The loaders are some stages ahead, which is time enough to fetch it from the card's memory.
__device__ void prefetch_skip(const ConvArgs& args, const StageShape& shape,
                              const TileOrigin& origin, int first_plane) {
  if (!args.skip || args.strip.pitch != args.input_strip.pitch) return;
  const Unit* first = args.skip + origin.channel / kUnitChannels * args.strip.plane + origin.cell;
#pragma unroll 1
  for (int plane = first_plane; plane < shape.tile_channels / kUnitChannels; plane += 2) {
    ptx::start_bulk_prefetch(first + plane * args.strip.plane, shape.tile_cells * sizeof(Unit));
  }
}

// Every other plane. Starting a copy takes a thread 60 clocks, and a small tile's step only 200.
__device__ void stream_inputs(const ConvArgs& args, const StageShape& shape, int first_plane) {
  const int bytes = shape.rows() * sizeof(Unit);
  const int offset = shape.first_input() * sizeof(Unit) + first_plane * bytes;
  const int copies = shape.planes() / 2;
  StageRing ring(args.stages, shape.units());
  for (int tile = blockIdx.x; tile < args.tiling.count; tile += gridDim.x) {
    const TileOrigin origin(args, shape, tile);
    const Unit* from = origin.input + first_plane * args.input_strip.plane;
    if (tile >= static_cast<int>(gridDim.x)) prefetch_skip(args, shape, origin, first_plane);
    ptx::wait_for_previous_kernel();
    if (args.leaves_room) ptx::let_next_kernel_start();
#pragma unroll 1
    for (int step = 0; step < args.steps; ++step, ring.advance()) {
      ring.wait_until_free();
      ptx::expect_bytes(ring.arrived(), copies * bytes);
#pragma unroll 1
      for (int copy = 0; copy < copies; ++copy, from += 2 * args.input_strip.plane) {
        ptx::start_bulk_copy(ring.stage() + offset + 2 * copy * bytes, from, bytes, ring.arrived());
      }
    }
  }
  ptx::let_next_kernel_start();
}

// A group that is alone issues each stage before the one before it ends. Several keep the tensor
// cores busy between them, and so hand a stage back sooner. The compiler runs wgmma one at a time
// unless a stage's instructions are free of branches, hence the template on the kernel.
template <int Kernel, bool IsAlone, class Sum, int Fragments, int N>
__device__ void multiply_stages(Sum (&sums)[Fragments][N], const ConvArgs& args, StageShape shape,
                                StageRing& ring, int group, int lead) {
  shape.kernel = Kernel;
  const auto release = [](std::uint32_t barrier) {
    if (threadIdx.x % 32 == 0) ptx::arrive(barrier);
  };
  std::uint32_t previous = 0;
  int step = 0;
#pragma unroll
  for (auto& fragment : sums) ptx::pin_registers(fragment);
#pragma unroll 1
  do {
    ring.wait_until_full();
    const std::uint32_t stage = ring.stage();
    const ptx::Matrix cells = ptx::Matrix::at(stage, shape.rows()) + 64 * Fragments * group;
    const ptx::Matrix weights = ptx::Matrix::at(stage, 8, shape.slices() * StageShape::kSliceUnits);
    ptx::wgmma_begin();
#pragma unroll
    for (int slice = 0; slice < shape.slices(); ++slice) {
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
        ptx::wgmma(sums[m], (cells + (shape.input_of(slice) + 64 * m)).descriptor(),
                   (weights + slice * StageShape::kSliceUnits).descriptor());
      }
    }
    ptx::wgmma_commit();
    if constexpr (IsAlone) {
      ptx::wgmma_wait<1>();
      if (step > 0) release(previous);
      previous = ring.consumed();
    } else {
      ptx::wgmma_wait<0>();
      release(ring.consumed());
      if (step + 1 == lead) release(ring.under_way(group));
    }
    ring.advance();
  } while (++step < args.steps);
  ptx::wgmma_wait<0>();
#pragma unroll
  for (auto& fragment : sums) ptx::pin_registers(fragment);
  if constexpr (IsAlone) release(previous);
}

// Groups start in turn and stay out of step, so that one stores its sums while the others multiply.
template <class Sum, int Warps, int Fragments, int Channels>
__device__ void multiply_tiles(const ConvArgs& args, const StageShape& shape, int group) {
  StageRing ring(args.stages, shape.units());
  int lead = args.lead;
  for (int tile = blockIdx.x; tile < args.tiling.count; tile += gridDim.x, lead = 0) {
    const TileOrigin origin(args, shape, tile);
    ConvSums<Sum, Fragments, Channels, 64> tile_sums(
        args, origin.cell + 64 * Fragments * group + threadIdx.x / 32 % 4 * 16, origin.channel);
    ptx::wait_for_previous_kernel();
    tile_sums.compute([&](auto& sums) {
      if (lead > 0 && group > 0) ptx::wait_barrier(ring.under_way(group - 1), 0);
      with_kernel_side<Sum>(args.kernel, [&](auto side) {
        multiply_stages<decltype(side)::value, Warps == 4>(sums, args, shape, ring, group, lead);
      });
    });
  }
}

template <class Sum, int Warps, int Fragments, int Channels>
__device__ void convolve_with_wgmma(const ConvArgs& args) {
  constexpr bool kMovesRegisters = wgmma_threads(Warps) == 32 * (Warps + 4);
  const StageShape shape{args.kernel, args.input_strip.pitch, 16 * Warps * Fragments, Channels};
  // The shuffle tells the compiler that the index is the same across a warp.
  const int warp = __shfl_sync(ptx::kAllLanes, threadIdx.x / 32, 0);
  if (warp == Warps) StageRing(args.stages, shape.units()).initialize(kLoadingWarps, Warps);
  __syncthreads();

  if (warp < Warps) {
    if constexpr (kMovesRegisters) ptx::raise_register_limit<160>();
    multiply_tiles<Sum, Warps, Fragments, Channels>(args, shape, warp / 4);
  } else {
    if constexpr (kMovesRegisters) ptx::lower_register_limit<32>();
    if (warp >= Warps + kLoadingWarps || !ptx::is_elected()) return;
    if (warp == Warps) return stream_weights(args, shape);
    stream_inputs(args, shape, warp - Warps - 1);
  }
}

}  // namespace

#define KIAI_WGMMA_KERNEL(name, sum, warps, fragments, channels)              \
  extern "C" __global__ void __launch_bounds__(wgmma_threads(warps),          \
                                               wgmma_blocks(warps, channels)) \
      name(const __grid_constant__ ConvArgs args) {                           \
    convolve_with_wgmma<sum, warps, fragments, channels>(args);               \
  }
KIAI_WGMMA_TILES(KIAI_WGMMA_KERNEL)

}  // namespace kiai::backend::cuda::fused
