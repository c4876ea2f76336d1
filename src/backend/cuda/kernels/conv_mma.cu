// The fused convolution for every card from Turing on. A block takes one tile, and its warps both
// copy and multiply. Blocks are small, so that several hide each other's first and last steps.
#include "backend/cuda/kernels/conv_sums.cuh"

namespace kiai::cuda::fused {
namespace {

template <int Threads>
__device__ void copy_units(std::uint32_t to, const Unit* from, int count) {
  for (int i = threadIdx.x; i < count; i += Threads)
    ptx::start_copy(to + i * sizeof(Unit), from + i);
}

// Waits for all but the newest `pending` groups. The instruction takes only a constant.
__device__ void wait_for_all_but(int pending) {
  static_assert(kMaxMmaStages == 4);
  if (pending == 0) return ptx::wait_for_copies<0>();
  if (pending == 1) return ptx::wait_for_copies<1>();
  ptx::wait_for_copies<2>();
}

template <int Kernel, class Sum, int Fragments, int N>
__device__ void multiply_stage(Sum (&sums)[Fragments][N], StageShape shape, std::uint32_t stage) {
  shape.kernel = Kernel;
  const int lane = threadIdx.x % 32;
  const int first_row = threadIdx.x / 32 * 16 * Fragments;
  const std::uint32_t cells =
      stage + (first_row + lane % 16 + lane / 16 * shape.rows()) * sizeof(Unit);
  const std::uint32_t weights =
      stage + (lane % 16 + shape.weight_units(lane / 16 * 8)) * sizeof(Unit);
#pragma unroll(Kernel == 5 ? 1 : 9)
  for (int slice = 0; slice < shape.slices(); ++slice) {
    std::uint32_t a[Fragments][4];
#pragma unroll
    for (int m = 0; m < Fragments; ++m) {
      ptx::load_matrices(a[m], cells + (shape.input_of(slice) + 16 * m) * sizeof(Unit));
    }
#pragma unroll
    for (int column = 0; column < 2 * N; column += 16) {
      std::uint32_t b[4];
      ptx::load_matrices(
          b,
          weights + (shape.weight_units(column) + slice * StageShape::kSliceUnits) * sizeof(Unit));
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
        ptx::mma(&sums[m][column / 2], a[m], b[0], b[1]);
        ptx::mma(&sums[m][column / 2 + 4], a[m], b[2], b[3]);
      }
    }
  }
}

template <class Sum, int Warps, int Fragments, int Channels>
__device__ void convolve_with_mma(const ConvArgs& args) {
  const StageShape shape{args.kernel, args.strip.pitch, 16 * Warps * Fragments, Channels};
  const TileOrigin origin(args, shape, blockIdx.x);
  const std::uint32_t ring = ptx::shared_address(ptx::shared_memory());
  const auto stage_at = [&](int slot) { return ring + slot * shape.units() * sizeof(Unit); };
  const auto copy_weights = [&](int step, int slot) {
    if (step >= args.steps) return;
    copy_units<32 * Warps>(stage_at(slot), origin.weights(step), shape.first_input());
  };
  const auto copy_input = [&](int step, int slot) {
    for (int plane = 0; plane < shape.planes() && step < args.steps; ++plane) {
      copy_units<32 * Warps>(
          stage_at(slot) + (shape.first_input() + plane * shape.rows()) * sizeof(Unit),
          origin.input(step, plane), shape.rows());
    }
    ptx::commit_copies();
  };

  // Weights do not depend on the layer before, so they load while it still runs.
  const int ahead = args.stages - 1;
  for (int step = 0; step < ahead; ++step) copy_weights(step, step);
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  for (int step = 0; step < ahead; ++step) copy_input(step, step);

  ConvSums<Fragments, Channels, 16> tile_sums(args, origin.cell + threadIdx.x / 32 * 16 * Fragments,
                                              origin.channel);
  tile_sums.template compute<Sum>([&](auto& sums) {
    int slot = 0;
    int free_slot = ahead;
    for (int step = 0; step < args.steps; ++step) {
      wait_for_all_but(ahead - 1);
      __syncthreads();
      copy_weights(step + ahead, free_slot);
      copy_input(step + ahead, free_slot);
      with_kernel_side<Sum>(args.kernel, [&](auto side) {
        multiply_stage<decltype(side)::value>(sums, shape, stage_at(slot));
      });
      free_slot = slot;
      slot = slot == ahead ? 0 : slot + 1;
    }
  });
}

}  // namespace

#define KIAI_MMA_KERNEL(name, sum, warps, fragments, channels)  \
  extern "C" __global__ void __launch_bounds__(32 * (warps), 2) \
      name(const __grid_constant__ ConvArgs args) {             \
    convolve_with_mma<sum, warps, fragments, channels>(args);   \
  }
KIAI_MMA_TILES(KIAI_MMA_KERNEL)

}  // namespace kiai::cuda::fused
