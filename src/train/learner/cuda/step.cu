// What lies between a training step's convolutions, in as few passes over memory as batch norm
// allows. No sum is atomic, so a step gives the same numbers every time.
#include "train/learner/cuda/packs.cuh"

namespace kiai::train::step {
namespace {

struct ChannelTerms {
  float* first;
  int channels;

  __device__ float& operator()(Term which) const { return first[which * channels]; }
};

// A bf16 number leaves half of a float's bits free, and there a maximum carries its cell.
__device__ float with_cell(float value, int cell) {
  constexpr float kTiny = 0x1p-100F;  // Zero would become a denormal, which is flushed.
  return __uint_as_float((__float_as_uint(value + kTiny) & kHighHalf) | cell);
}

// A thread keeps one pack of channels, and takes every so many cells of its block's row.
class RowWalk {
 public:
  __device__ RowWalk(const Layout& layout, int row)
      : layout_(layout),
        row_(row),
        pack_(threadIdx.x % layout.packs),
        lanes_(kThreads / layout.packs) {}

  __device__ int row() const { return row_; }
  __device__ int pack() const { return pack_; }
  __device__ int channels() const { return layout_.packs * kPackChannels; }

  // This thread's channels in line `line` of a table that is [line][channel].
  template <class T>
  __device__ T* in(T* table, int line) const {
    return table + line * channels() + pack_ * kPackChannels;
  }

  // visit(the pack's index in a tensor, the cell, a bit for each channel if it is on the board)
  template <class Visit>
  __device__ void for_cells(Visit visit) const {
    const int lane = threadIdx.x / layout_.packs;
    const std::int64_t first = std::int64_t{row_} * layout_.cells;
#pragma unroll 3
    for (int cell = lane < lanes_ ? lane : layout_.cells; cell < layout_.cells; cell += lanes_) {
      const bool is_on_board = !layout_.on_board || layout_.on_board[first + cell];
      visit((first + cell) * layout_.packs + pack_, cell, is_on_board ? kAllChannels : 0U);
    }
  }

 private:
  const Layout& layout_;
  int row_;
  int pack_;
  int lanes_;
};

// The kernel before has left its last rows in the cache, and the next starts with the first.
__device__ int row_from_the_end() { return gridDim.x - 1 - blockIdx.x; }

// Each thread has two values for each channel of pack `threadIdx.x % packs`. For every channel, one
// thread calls finish(channel, the sum of the first, the second joined by `join`).
template <class Join, class Finish>
__device__ void reduce(const Eight& first, const Eight& second, int packs, Join join,
                       Finish finish) {
  __shared__ float2 pairs[kPackChannels][kThreads + 1];
#pragma unroll
  for (int i = 0; i < kPackChannels; ++i)
    pairs[i][threadIdx.x] = {first.values[i], second.values[i]};
  __syncthreads();
  const int lanes = kThreads / packs;
  for (int channel = threadIdx.x; channel < packs * kPackChannels; channel += kThreads) {
    const float2* column = &pairs[channel % kPackChannels][channel / kPackChannels];
    float2 total = column[0];
#pragma unroll 8
    for (int lane = 1; lane < lanes; ++lane) {
      total = {total.x + column[lane * packs].x, join(total.y, column[lane * packs].y)};
    }
    finish(channel, total.x, total.y);
  }
}

struct Sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};

__device__ void store_row_sums(const RowWalk& walk, const Eight& first, const Eight& second,
                               float* row_sums) {
  const int channels = walk.channels();
  reduce(first, second, channels / kPackChannels, Sum(), [&](int channel, float a, float b) {
    row_sums[2 * walk.row() * channels + channel] = a;
    row_sums[(2 * walk.row() + 1) * channels + channel] = b;
  });
}

// Sums each channel over the eight lanes that are alike modulo 4. Lane l gets channel l / 4.
__device__ float sum_of_eight_lanes(Eight eight) {
#pragma unroll
  for (int kept = kPackChannels / 2; kept > 0; kept /= 2) {
    const bool is_upper = (threadIdx.x & 4 * kept) != 0;
#pragma unroll
    for (int i = 0; i < kept; ++i) {
      const float low = eight.values[i];
      const float high = eight.values[i + kept];
      eight.values[i] = (is_upper ? high : low) +
                        __shfl_xor_sync(ptx::kAllLanes, is_upper ? low : high, 4 * kept);
    }
  }
  return eight.values[0];
}

// For each channel of this block's pack: finish(channel, both sums over the batch, its points).
template <class Finish>
__device__ void sum_parts(const Layout& layout, const PartialSums& parts, Finish finish) {
  const int channels = layout.packs * kPackChannels;
  const int first_channel = blockIdx.x * kPackChannels;
  Eight first{};
  Eight second{};
#pragma unroll 8
  for (int part = threadIdx.x; part < parts.count; part += kThreads) {
    first.add(Eight::load(parts.sums + 2 * part * channels + first_channel));
    second.add(Eight::load(parts.sums + (2 * part + 1) * channels + first_channel));
  }
  float area = 0;
#pragma unroll 8
  for (int row = threadIdx.x; row < layout.rows; row += kThreads) {
    area += layout.boards[row * kBoardFacts + kArea];
  }

  __shared__ float3 of_warps[kThreads / 32][kPackChannels];
  const float3 own{ptx::sum_of_lanes<4>(sum_of_eight_lanes(first)),
                   ptx::sum_of_lanes<4>(sum_of_eight_lanes(second)), ptx::sum_of_lanes<32>(area)};
  if (threadIdx.x % 4 == 0) of_warps[threadIdx.x / 32][threadIdx.x % 32 / 4] = own;
  __syncthreads();
  if (threadIdx.x >= kPackChannels) return;
  float3 total{};
  for (const auto& of_warp : of_warps) {
    const float3 part = of_warp[threadIdx.x];
    total = {total.x + part.x, total.y + part.y, total.z + part.z};
  }
  finish(first_channel + threadIdx.x, total.x, total.y, total.z);
}

}  // namespace

#define KIAI_STEP_KERNEL extern "C" __global__ void __launch_bounds__(kThreads)

KIAI_STEP_KERNEL sum_inputs(const __grid_constant__ LayerArgs args) {
  const RowWalk walk(args.layout, row_from_the_end());
  Eight sums{};
  Eight squares{};
  walk.for_cells([&](std::int64_t at, int /*cell*/, unsigned on_board) {
    Eight x = only(load(args.input + at), on_board);
    sums.add(x);
    x.multiply(x);
    squares.add(x);
  });
  store_row_sums(walk, sums, squares, args.parts.sums);
}

KIAI_STEP_KERNEL finish_statistics(const __grid_constant__ LayerArgs args) {
  sum_parts(args.layout, args.parts, [&](int channel, float sum, float squares, float points) {
    const float mean = sum / points;
    const float variance = ptx::relu(squares / points - mean * mean);
    const float inverse_spread = rsqrtf(variance + args.epsilon);
    const float scale = args.gain[channel] * inverse_spread;
    const ChannelTerms term{args.terms + channel, args.layout.packs * kPackChannels};
    term(kScale) = scale;
    term(kShift) = args.bias[channel] - scale * mean;
    term(kMean) = mean;
    term(kInverseSpread) = inverse_spread;

    const auto follow = [&](float& running, float now) {
      running += args.momentum * (now - running);
    };
    follow(args.running_mean[channel], mean);
    follow(args.running_variance[channel], variance * points / (points - 1));
  });
}

KIAI_STEP_KERNEL finish_layer(const __grid_constant__ LayerArgs args) {
  const RowWalk walk(args.layout, blockIdx.x);
  const Eight scale = args.gain ? Eight::load(walk.in(args.terms, kScale))
                                : each_channel([](int /*i*/) { return 1.0F; });
  Eight shift = args.gain ? Eight::load(walk.in(args.terms, kShift))
                          : each_channel([&](int i) { return walk.in(args.bias, 0)[i]; });
  if (args.board_bias) {
    shift.add(load(args.board_bias + walk.row() * args.layout.packs + walk.pack()));
  }
  walk.for_cells([&](std::int64_t at, int /*cell*/, unsigned on_board) {
    Eight x = load(args.input + at);
    x.multiply(scale);
    x.add(shift);
    if (args.skip) x.add(load(args.skip + at));
    const unsigned passes = passing_channels(x, args.has_relu, on_board);
    store(only(x, passes), args.output + at);
    args.passes[at] = passes;
  });
}

KIAI_STEP_KERNEL sum_gradients(const __grid_constant__ LayerGradientArgs args) {
  const RowWalk walk(args.layout, row_from_the_end());
  Eight sums{};
  Eight products{};
  walk.for_cells([&](std::int64_t at, int /*cell*/, unsigned /*on_board*/) {
    Eight gradient = only(load(args.output_gradient + at), __ldg(args.passes + at));
    if (args.passed_gradient) store(gradient, args.passed_gradient + at);
    sums.add(gradient);
    if (!args.input) return;
    gradient.multiply(load(args.input + at));
    products.add(gradient);
  });
  store_row_sums(walk, sums, products, args.parts.sums);
}

KIAI_STEP_KERNEL finish_norm_gradients(const __grid_constant__ LayerGradientArgs args) {
  sum_parts(args.layout, args.parts, [&](int channel, float sum, float products, float points) {
    args.bias_gradient[channel] = sum;
    if (!args.input) return;
    const ChannelTerms term{args.terms + channel, args.layout.packs * kPackChannels};
    const float gain_gradient = (products - term(kMean) * sum) * term(kInverseSpread);
    args.gain_gradient[channel] = gain_gradient;
    term(kSlope) = -term(kScale) * term(kInverseSpread) * gain_gradient / points;
    term(kOffset) = -term(kScale) * sum / points - term(kSlope) * term(kMean);
  });
}

KIAI_STEP_KERNEL pass_gradients(const __grid_constant__ LayerGradientArgs args) {
  const RowWalk walk(args.layout, blockIdx.x);
  const NormGradient norm = NormGradient::load(walk.in(args.terms, 0), walk.channels());
  walk.for_cells([&](std::int64_t at, int /*cell*/, unsigned on_board) {
    const Eight gradient = only(load(args.output_gradient + at), __ldg(args.passes + at));
    store(only(norm.of_input(load(args.input + at), gradient), on_board), args.input_gradient + at);
  });
}

KIAI_STEP_KERNEL pool_rows(const __grid_constant__ PoolArgs args) {
  const RowWalk walk(args.layout, row_from_the_end());
  Eight sums{};
  Eight best = each_channel([](int /*i*/) { return -INFINITY; });
  walk.for_cells([&](std::int64_t at, int cell, unsigned on_board) {
    const Eight x = load(args.spatial + at);
    sums.add(only(x, on_board));
    best.raise_to(
        each_channel([&](int i) { return on_board ? with_cell(x.values[i], cell) : -INFINITY; }));
  });
  const int channels = walk.channels();
  const float* board = args.layout.boards + walk.row() * kBoardFacts;
  const auto larger = [](float a, float b) { return fmaxf(a, b); };
  reduce(sums, best, args.layout.packs, larger, [&](int channel, float sum, float largest) {
    float* pooled = args.pooled + 3 * walk.row() * channels + channel;
    const float mean = sum / board[kArea];
    pooled[0] = mean;
    pooled[channels] = mean * board[kSizeFactor];
    pooled[2 * channels] = __uint_as_float(__float_as_uint(largest) & kHighHalf);
    args.best_cells[walk.row() * channels + channel] = __float_as_uint(largest) & ~kHighHalf;
  });
}

KIAI_STEP_KERNEL spread_pool_gradients(const __grid_constant__ PoolArgs args) {
  const RowWalk walk(args.layout, blockIdx.x);
  const float* board = args.layout.boards + walk.row() * kBoardFacts;
  Eight of_mean = Eight::load(walk.in(args.pooled, 3 * walk.row() + 1));
  of_mean.multiply(board[kSizeFactor]);
  of_mean.add(Eight::load(walk.in(args.pooled, 3 * walk.row())));
  of_mean.multiply(1 / board[kArea]);
  const Eight of_best = Eight::load(walk.in(args.pooled, 3 * walk.row() + 2));
  const Eight best_cells =
      each_channel([&](int i) { return walk.in(args.best_cells, walk.row())[i]; });
  walk.for_cells([&](std::int64_t at, int cell, unsigned on_board) {
    Eight gradient =
        each_channel([&](int i) { return best_cells.values[i] == cell ? of_best.values[i] : 0; });
    gradient.add(of_mean);
    store(only(gradient, on_board), args.spatial + at);
  });
}

}  // namespace kiai::train::step
