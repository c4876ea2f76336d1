// Inputs, outputs, pooling and the ops on vectors, with a row of blocks for each board.
#include "backend/cuda/kernels/board_args.h"
#include "backend/cuda/kernels/eight.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// Combines each of a unit's channels over the warp. Lane l gets channel l % 8.
template <class Combine>
__device__ float combine_lanes(Eight unit, Combine combine) {
  // Each round hands half of the channels to a partner, so that few shuffles are needed.
#pragma unroll
  for (int half = kUnitChannels / 2; half > 0; half /= 2) {
    const bool keeps_upper = (threadIdx.x & half) != 0;
#pragma unroll
    for (int i = 0; i < half; ++i) {
      const float lower = unit.values[i];
      const float upper = unit.values[i + half];
      unit.values[i] = combine(keeps_upper ? upper : lower,
                               __shfl_xor_sync(ptx::kAllLanes, keeps_upper ? lower : upper, half));
    }
  }
  float value = unit.values[0];
  value = combine(value, __shfl_xor_sync(ptx::kAllLanes, value, 8));
  return combine(value, __shfl_xor_sync(ptx::kAllLanes, value, 16));
}

class BoardBlock {
 public:
  __device__ explicit BoardBlock(const BoardArgs& args)
      : io_(args.io),
        strip_(args.strip),
        input_strip_(args.input_strip),
        row_(args.rows.of(board())),
        scale_(args.scale) {}

  // A large net's weights do not stay in the cache, and one block is slow to fetch them by reading.
  __device__ static void prefetch(const BoardStep& step) {
    constexpr int kLineUnits = 8;
    if (step.kind != BoardStep::Kind::kDense || board() > 0) return;
    const int units = step.outputs * padded_channels(step.channels) / kUnitChannels;
    for (int i = thread() * kLineUnits; i < units; i += threads() * kLineUnits) {
      ptx::prefetch(step.weights + i);
    }
  }

  __device__ void run(const BoardStep& step) const {
    using Kind = BoardStep::Kind;
    switch (step.kind) {
      case Kind::kReceive:
        return receive(step);
      case Kind::kSend:
        return send();
      case Kind::kMaxPool:
      case Kind::kQuadraticPool:
        return pool(step);
      case Kind::kFlatten:
        return flatten(step);
      case Kind::kInverseRms:
        return inverse_rms(step);
      case Kind::kDense:
        return dense(step);
      case Kind::kAffine:
      case Kind::kMultiply:
        return elementwise(step);
    }
  }

 private:
  __device__ static int board() { return blockIdx.x; }
  __device__ static int thread() { return blockIdx.y * blockDim.x + threadIdx.x; }
  __device__ static int threads() { return gridDim.y * blockDim.x; }

  // Exact for a power of two, and a full division would lengthen every small batch.
  __device__ float inverse_scale() const { return __fdividef(1, scale_); }

  __device__ Unit* unit_at(const BoardStep& step, int plane, int point) const {
    return step.spatial + plane * strip_.plane + strip_.cell_of(board(), point);
  }

  // Reads of host memory are slow, so the last threads take the globals while the first take
  // points.
  __device__ void receive(const BoardStep& step) const {
    for (int point = thread(); point < strip_.area(); point += threads()) {
      const std::uint32_t planes = io_.points[board() * strip_.area() + point];
      Unit* first = step.spatial + input_strip_.cell_of(board(), point);
#pragma unroll
      for (int plane = 0; plane < kChannelGroup / kUnitChannels; ++plane) {
        *reinterpret_cast<uint4*>(first + plane * input_strip_.plane) =
            ptx::expand_bits(planes >> (kUnitChannels * plane), ptx::pack_halves(scale_, 0));
      }
    }
    for (int i = threads() - 1 - thread(); i < io_.global_count; i += threads()) {
      row_[step.output + i] = scale_ * io_.globals[board() * io_.global_count + i];
    }
  }

  // Scattered writes to the host would each be a bus packet, so the row goes whole.
  __device__ void send() const {
    const float factor = inverse_scale();
    float* outputs = io_.outputs + std::ptrdiff_t{board()} * io_.output_floats;
    for (int i = thread(); i < io_.output_floats; i += threads()) outputs[i] = row_[i] * factor;
  }

  // Each warp takes a plane. The border adds nothing to a sum, but must stay out of a maximum.
  __device__ void pool(const BoardStep& step) const {
    constexpr int kLoadsAtOnce = 6;
    const int lane = thread() % 32;
    const int x_step = 32 - strip_.by_pitch.divide(32) * strip_.pitch;
    const int cells = strip_.height * strip_.pitch;
    for (int plane = thread() / 32; plane * kUnitChannels < step.channels;
         plane += threads() / 32) {
      const Unit* first = step.spatial + plane * strip_.plane + board() * strip_.board_cells;
      Eight sums{};
      Eight maxima = Eight::load(first);
      int x = lane - strip_.by_pitch.divide(lane) * strip_.pitch;
      for (int start = lane; start < cells; start += 32 * kLoadsAtOnce) {
        Unit units[kLoadsAtOnce] = {};
#pragma unroll
        for (int i = 0; i < kLoadsAtOnce; ++i) {
          if (start + 32 * i < cells) units[i] = first[start + 32 * i];
        }
#pragma unroll
        for (int i = 0; i < kLoadsAtOnce; ++i) {
          if (start + 32 * i >= cells) break;
          const Eight unit = Eight::load(&units[i]);
          sums.add(unit);
          if (x < strip_.width) maxima.raise_to(unit);
          x += x_step;
          x -= x < strip_.pitch ? 0 : strip_.pitch;
        }
      }
      const float sum = combine_lanes(sums, [](float a, float b) { return a + b; });
      const float max = combine_lanes(maxima, [](float a, float b) { return fmaxf(a, b); });
      const float mean = __fdividef(sum, strip_.area());
      const int channel = plane * kUnitChannels + lane;
      if (lane >= kUnitChannels || channel >= step.channels) continue;
      float* output = row_ + step.output + channel;
      output[0] = mean;
      output[step.channels] = mean * io_.pool_size_factor;
      output[2 * step.channels] =
          step.kind == BoardStep::Kind::kMaxPool ? max : mean * io_.pool_quadratic_factor;
    }
  }

  __device__ void flatten(const BoardStep& step) const {
    for (int i = thread(); i < strip_.area() * step.channels; i += threads()) {
      const int channel = i % step.channels;
      const Unit* unit = unit_at(step, channel / kUnitChannels, i / step.channels);
      row_[step.output + i] = reinterpret_cast<const __half*>(unit)[channel % kUnitChannels];
    }
  }

  __device__ void inverse_rms(const BoardStep& step) const {
    const int planes = padded_channels(step.channels) / kUnitChannels;
    float squares = 0;
    for (int i = thread(); i < planes * strip_.area(); i += threads()) {
      const Eight unit = Eight::load(unit_at(step, i / strip_.area(), i % strip_.area()));
      squares += unit.dot(unit);
    }
    auto* by_warp = reinterpret_cast<float*>(ptx::shared_memory());
    squares = ptx::sum_of_lanes<32>(squares);
    if (thread() % 32 == 0) by_warp[thread() / 32] = squares;
    __syncthreads();
    if (thread() >= 32) return;
    squares = ptx::sum_of_lanes<32>(thread() < threads() / 32 ? by_warp[thread()] : 0);
    if (thread() > 0) return;
    row_[step.output] = rsqrtf(__fdividef(squares, step.channels * strip_.area()) + step.epsilon);
  }

  // Eight lanes share each output. Those past the end repeat the last, to keep their warp whole.
  __device__ void dense(const BoardStep& step) const {
    constexpr int kLanes = 8;
    const int units = padded_channels(step.channels) / kUnitChannels;
    for (int first = thread() / 32 * (32 / kLanes); first < step.outputs;
         first += threads() / kLanes) {
      const int out = min(first + thread() % 32 / kLanes, step.outputs - 1);
      const Unit* weights = step.weights + out * units;
      float terms = step.bias[out];
      if (step.board_bias != kNoVector) terms += row_[step.board_bias + out];
      if (step.skip != kNoVector) terms += row_[step.skip + out];
      float sum[1] = {};
#pragma unroll 4
      for (int i = thread() % kLanes; i < units; i += kLanes) {
        sum[0] += Eight::load(weights + i).dot(Eight::load(row_ + step.input + i * kUnitChannels));
      }
      sum[0] = ptx::sum_of_lanes<kLanes>(sum[0]) + terms;
      if (thread() % kLanes != 0) continue;
      activate(step.activation, sum, exponent_factor(1) * inverse_scale());
      row_[step.output + out] = sum[0];
      if (step.result != kNoVector) row_[step.result + out] = sum[0];
    }
  }

  __device__ void elementwise(const BoardStep& step) const {
    for (int i = thread(); i < step.channels; i += threads()) {
      const float x = row_[step.input + i];
      float value[1] = {step.kind == BoardStep::Kind::kAffine ? x * step.scale[i] + step.bias[i]
                                                              : x * row_[step.skip + i]};
      activate(step.activation, value, exponent_factor(1) * inverse_scale());
      row_[step.output + i] = value[0];
    }
  }

  const BatchIo& io_;
  const Strip& strip_;
  const Strip& input_strip_;
  float* row_;
  float scale_;
};

}  // namespace

extern "C" __global__ void __launch_bounds__(kMaxBoardThreads)
    board_steps(const __grid_constant__ BoardArgs args) {
  const BoardBlock block(args);
  for (int i = 0; i < args.step_count; ++i) BoardBlock::prefetch(args.steps[i]);
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  for (int i = 0; i < args.step_count; ++i) {
    if (i > 0) __syncthreads();
    block.run(args.steps[i]);
  }
}

}  // namespace kiai::backend::cuda::fused
