// Norms, gates and sums on spatial tensors.
#include "backend/cuda/kernels/eight.cuh"
#include "backend/cuda/kernels/pointwise_args.h"

namespace kiai::backend::cuda::fused {

// Lanes take cells, and warps take planes.
extern "C" __global__ void __launch_bounds__(kPointwiseThreads)
    pointwise(const __grid_constant__ PointwiseArgs args) {
  constexpr int kWarps = kPointwiseThreads / kPointwiseCells;
  const int warp = threadIdx.x / kPointwiseCells;
  const int lane = threadIdx.x % kPointwiseCells;
  const int cell = blockIdx.x * kPointwiseCells + lane;
  const Strip::Place place = args.strip.place_of(cell);
  const int planes =
      args.strip.is_point(place) ? padded_channels(args.channels) / kUnitChannels : 0;
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();

  float factor = 1;
  if (args.divides_by_rms) {
    float squares = 0;
#pragma unroll 4
    for (int plane = warp; plane < planes; plane += kWarps) {
      const Eight unit = Eight::load(args.input + plane * args.strip.plane + cell);
      squares += unit.dot(unit);
    }
    auto* by_thread = reinterpret_cast<float*>(ptx::shared_memory());
    by_thread[threadIdx.x] = squares;
    __syncthreads();
    squares = 0;
    for (int other = 0; other < kWarps; ++other)
      squares += by_thread[other * kPointwiseCells + lane];
    factor = rsqrtf(__fdividef(squares, args.channels) + args.epsilon);
  } else if (args.board_factor.data && planes > 0) {
    factor = *args.board_factor.of(place.board);
  }

  for (int plane = warp; plane < planes; plane += kWarps) {
    const std::ptrdiff_t at = plane * args.strip.plane + cell;
    Eight unit = Eight::load(args.input + at);
    if (args.gate) {
      unit.multiply(Eight::load(args.gate + at));
    } else {
      unit.multiply(factor);
      unit.scale(args.scale + plane * kUnitChannels, args.bias + plane * kUnitChannels);
      activate(args.activation, unit.values, args.exponent_factor);
    }
    unit.store(args.output + at);
  }
}

}  // namespace kiai::backend::cuda::fused
