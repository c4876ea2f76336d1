// One kernel for each op, for any net, board and card.
#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/layered_args.h"

namespace kiai::cuda::layered {
namespace {

__device__ float activate(DeviceActivation activation, float x) {
  if (activation == DeviceActivation::kIdentity) return x;
  if (activation == DeviceActivation::kRelu) return x < 0 ? 0 : x;  // Keeps a NaN.
  // Both gates are 1 to within rounding long before the exponential overflows.
  const float e = __expf(fminf(x, 20));
  if (activation == DeviceActivation::kSilu) return x * __fdividef(e, e + 1);
  return x * __fdividef(e * (e + 2), e * (e + 2) + 2);
}

__device__ std::uint32_t& pair_at(std::uint16_t* data, std::size_t index) {
  return *reinterpret_cast<std::uint32_t*>(data + index);
}

__device__ float2 load_pair(const std::uint16_t* data, std::size_t index) {
  return ptx::unpack_halves(*reinterpret_cast<const std::uint32_t*>(data + index));
}

// The convolution is a matrix product whose left side is never built. A block stages its rows,
// and the halo of rows around them, once for each 32 input channels; each tap then reads the same
// stage at another offset, and a tap that falls off the board reads a row of zeros.
constexpr int kMaxHalo = 2 * (19 + 1);
constexpr int kZeroRow = kTileRows + 2 * kMaxHalo;
constexpr int kRowVectors = kChannelStep / 8;
constexpr int kStageStride = kRowVectors + 1;  // The odd stride keeps ldmatrix free of conflicts.

// Four warps in a 2 x 2 grid, each with 4 x 4 fragments of 16 rows and 8 channels.
constexpr int kRowFragments = 4;
constexpr int kChannelFragments = 4;
using Sums = float[kRowFragments][kChannelFragments][4];

// Bit t is set if tap t of `row` lies on its board.
__device__ std::uint32_t taps_on_board(const ConvArgs& args, int row) {
  const int radius = args.kernel / 2;
  const int x = row % args.width;
  const int y = row / args.width % args.height;
  std::uint32_t columns = 0;
  for (int k = 0; k < args.kernel; ++k) {
    if (x + k - radius >= 0 && x + k - radius < args.width) columns |= 1U << k;
  }
  std::uint32_t taps = 0;
  for (int k = 0; k < args.kernel; ++k) {
    if (y + k - radius >= 0 && y + k - radius < args.height) taps |= columns << (k * args.kernel);
  }
  return taps;
}

__device__ void stage_rows(const ConvArgs& args, uint4* stage, int first_row, int halo,
                           int first_channel) {
  for (int i = threadIdx.x; i < (kTileRows + 2 * halo) * kRowVectors; i += kThreads) {
    const int row = first_row - halo + i / kRowVectors;
    uint4 value{};
    if (row >= 0 && row < args.rows) {
      const std::size_t start = std::size_t(row) * args.input.stride + first_channel;
      value = reinterpret_cast<const uint4*>(args.input.data + start)[i % kRowVectors];
    }
    stage[i / kRowVectors * kStageStride + i % kRowVectors] = value;
  }
}

__device__ void finish_conv(const ConvArgs& args, const Sums& sums, int first_row,
                            int first_channel) {
  const int lane = threadIdx.x % 32;
  const int area = args.width * args.height;
#pragma unroll
  for (int i = 0; i < 2 * kRowFragments; ++i) {
    const int row = first_row + 8 * i + lane / 4;
    if (row >= args.rows) continue;
    const int board = row / area;
#pragma unroll
    for (int n = 0; n < kChannelFragments; ++n) {
      const int channel = first_channel + 8 * n + 2 * (lane % 4);
      const std::size_t at = std::size_t(row) * args.output.stride + channel;
      float2 value = *reinterpret_cast<const float2*>(args.bias + channel);
      const auto add = [&](float2 term) { value = {value.x + term.x, value.y + term.y}; };
      add({sums[i / 2][n][2 * (i % 2)], sums[i / 2][n][2 * (i % 2) + 1]});
      if (args.board_bias) add(load_pair(args.board_bias, board * args.output.stride + channel));
      if (args.skip) add(load_pair(args.skip, at));
      value = {activate(args.activation, value.x), activate(args.activation, value.y)};
      pair_at(args.output.data, at) = ptx::pack_halves(value.x, value.y);

      if (!args.results) continue;
      float* result = args.results + std::size_t(board) * args.result_stride + row - board * area;
      if (channel < args.result_channels) result[channel * area] = value.x;
      if (channel + 1 < args.result_channels) result[(channel + 1) * area] = value.y;
    }
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kThreads, 3) layered_conv(const ConvArgs args) {
  __shared__ uint4 stage[(kZeroRow + 1) * kStageStride];
  if (threadIdx.x < kStageStride) stage[kZeroRow * kStageStride + threadIdx.x] = {};

  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int first_row = blockIdx.x * kTileRows;
  const int warp_row = warp / 2 * 16 * kRowFragments;
  const int warp_channel = blockIdx.y * kTileChannels + warp % 2 * kChannelStep;
  const bool has_work = warp_channel < args.output.stride && first_row + warp_row < args.rows;
  const int radius = args.kernel / 2;
  const int halo = radius * (args.width + 1);

  std::uint32_t taps[kRowFragments];
#pragma unroll
  for (int m = 0; m < kRowFragments; ++m) {
    taps[m] = taps_on_board(args, first_row + warp_row + 16 * m + lane % 16);
  }
  const uint4* weights =
      reinterpret_cast<const uint4*>(args.weights) + lane +
      std::size_t(warp_channel) * args.kernel * args.kernel * args.input.stride / 8;

  Sums sums{};
  for (int first_channel = 0; first_channel < args.input.stride; first_channel += kChannelStep) {
    __syncthreads();
    stage_rows(args, stage, first_row, halo, first_channel);
    __syncthreads();
    if (!has_work) continue;

    int tap = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx, ++tap, weights += 32 * kChannelFragments) {
        uint4 b[kChannelFragments];
#pragma unroll
        for (int n = 0; n < kChannelFragments; ++n) b[n] = __ldg(weights + 32 * n);
#pragma unroll
        for (int m = 0; m < kRowFragments; ++m) {
          const int shifted = halo + warp_row + 16 * m + lane % 16 + dy * args.width + dx;
          const int row = (taps[m] >> tap) & 1 ? shifted : kZeroRow;
          const std::uint32_t address = ptx::shared_address(&stage[row * kStageStride + lane / 16]);
          std::uint32_t near[4];
          std::uint32_t far[4];
          ptx::load_matrices(near, address);
          ptx::load_matrices(far, address + 32);
#pragma unroll
          for (int n = 0; n < kChannelFragments; ++n) {
            ptx::mma(sums[m][n], near, b[n].x, b[n].y);
            ptx::mma(sums[m][n], far, b[n].z, b[n].w);
          }
        }
      }
    }
  }
  if (has_work) finish_conv(args, sums, first_row + warp_row, warp_channel);
}

// One block for each board.
extern "C" __global__ void __launch_bounds__(kThreads) layered_input(const InputArgs args) {
  const int area = args.io.width * args.io.height;
  for (int point = threadIdx.x; point < area; point += kThreads) {
    const std::size_t row = std::size_t(blockIdx.x) * area + point;
    const std::uint32_t planes = args.io.points[row];
    auto* vectors = reinterpret_cast<uint4*>(args.planes.data + row * args.planes.stride);
#pragma unroll
    for (int i = 0; i < kRowVectors; ++i) vectors[i] = ptx::expand_bits(planes >> (8 * i));
  }
  for (int i = threadIdx.x; i < args.globals.stride; i += kThreads) {
    const int count = args.io.global_count;
    const float value = i < count ? args.io.globals[blockIdx.x * count + i] : 0;
    args.globals.data[blockIdx.x * args.globals.stride + i] = __half_as_ushort(__float2half(value));
  }
}

// One thread for each pair of channels.
extern "C" __global__ void __launch_bounds__(kThreads) layered_affine(const AffineArgs args) {
  const std::size_t at = 2 * (std::size_t(blockIdx.x) * kThreads + threadIdx.x);
  if (at >= std::size_t(args.rows) * args.input.stride) return;
  const int channel = at % args.input.stride;
  const float2 x = load_pair(args.input.data, at);
  pair_at(args.output.data, at) = ptx::pack_halves(
      activate(args.activation, x.x * args.scale[channel] + args.bias[channel]),
      activate(args.activation, x.y * args.scale[channel + 1] + args.bias[channel + 1]));
}

// One block for each board.
extern "C" __global__ void __launch_bounds__(kThreads) layered_pool(const PoolArgs args) {
  const auto* input = reinterpret_cast<const __half*>(args.input.data) +
                      std::size_t(blockIdx.x) * args.area * args.input.stride;
  auto* output = reinterpret_cast<__half*>(args.output.data) + blockIdx.x * args.output.stride;
  for (int channel = threadIdx.x; channel < args.channels; channel += kThreads) {
    float sum = 0;
    float max = -INFINITY;
#pragma unroll 8
    for (int point = 0; point < args.area; ++point) {
      const float x = input[point * args.input.stride + channel];
      sum += x;
      max = fmaxf(max, x);
    }
    const float mean = sum / args.area;
    output[channel] = mean;
    output[args.channels + channel] = mean * args.size_factor;
    output[2 * args.channels + channel] = args.third_is_max ? max : mean * args.quadratic_factor;
  }
  for (int i = 3 * args.channels + threadIdx.x; i < args.output.stride; i += kThreads) {
    output[i] = 0.0F;
  }
}

}  // namespace kiai::cuda::layered
