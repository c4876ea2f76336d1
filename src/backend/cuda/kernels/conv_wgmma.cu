// The fused convolution for Hopper. One thread streams stages with the copy engine, and groups of
// four warps multiply them. The grid is persistent, so a tile loads while the one before it ends.
#include "backend/cuda/kernels/conv_sums.cuh"
#include "backend/cuda/kernels/hopper_ptx.cuh"

namespace kiai::cuda::fused {
namespace {

// Each side walks the same sequence of stages, with a StageRing of its own.
class StageRing {
 public:
  __device__ StageRing(int stages, int stage_units)
      : start_(ptx::shared_address(ptx::shared_memory())),
        stages_(stages),
        stage_bytes_(stage_units * sizeof(Unit)) {}

  __device__ void initialize(int reading_warps) const {
    for (int slot = 0; slot < stages_; ++slot) {
      ptx::init_barrier(arrived(slot), 1);
      ptx::init_barrier(consumed(slot), reading_warps);
    }
    ptx::fence_async_proxy();
  }

  __device__ std::uint32_t stage() const { return start_ + kBarrierBytes + slot_ * stage_bytes_; }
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

__device__ int tile_count(const ConvArgs& args, const StageShape& shape) {
  return (args.strip.cells() + shape.tile_cells - 1) / shape.tile_cells *
         (args.channels / shape.tile_channels);
}

__device__ void stream_stages(const ConvArgs& args, const StageShape& shape) {
  const int weight_bytes = shape.first_input() * sizeof(Unit);
  const int plane_bytes = shape.rows() * sizeof(Unit);
  const auto send_weights = [&](const StageRing& ring, const TileOrigin& origin, int step) {
    ptx::expect_bytes(ring.arrived(), weight_bytes + shape.planes() * plane_bytes);
    ptx::start_bulk_copy(ring.stage(), origin.weights(step), weight_bytes, ring.arrived());
  };

  // Weights do not depend on the layer before, so they load while it still runs.
  StageRing ring(args.stages, shape.units());
  int sent_early = min(args.stages, args.steps);
  StageRing early = ring;
  for (int step = 0; step < sent_early; ++step, early.advance()) {
    send_weights(early, TileOrigin(args, shape, blockIdx.x), step);
  }
  ptx::wait_for_previous_kernel();

  const int tiles = tile_count(args, shape);
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x, sent_early = 0) {
    const TileOrigin origin(args, shape, tile);
    for (int step = 0; step < args.steps; ++step, ring.advance()) {
      if (step >= sent_early) {
        ring.wait_until_free();
        send_weights(ring, origin, step);
      }
      for (int plane = 0; plane < shape.planes(); ++plane) {
        ptx::start_bulk_copy(ring.stage() + weight_bytes + plane * plane_bytes,
                             origin.input(step, plane), plane_bytes, ring.arrived());
      }
    }
  }
  ptx::let_next_kernel_start();
}

// Each stage is issued before the one before it ends. The compiler runs wgmma one at a time unless
// a stage's instructions are free of branches, hence the template.
template <int Kernel, class Sum, int Fragments, int N>
__device__ void multiply_stages(Sum (&sums)[Fragments][N], const ConvArgs& args, StageShape shape,
                                StageRing& ring, int first_row) {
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
    const std::uint64_t cells = ptx::matrix_descriptor(ring.stage(), shape.rows()) + first_row;
    const std::uint64_t weights =
        ptx::matrix_descriptor(ring.stage(), 8, shape.slices() * StageShape::kSliceUnits);
    ptx::wgmma_begin();
#pragma unroll
    for (int slice = 0; slice < shape.slices(); ++slice) {
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
        ptx::wgmma(sums[m], cells + (shape.input_of(slice) + 64 * m),
                   weights + slice * StageShape::kSliceUnits);
      }
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>();
    if (step > 0) release(previous);
    previous = ring.consumed();
    ring.advance();
  } while (++step < args.steps);
  ptx::wgmma_wait<0>();
#pragma unroll
  for (auto& fragment : sums) ptx::pin_registers(fragment);
  release(previous);
}

template <class Sum, int Fragments, int Channels>
__device__ void multiply_tiles(const ConvArgs& args, const StageShape& shape, int group) {
  StageRing ring(args.stages, shape.units());
  const int first_row = group * 64 * Fragments;
  const int tiles = tile_count(args, shape);
  ptx::wait_for_previous_kernel();
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const TileOrigin origin(args, shape, tile);
    ConvSums<Fragments, Channels, 64> tile_sums(
        args, origin.cell + first_row + threadIdx.x / 32 % 4 * 16, origin.channel);
    tile_sums.template compute<Sum>([&](auto& sums) {
      with_kernel_side<Sum>(args.kernel, [&](auto side) {
        multiply_stages<decltype(side)::value>(sums, args, shape, ring, first_row);
      });
    });
  }
}

template <class Sum, int Warps, int Fragments, int Channels>
__device__ void convolve_with_wgmma(const ConvArgs& args) {
  constexpr bool kMovesRegisters = wgmma_threads(Warps) == 32 * (Warps + 4);
  const StageShape shape{args.kernel, args.strip.pitch, 16 * Warps * Fragments, Channels};
  if (threadIdx.x == 32 * Warps) StageRing(args.stages, shape.units()).initialize(Warps);
  __syncthreads();

  // The shuffle tells the compiler that the index is the same across a warp.
  const int group = __shfl_sync(ptx::kAllLanes, threadIdx.x / 128, 0);
  if (group == Warps / 4) {
    if constexpr (kMovesRegisters) ptx::lower_register_limit<32>();
    if (threadIdx.x == 32 * Warps) stream_stages(args, shape);
  } else {
    if constexpr (kMovesRegisters) ptx::raise_register_limit<160>();
    multiply_tiles<Sum, Fragments, Channels>(args, shape, group);
  }
}

}  // namespace

#define KIAI_WGMMA_KERNEL(name, sum, warps, fragments, channels)                  \
  extern "C" __global__ void __launch_bounds__(wgmma_threads(warps),              \
                                               wgmma_blocks(fragments, channels)) \
      name(const __grid_constant__ ConvArgs args) {                               \
    convolve_with_wgmma<sum, warps, fragments, channels>(args);                   \
  }
KIAI_WGMMA_TILES(KIAI_WGMMA_KERNEL)

}  // namespace kiai::cuda::fused
