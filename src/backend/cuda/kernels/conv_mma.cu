// The fused convolution for every card from Turing on. A block takes one tile, and its warps both
// copy and multiply. Blocks are small, so that several hide each other's first and last steps.
#include "backend/cuda/kernels/conv_sums.cuh"
#include "backend/cuda/kernels/warp_products.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// One thread's share of the copies that fill the ring, step after step.
template <int Threads, int Kernel, int Cells, int Channels>
class StageLoader {
 public:
  __device__ StageLoader(const ConvArgs& args, const StageShape& shape, const TileOrigin& origin)
      : weights_(origin.weights + threadIdx.x),
        input_(origin.input + threadIdx.x),
        weight_step_(shape.weight_units(args.channels)),
        plane_(args.input_strip.plane),
        rows_(shape.rows()) {}

  __device__ void copy_weights(std::uint32_t stage) {
    copy<kWeights, kWeights>(stage, weights_, kWeights);
    weights_ += weight_step_;
  }

  __device__ void copy_input(std::uint32_t stage) {
#pragma unroll
    for (int plane = 0; plane < kPlanes; ++plane, input_ += plane_) {
      copy<Cells, kMostRows>(stage + (kWeights + plane * rows_) * sizeof(Unit), input_, rows_);
    }
  }

 private:
  static constexpr StageShape kLargest{Kernel, kLargestPitch, Cells, Channels};
  static constexpr int kWeights = kLargest.first_input();
  static constexpr int kMostRows = kLargest.rows();
  static constexpr int kPlanes = kLargest.planes();

  // `count` is from Least to Most, so few of the copies need a test.
  template <int Least, int Most>
  __device__ static void copy(std::uint32_t to, const Unit* from, int count) {
#pragma unroll
    for (int i = 0; i < Most; i += Threads) {
      if (i + Threads > Least && i + static_cast<int>(threadIdx.x) >= count) break;
      ptx::start_copy(to + (i + threadIdx.x) * sizeof(Unit), from + i);
    }
  }

  const Unit* weights_;
  const Unit* input_;
  int weight_step_;
  std::ptrdiff_t plane_;
  int rows_;
};

template <SumPrecision Precision, int Kernel, class Sum, int Fragments, int N>
__device__ void multiply_stage(Sum (&sums)[Fragments][N], const StageShape& shape,
                               std::uint32_t stage) {
  const int lane = threadIdx.x % 32;
  const int first_row = threadIdx.x / 32 * 16 * Fragments;
  const std::uint32_t cells =
      stage + (first_row + lane % 16 + lane / 16 * shape.rows()) * sizeof(Unit);
  const std::uint32_t weights =
      stage + (lane % 16 + shape.weight_units(lane / 16 * 8)) * sizeof(Unit);
  // Sums in fp16 take a row of the kernel, or both slices of a 1x1.
  constexpr int kSlices = slices_at_once(Precision, Kernel == 1 ? 2 : Kernel);
#pragma unroll(Kernel == 5 ? 1 : 9)
  for (int first = 0; first < shape.slices(); first += kSlices) {
    std::uint32_t rows[kSlices][Fragments][4];
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
        ptx::load_matrices(rows[slice][m],
                           cells + (shape.input_of(first + slice) + 16 * m) * sizeof(Unit));
      }
    }
    multiply_slices<Precision>(sums, rows, [&](int slice, int column) {
      return weights + (shape.weight_units(column) + (first + slice) * StageShape::kSliceUnits) *
                           sizeof(Unit);
    });
  }
}

template <SumPrecision Precision, int Kernel, class Sum, int Warps, int Fragments, int Channels>
__device__ void convolve_with_mma(const ConvArgs& args) {
  constexpr int kCells = 16 * Warps * Fragments;
  const StageShape shape{Kernel, args.input_strip.pitch, kCells, Channels};
  const TileOrigin origin(args, shape, blockIdx.x);
  StageLoader<32 * Warps, Kernel, kCells, Channels> loader(args, shape, origin);
  const std::uint32_t ring = ptx::shared_address(ptx::shared_memory());
  const auto stage_at = [&](int slot) { return ring + slot * shape.units() * sizeof(Unit); };

  // Weights do not depend on the layer before, so they load while it still runs.
  const int ahead = args.stages - 1;
#pragma unroll 1
  for (int step = 0; step < min(ahead, args.steps); ++step) loader.copy_weights(stage_at(step));
  ConvSums<Sum, Fragments, Channels, 16> tile_sums(
      args, origin.cell + threadIdx.x / 32 * 16 * Fragments, origin.channel);
  ptx::wait_for_previous_kernel();
  if (args.leaves_room) ptx::let_next_kernel_start();
#pragma unroll 1
  for (int step = 0; step < ahead; ++step) {
    if (step < args.steps) loader.copy_input(stage_at(step));
    ptx::commit_copies();
  }

  tile_sums.compute([&](auto& sums) {
    int slot = 0;
    int free_slot = ahead;
#pragma unroll 1
    for (int step = 0; step < args.steps; ++step) {
      ptx::wait_for_copies_but<kMaxMmaStages - 2>(ahead - 1);
      __syncthreads();
      if (step + ahead < args.steps) {
        loader.copy_weights(stage_at(free_slot));
        loader.copy_input(stage_at(free_slot));
      }
      ptx::commit_copies();
      multiply_stage<Precision, Kernel>(sums, shape, stage_at(slot));
      free_slot = slot;
      slot = slot == ahead ? 0 : slot + 1;
    }
    ptx::let_next_kernel_start();
  });
}

}  // namespace

#define KIAI_MMA_KERNEL(name, precision, sum, warps, fragments, channels)                      \
  extern "C" __global__ void __launch_bounds__(32 * (warps), 2)                                \
      name(const __grid_constant__ ConvArgs args) {                                            \
    with_kernel_side<sum>(args.kernel, [&](auto side) {                                        \
      convolve_with_mma<SumPrecision::precision, decltype(side)::value, sum, warps, fragments, \
                        channels>(args);                                                       \
    });                                                                                        \
  }
#define KIAI_MMA_PLAIN(name, ...) KIAI_MMA_KERNEL(name, kFp32, __VA_ARGS__)
#define KIAI_MMA_TWIN(name, ...) KIAI_MMA_KERNEL(name##_fp16, kFp16, __VA_ARGS__)
KIAI_MMA_TILES(KIAI_MMA_PLAIN)
KIAI_MMA_FLOAT_TILES(KIAI_MMA_TWIN)

}  // namespace kiai::backend::cuda::fused
