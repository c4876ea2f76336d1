// The gradient of a 3x3 convolution's weights, for Hopper. Its depth is every cell of the batch, so
// a block keeps all nine taps of its part in registers, and loads each cell once.
#include "train/learner/cuda/tiles.cuh"

namespace kiai::train::step {
namespace {

using Part = WeightGradientShape;

// [tap of the group's row][as wgmma has them, with inputs as rows and outputs as columns]
constexpr int kTapSums = Part::kPartChannels / 2;
using PartSums = float[3][kTapSums];

// The first channels of a part.
struct PartOrigin {
  __device__ PartOrigin(int part, int channels)
      : input(part * Part::kPartChannels % channels),
        output(part * Part::kPartChannels / channels * Part::kPartChannels) {}

  int input;
  int output;
};

// A block's tiles go from the last cell to the first, which is against the kernel that wrote the
// gradient. The result is negative past the block's last tile.
__device__ int first_cell_of(const WeightGradientArgs& args, int tile) {
  const int last = (args.canvas.cells - 1) / Part::kTileCells;
  return (last - static_cast<int>(blockIdx.x) - tile * args.shares) * Part::kTileCells;
}

// By one warp. Cells beyond the batch repeat one within it, as a stale NaN would survive a product
// with zero.
__device__ void load_tile(const WeightGradientArgs& args, int first, const StageRing& ring) {
  const PartOrigin origin(blockIdx.y, args.channels);
  const int lane = threadIdx.x % 32;
  const auto index_of = [&](int cell, int channel) {
    return min(max(cell, 0), args.canvas.cells - 1) * (args.channels / kPackChannels) +
           channel / kPackChannels;
  };
  // Eight lanes write 128 adjacent bytes.
#pragma unroll 4
  for (int cell = lane % 8; cell < Part::kTileCells; cell += 8) {
    const Pack* from = args.output_gradient + index_of(first + cell, origin.output);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int pack = lane / 8 + 4 * half;
      ptx::start_copy(ring.stage() + (pack * Part::kTileCells + cell) * kPackBytes, from + pack);
    }
  }
#pragma unroll 6
  for (int cell = lane / 8; cell < Part::kTileCells + 2 * Part::kHalo; cell += 4) {
    ptx::start_copy(
        ring.stage() + Part::kInputStart + cell * Part::kCellBytes + lane % 8 * kPackBytes,
        args.input + index_of(first - Part::kHalo + cell, origin.input) + lane % 8);
  }
  ptx::commit_copies();
  auto* taps = reinterpret_cast<std::uint16_t*>(ring.stage_memory() + Part::kTapsStart);
  for (int cell = lane; cell < Part::kTileCells; cell += 32) {
    taps[cell] = first + cell < args.canvas.cells ? taps_on_canvas(args.canvas, first + cell) : 0;
  }
  ptx::wait_for_copies<0>();
  ptx::fence_async_proxy();
}

__device__ void load_tiles(const WeightGradientArgs& args, StageRing ring, int own_stage) {
  for (int tile = 0; first_cell_of(args, tile) >= 0; ++tile, ring.advance()) {
    if (tile % Part::kStages != own_stage) continue;
    ring.wait_until_free();
    load_tile(args, first_cell_of(args, tile), ring);
    arrive_as_warp(ring.arrived());
  }
}

// Each lane gives ldmatrix the address of one cell's neighbour, or of zeros. A group waits for its
// products, while the other two keep the tensor cores busy.
__device__ void multiply_tile(PartSums& sums, int width, const StageRing& ring) {
  constexpr int kSlices = 2;
  const int lane = threadIdx.x % 32;
  const int tap_row = threadIdx.x / 128;
  const int own = lane % 8 + lane / 16 * 8;
  const int pack = threadIdx.x / 32 % 4 * 2 + lane / 8 % 2;
  const auto* taps = reinterpret_cast<const std::uint16_t*>(ring.stage_memory() + Part::kTapsStart);
  const std::uint32_t left = ring.stage() + Part::kInputStart + pack * kPackBytes +
                             (Part::kHalo + own + (tap_row - 1) * width - 1) * Part::kCellBytes;
  const std::uint32_t zeros = ptx::shared_address(ptx::shared_memory()) + Part::kZerosStart;
  const ptx::Matrix gradients = ptx::Matrix::at(ring.stage(), 8, Part::kTileCells);

  // Three bits for each slice, read first so that no ldmatrix waits for them.
  unsigned wanted = 0;
#pragma unroll
  for (int slice = 0; slice < Part::kTileCells / 16; ++slice) {
    wanted |= (taps[own + 16 * slice] >> 3 * tap_row & 7) << 3 * slice;
  }
#pragma unroll
  for (int first = 0; first < Part::kTileCells / 16; first += kSlices) {
    std::uint32_t inputs[3 * kSlices][4];
#pragma unroll
    for (int i = 0; i < 3 * kSlices; ++i) {
      const std::uint32_t address = left + (16 * (first + i / 3) + i % 3) * Part::kCellBytes;
      ptx::load_transposed(inputs[i],
                           address_or_zeros(wanted >> (3 * first + i) & 1, address, zeros));
    }
    ptx::wgmma_begin();
#pragma unroll
    for (int i = 0; i < 3 * kSlices; ++i) {
      ptx::wgmma_bf16_transposed(sums[i % 3], inputs[i],
                                 (gradients + 16 * (first + i / 3)).descriptor());
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
  }
}

__device__ void multiply_tiles(const WeightGradientArgs& args, StageRing ring) {
  PartSums sums = {};
#pragma unroll
  for (auto& tap : sums) ptx::pin_registers(tap);
#pragma unroll 1
  for (int tile = 0; first_cell_of(args, tile) >= 0; ++tile, ring.advance()) {
    ring.wait_until_full();
    multiply_tile(sums, args.canvas.width, ring);
    arrive_as_warp(ring.consumed());
  }
#pragma unroll
  for (auto& tap : sums) ptx::pin_registers(tap);

  float* to = args.partial_sums + (blockIdx.x * gridDim.y + blockIdx.y) * Part::kPartWeights;
#pragma unroll
  for (int i = 0; i < 3 * kTapSums; ++i) {
    to[i * Part::kSummingThreads + threadIdx.x] = sums[i / kTapSums][i % kTapSums];
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(Part::kThreads, 1)
    sum_weight_gradients(const __grid_constant__ WeightGradientArgs args) {
  constexpr int kSummingWarps = Part::kSummingThreads / 32;
  // The shuffle tells the compiler that the index is the same across a warp.
  const int warp = __shfl_sync(ptx::kAllLanes, threadIdx.x / 32, 0);
  const StageRing ring(Part::kStages, Part::kStageBytes / kPackBytes);
  if (warp == 0) ring.initialize(1, kSummingWarps);
  clear_shared(Part::kZerosStart, ConvShape::kBankBytes);
  __syncthreads();
  if (warp < kSummingWarps) {
    ptx::raise_register_limit<152>();
    multiply_tiles(args, ring);
  } else {
    ptx::lower_register_limit<56>();
    load_tiles(args, ring, warp - kSummingWarps);
  }
}

// A thread adds up one weight's shares, always in the same order.
extern "C" __global__ void __launch_bounds__(kThreads)
    finish_weight_gradients(const __grid_constant__ WeightGradientArgs args) {
  const int index = blockIdx.x * kThreads + threadIdx.x;
  float sum = 0;
#pragma unroll 33
  for (int share = 0; share < args.shares; ++share) {
    sum += __ldg(args.partial_sums + share * 9 * args.channels * args.channels + index);
  }
  const PartOrigin origin(index / Part::kPartWeights, args.channels);
  const int thread = index % Part::kSummingThreads;
  const int i = index % Part::kPartWeights / Part::kSummingThreads;
  const int tap = thread / 128 * 3 + i / kTapSums;
  const int input = origin.input + thread / 32 % 4 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
  const int output = origin.output + i % kTapSums / 4 * 8 + thread % 4 * 2 + i % 2;
  args.gradient[(output * 9 + tap) * args.channels + input] = packed_pair(sum, 0) & 0xffff;
}

}  // namespace kiai::train::step
