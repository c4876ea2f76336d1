// Every op in fp32, one launch each. Few positions come here, so the kernels are plain.
#include "backend/cuda/kernels/activation.cuh"
#include "backend/cuda/kernels/fp32_args.h"

namespace kiai::backend::cuda::fp32 {
namespace {

__device__ int own_item() { return blockIdx.x * kThreads + threadIdx.x; }

__device__ float activated(DeviceActivation activation, float value) {
  float values[1] = {value};
  activate(activation, values, exponent_factor(1));
  return values[0];
}

// What the weight at `depth` multiplies for `row`, which is 0 off the board.
__device__ float input_under_tap(const ConvArgs& args, int row, int depth) {
  const int tap = depth / args.in_channels;
  const int dx = tap % args.side - args.side / 2;
  const int dy = tap / args.side - args.side / 2;
  const int x = row % args.width + dx;
  const int y = row / args.width % args.height + dy;
  if (x < 0 || x >= args.width || y < 0 || y >= args.height) return 0;
  return args.input[(row + dy * args.width + dx) * args.in_channels + depth % args.in_channels];
}

// A query or a key, turned for its point as it is read.
class Rotated {
 public:
  __device__ Rotated(const AttentionArgs& args, const float* values, int point, int key_head)
      : values_(values), turns_(args.rotations) {
    const int place = point / args.io.width * args.rotation_pitch + point % args.io.width;
    if (turns_) turns_ += (place * args.key_heads + key_head) * args.key_width;
  }

  __device__ float operator[](int i) const {
    if (!turns_) return values_[i];
    const float partner = i % 2 == 0 ? -values_[i + 1] : values_[i - 1];
    return values_[i] * turns_[i & ~1] + partner * turns_[i | 1];
  }

 private:
  const float* values_;
  const float* turns_;
};

}  // namespace

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_receive(const __grid_constant__ ReceiveArgs args) {
  const BatchIo& io = args.io;
  for (int i = own_item(); i < io.boards * io.global_count; i += gridDim.x * kThreads) {
    args.globals[i] = io.globals[i];
  }
  const int row = own_item();
  if (row >= io.boards * io.width * io.height) return;
  const std::uint32_t bits = io.points[row];
  for (int plane = 0; plane < args.plane_count; ++plane) {
    args.planes[row * args.plane_count + plane] = static_cast<float>(bits >> plane & 1);
  }
}

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_conv(const __grid_constant__ ConvArgs args) {
  // The threads form a square, and each has the sums of every 16th row and channel.
  constexpr int kAcross = 16;
  constexpr int kOwn = kTileSide / kAcross;
  static_assert(kAcross * kAcross == kThreads && kAcross == kTileDepth);
  float* left = reinterpret_cast<float*>(ptx::shared_memory());
  float* right = left + kTileDepth * kTilePitch;
  const int across = threadIdx.x % kAcross;
  const int down = threadIdx.x / kAcross;
  const int first_row = blockIdx.x * kTileSide;
  const int first_channel = blockIdx.y * kTileSide;
  const int depth = args.side * args.side * args.in_channels;

  float sums[kOwn][kOwn] = {};
  for (int step = 0; step < depth; step += kTileDepth) {
    const int k = step + across;
    for (int i = down; i < kTileSide; i += kAcross) {
      const int row = first_row + i;
      const int channel = first_channel + i;
      left[across * kTilePitch + i] =
          k < depth && row < args.rows ? input_under_tap(args, row, k) : 0;
      right[across * kTilePitch + i] =
          k < depth && channel < args.out_channels ? args.weights[channel * depth + k] : 0;
    }
    __syncthreads();
    for (int at = 0; at < kTileDepth * kTilePitch; at += kTilePitch) {
#pragma unroll
      for (int i = 0; i < kOwn * kOwn; ++i) {
        sums[i / kOwn][i % kOwn] +=
            left[at + down + i / kOwn * kAcross] * right[at + across + i % kOwn * kAcross];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kOwn * kOwn; ++i) {
    const int row = first_row + down + i / kOwn * kAcross;
    const int channel = first_channel + across + i % kOwn * kAcross;
    if (row >= args.rows || channel >= args.out_channels) continue;
    const int board = row / (args.width * args.height);
    float sum = sums[i / kOwn][i % kOwn] + args.bias[channel];
    if (args.board_bias) sum += args.board_bias[board * args.out_channels + channel];
    if (args.skip) sum += args.skip[row * args.out_channels + channel];
    args.result[row * args.out_channels + channel] = activated(args.activation, sum);
  }
}

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_pointwise(const __grid_constant__ PointwiseArgs args) {
  const int item = own_item();
  if (item >= args.elements) return;
  const int channel = item % args.channels;
  float value = args.input[item];
  if (args.scale) value = value * args.scale[channel] + args.bias[channel];
  value = activated(args.activation, value);
  args.result[item] = args.other ? value * args.other[item] : value;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_pool(const __grid_constant__ PoolArgs args) {
  const int board = own_item() / args.channels;
  const int channel = own_item() % args.channels;
  if (board >= args.io.boards) return;
  const int points = args.io.width * args.io.height;
  const float* values = args.input + board * points * args.channels + channel;
  float sum = 0;
  float most = values[0];
  for (int point = 0; point < points; ++point) {
    sum += values[point * args.channels];
    most = fmaxf(most, values[point * args.channels]);
  }
  const float mean = sum / static_cast<float>(points);
  float* pooled = args.result + board * 3 * args.channels + channel;
  pooled[0] = mean;
  pooled[args.channels] = mean * args.io.pool_size_factor;
  pooled[2 * args.channels] = args.takes_max ? most : mean * args.io.pool_quadratic_factor;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_rms_norm(const __grid_constant__ RmsNormArgs args) {
  const int run = own_item() / 32;
  const int lane = threadIdx.x % 32;
  if (run >= args.runs) return;
  const float* input = args.input + run * args.run_length;
  float squares = 0;
  for (int i = lane; i < args.run_length; i += 32) squares += input[i] * input[i];
  squares = ptx::sum_of_lanes<32>(squares);
  // An infinite sum would give a gain of zero. Its product with zero is a NaN, which is noticed.
  const float gain =
      rsqrtf(squares / static_cast<float>(args.run_length) + args.epsilon) + squares * 0;
  for (int i = lane; i < args.run_length; i += 32) {
    const int channel = i % args.channels;
    args.result[run * args.run_length + i] =
        activated(args.activation, input[i] * gain * args.scale[channel] + args.bias[channel]);
  }
}

// The grid's second dimension is the head.
extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_attention(const __grid_constant__ AttentionArgs args) {
  const int points = args.io.width * args.io.height;
  const int row = own_item() / 32;
  const int lane = threadIdx.x % 32;
  if (row >= args.io.boards * points) return;
  const int head = blockIdx.y;
  const int key_head = head / (args.heads / args.key_heads);
  const int first_value = (args.heads + args.key_heads) * args.key_width;
  const int channels = first_value + args.key_heads * args.value_width;
  const float* board = args.input + (row - row % points) * channels;
  float* query =
      reinterpret_cast<float*>(ptx::shared_memory()) + threadIdx.x / 32 * (args.key_width + points);
  float* shares = query + args.key_width;

  const Rotated own(args, args.input + row * channels + head * args.key_width, row % points,
                    key_head);
  for (int i = lane; i < args.key_width; i += 32) {
    query[i] = own[i] * rsqrtf(static_cast<float>(args.key_width));
  }
  __syncwarp();

  float largest = -INFINITY;
  for (int other = lane; other < points; other += 32) {
    const Rotated key(args, board + other * channels + (args.heads + key_head) * args.key_width,
                      other, key_head);
    float logit = 0;
    for (int i = 0; i < args.key_width; ++i) logit += query[i] * key[i];
    shares[other] = logit;
    largest = fmaxf(largest, logit);
  }
  largest = ptx::max_of_lanes<32>(largest);
  float total = 0;
  for (int other = lane; other < points; other += 32) {
    shares[other] = expf(shares[other] - largest);
    total += shares[other];
  }
  total = ptx::sum_of_lanes<32>(total);
  __syncwarp();

  const float* values = board + first_value + key_head * args.value_width;
  for (int i = lane; i < args.value_width; i += 32) {
    float sum = 0;
    for (int other = 0; other < points; ++other)
      sum += shares[other] * values[other * channels + i];
    args.result[(row * args.heads + head) * args.value_width + i] = sum / total;
  }
}

extern "C" __global__ void __launch_bounds__(kThreads)
    fp32_send(const __grid_constant__ SendArgs args) {
  const int board = own_item() / (args.channels * args.points);
  const int place = own_item() % (args.channels * args.points);
  if (board >= args.io.boards) return;
  args.io.outputs[board * args.io.output_floats + args.offset + place] =
      args.input[(board * args.points + place % args.points) * args.channels + place / args.points];
}

}  // namespace kiai::backend::cuda::fp32
