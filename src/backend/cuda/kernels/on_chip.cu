// The whole net in one kernel: inputs come straight from host memory, activations never leave
// shared memory, and outputs go straight back. on_chip_args.h has the layout.
#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/on_chip_args.h"
#include "backend/cuda/kernels/weight_ring.cuh"

namespace kiai::backend::cuda::on_chip {
namespace {

// Where the boards lie on a strip.
struct Strip {
  __device__ explicit Strip(const BatchIo& io)
      : width(io.width),
        area(io.width * io.height),
        board_cells((io.width + 1) * (io.height + 1)) {}

  // The point in `cell`, counted within its board; -1 for padding.
  __device__ int point_in(int cell) const {
    const int local = cell % board_cells;
    const int point = local - local / (width + 1);
    return local % (width + 1) < width && point < area ? point : -1;
  }

  int width;
  int area;
  int board_cells;
};

// The threads that take a few boards through every step. Each warp has 16 channels.
template <int Channels, int Cells>
class Group {
 public:
  __device__ Group(const Args& args, SharedMemory<Channels>& shared, int warpgroup, int first_board)
      : args_(args),
        shared_(shared),
        ring_(shared),
        memory_(shared.groups[warpgroup * kWarpgroupChannels / Channels]),
        strip_(args.io),
        index_(warpgroup * kWarpgroupChannels / Channels),
        first_channel_(warpgroup * kWarpgroupChannels % Channels),
        first_board_(first_board),
        boards_(min(args.boards_per_group, args.io.boards - first_board)) {}

  __device__ void run() {
    float2 next_bias = bias_of(0);
    load_inputs();
    for (int i = 0; i < args_.step_count; ++i) {
      ptx::fence_async_proxy();
      sync();
      const Step& step = args_.steps[i];
      const float bias[2] = {next_bias.x, next_bias.y};
      next_bias = bias_of(min(i + 1, args_.step_count - 1));
      if (step.kind == Step::Kind::kConv) {
        convolve(step, bias);
      } else if (step.kind == Step::Kind::kDense) {
        dense(step, bias);
      } else {
        pool(step);
      }
    }
  }

 private:
  static constexpr int kGroupThreads = Layout{Channels}.group_threads;

  __device__ static int thread() { return threadIdx.x % kGroupThreads; }
  __device__ static int warp() { return thread() / 32; }
  __device__ static int lane() { return threadIdx.x % 32; }
  // Of this thread's sums[i].
  __device__ static int channel_of(int i) { return 16 * warp() + lane() / 4 + 8 * (i / 2 % 2); }
  __device__ static int cell_of(int i) { return 8 * (i / 4) + 2 * (lane() % 4) + i % 2; }

  __device__ void sync() const { ptx::sync_threads(1 + index_, kGroupThreads); }

  __device__ float2 bias_of(int step) const {
    const float* bias = args_.biases + step * Channels;
    return {bias[channel_of(0)], bias[channel_of(2)]};
  }

  __device__ __half& vector_at(int vector, int channel, int board) const {
    return reinterpret_cast<__half*>(
        &memory_[vector + channel / 8 * kMaxBoards + board])[channel % 8];
  }

  __device__ float* output_row(int board) const {
    return args_.io.outputs + std::size_t(first_board_ + board) * args_.io.output_floats;
  }

  // The taps above a plane's first row read the end of the plane before it. Layers zero that
  // themselves, unless they stop short of it.
  __device__ void clear_guards() const {
    constexpr int kSpatialUnits = Layout{Channels}.spatial_units;
    constexpr int kPlanes = Cells < kStripCells ? Channels / 8 : 1;
    for (int i = thread(); i < kSpatialSlots * kPlanes * kGuardUnits; i += kGroupThreads) {
      const int guard = i / kGuardUnits;
      memory_[guard / kPlanes * kSpatialUnits + guard % kPlanes * kStripCells + i % kGuardUnits] =
          {};
    }
  }

  // A read of host memory takes over a microsecond, so all are under way before the first is used.
  __device__ void load_inputs() const {
    constexpr int kCellRounds = (Cells + kGroupThreads - 1) / kGroupThreads;
    constexpr int kGlobalRounds = kMaxBoards * Channels / kGroupThreads;
    const int channel = thread() % Channels;
    const auto board_in = [](int round) { return (round * kGroupThreads + thread()) / Channels; };
    const int count = args_.io.global_count;
    float globals[kGlobalRounds];
    std::uint32_t planes[kCellRounds];
#pragma unroll
    for (int round = 0; round < kGlobalRounds; ++round) {
      const int board = board_in(round);
      const bool is_given = board < boards_ && channel < count;
      globals[round] = is_given ? args_.io.globals[(first_board_ + board) * count + channel] : 0.0F;
    }
#pragma unroll
    for (int round = 0; round < kCellRounds; ++round) {
      const int cell = round * kGroupThreads + thread();
      const int board = cell / strip_.board_cells;
      const int point = strip_.point_in(cell);
      const bool is_point = board < boards_ && point >= 0;
      planes[round] = is_point ? args_.io.points[(first_board_ + board) * strip_.area + point] : 0;
    }

    clear_guards();
#pragma unroll
    for (int round = 0; round < kGlobalRounds; ++round) {
      vector_at(args_.globals, channel, board_in(round)) = globals[round];
    }
#pragma unroll
    for (int round = 0; round < kCellRounds; ++round) {
      const int cell = round * kGroupThreads + thread();
      if (cell >= Cells) break;
#pragma unroll
      for (int chunk = 0; chunk < 4; ++chunk) {
        reinterpret_cast<uint4&>(memory_[args_.planes + chunk * kStripCells + cell]) =
            ptx::expand_bits(planes[round] >> (8 * chunk));
      }
    }
  }

  // The offset of the columns that a tap multiplies.
  __device__ int tap_offset(const Step& step, int tap) const {
    return step.taps == 9 ? (tap / 3 - 1) * (strip_.width + 1) + tap % 3 - 1 : 0;
  }

  // From one plane of a tensor to the next, for a step with that many sums.
  template <int N>
  static constexpr int kStride = 2 * N == kMaxBoards ? kMaxBoards : kStripCells;

  // sums += weights * input, with each tile issued before the one before it ends. The compiler
  // runs wgmma one at a time unless each tile's instructions are free of branches.
  template <int DepthSteps, int N>
  __device__ void multiply_tiles(float (&sums)[N], const Step& step) {
    constexpr int kDepthStepUnits = Layout{Channels}.depth_step_units;
    const ptx::Matrix input =
        ptx::Matrix::at(ptx::shared_address(&memory_[step.input]), kStride<N>);
    int tap = 0;
    int piece = 0;
    ptx::pin_registers(sums);
#pragma unroll 1
    do {
      const ptx::Matrix columns =
          input + (tap_offset(step, tap) + piece * DepthSteps * 2 * kStride<N>);
      const ptx::Matrix weights = ptx::Matrix::at(ring_.receive(), Channels) + first_channel_;
      ptx::wgmma_begin();
#pragma unroll
      for (int k = 0; k < DepthSteps; ++k) {
        ptx::wgmma(sums, (weights + k * kDepthStepUnits).descriptor(),
                   (columns + k * 2 * kStride<N>).descriptor());
      }
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      if (tap + piece > 0) ring_.release(2);
      piece = piece + 1 < step.pieces ? piece + 1 : 0;
      tap += piece == 0 ? 1 : 0;
    } while (tap < step.taps);
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums);
    ring_.release(1);
  }

  template <int N>
  __device__ void multiply(float (&sums)[N], const Step& step) {
    if (step.depth_steps == 4) return multiply_tiles<4>(sums, step);
    if (step.depth_steps == 3) return multiply_tiles<3>(sums, step);
    if (step.depth_steps == 2) return multiply_tiles<2>(sums, step);
    multiply_tiles<1>(sums, step);
  }

  // Adds the skip, activates and stores. The result may overwrite the step's own input.
  template <bool Spatial, int N>
  __device__ void store(float (&sums)[N], const Step& step) const {
    const int row = (2 * warp() + lane() / 8 % 2) * kStride<N> + lane() % 8;
    const auto address = [&](int tensor, int fragment) {
      return ptx::shared_address(&memory_[tensor + row]) + fragment * 8 * sizeof(Unit);
    };
    if (step.skip != kAbsent) {
#pragma unroll
      for (int fragment = 0; fragment < N / 4; ++fragment) {
        std::uint32_t skip[2];
        ptx::load_transposed(skip, address(step.skip, fragment));
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          const float2 pair = ptx::unpack_halves(skip[half]);
          sums[4 * fragment + 2 * half] += pair.x;
          sums[4 * fragment + 2 * half + 1] += pair.y;
        }
      }
    }
    const __half2 floor = __float2half2_rn(step.relu ? 0.0F : -INFINITY);
    const auto activated = [&](int i) {
      const __half2 pair = __hmax2_nan(__floats2half2_rn(sums[i], sums[i + 1]), floor);
      return *reinterpret_cast<const std::uint32_t*>(&pair);
    };
    sync();
#pragma unroll
    for (int fragment = 0; fragment < N / 4; ++fragment) {
      const std::uint32_t keep = Spatial ? shared_.on_board[4 * fragment + lane() % 4] : ~0U;
      ptx::store_transposed(address(step.output, fragment), activated(4 * fragment) & keep,
                            activated(4 * fragment + 2) & keep);
    }
  }

  __device__ void convolve(const Step& step, const float (&bias)[2]) {
    float sums[Cells / 2];
#pragma unroll
    for (int i = 0; i < Cells / 2; ++i) sums[i] = bias[i / 2 % 2];
    if (step.board_bias != kAbsent) {
      // Each board's bias runs to the end of the strip, until the next board's replaces it.
      for (int board = 0; board < boards_; ++board) {
        const float start[2] = {bias[0] + float(vector_at(step.board_bias, channel_of(0), board)),
                                bias[1] + float(vector_at(step.board_bias, channel_of(2), board))};
        const int first = board * strip_.board_cells - cell_of(0);
#pragma unroll
        for (int i = 0; i < Cells / 2; ++i) {
          if (8 * (i / 4) + i % 2 >= first) sums[i] = start[i / 2 % 2];
        }
      }
    }
    multiply(sums, step);
    if (step.result_channels == 0) {
      store<true>(sums, step);
    } else if (warp() == 0) {
      write_spatial_results(sums, step);
    }
  }

  // Goes through shared memory because scattered writes to the host would each be a bus packet.
  __device__ void write_spatial_results(const float (&sums)[Cells / 2], const Step& step) const {
    constexpr int kOutputStart = Layout{Channels}.output_start;
    auto* cells = reinterpret_cast<float*>(&memory_[kOutputStart]);
    for (int channel = 0; channel < step.result_channels; ++channel) {
      if (lane() / 4 == channel) {
#pragma unroll
        for (int i = 0; i < Cells / 2; i += 4) {
          *reinterpret_cast<float2*>(&cells[cell_of(i)]) = {sums[i], sums[i + 1]};
        }
      }
      __syncwarp();
      for (int board = 0; board < boards_; ++board) {
        float* results = output_row(board) + step.result_offset + channel * strip_.area;
        for (int point = lane(); point < strip_.area; point += 32) {
          results[point] = cells[board * strip_.board_cells + point + point / strip_.width];
        }
      }
      __syncwarp();
    }
  }

  __device__ void dense(const Step& step, const float (&bias)[2]) {
    float sums[kMaxBoards / 2];
#pragma unroll
    for (int i = 0; i < kMaxBoards / 2; ++i) sums[i] = bias[i / 2 % 2];
    multiply(sums, step);
    if (step.result_channels == 0) return store<false>(sums, step);
#pragma unroll
    for (int i = 0; i < kMaxBoards / 2; ++i) {
      if (cell_of(i) < boards_ && channel_of(i) < step.result_channels) {
        output_row(cell_of(i))[step.result_offset + channel_of(i)] = sums[i];
      }
    }
  }

  // The input comes from a ReLU, so the zeros of the padding change neither sum nor maximum.
  // Each warp takes 16 channels; its lanes take 4 cells at a time, 2 channels each.
  __device__ void pool(const Step& step) const {
    const int channels = kDepthStep * step.pieces * step.depth_steps;
    const int channel = 16 * warp() + 8 * (lane() / 16) + 2 * (lane() % 4);
    if (16 * warp() >= channels) return;
    const Unit* input = &memory_[step.input + channel / 8 * kStripCells];
    for (int board = 0; board < boards_; ++board) {
      float sum[2] = {};
      float max[2] = {};
      const int end = (board + 1) * strip_.board_cells;
#pragma unroll 5
      for (int cell = board * strip_.board_cells + lane() / 4 % 4; cell < end; cell += 4) {
        const float2 x = ptx::unpack_halves(input[cell].pairs[lane() % 4]);
        sum[0] += x.x;
        sum[1] += x.y;
        max[0] = fmaxf(max[0], x.x);
        max[1] = fmaxf(max[1], x.y);
      }
#pragma unroll
      for (int i = 0; i < 2; ++i) {
#pragma unroll
        for (int other = 4; other <= 8; other *= 2) {
          sum[i] += __shfl_xor_sync(ptx::kAllLanes, sum[i], other);
          max[i] = fmaxf(max[i], __shfl_xor_sync(ptx::kAllLanes, max[i], other));
        }
        if (lane() / 4 % 4 != 0) continue;
        const float mean = sum[i] / strip_.area;
        vector_at(step.output, channel + i, board) = mean;
        vector_at(step.output, channels + channel + i, board) = mean * args_.io.pool_size_factor;
        vector_at(step.output, 2 * channels + channel + i, board) =
            step.kind == Step::Kind::kMaxPool ? max[i] : mean * args_.io.pool_quadratic_factor;
      }
    }
  }

  const Args& args_;
  SharedMemory<Channels>& shared_;
  WeightRing<SharedMemory<Channels>> ring_;
  Unit* memory_;
  Strip strip_;
  int index_;
  int first_channel_;  // Of this warpgroup.
  int first_board_;
  int boards_;
};

template <int Channels>
__device__ void stream_weights(const Args& args, SharedMemory<Channels>& shared) {
  constexpr int kDepthStepUnits = Layout{Channels}.depth_step_units;
  WeightRing ring(shared);
  const auto* tile = static_cast<const Unit*>(args.weights);
  for (int i = 0; i < args.step_count; ++i) {
    const Step& step = args.steps[i];
    const int units = step.depth_steps * kDepthStepUnits;
    for (int sent = 0; sent < step.taps * step.pieces; ++sent, tile += units) {
      ring.send(tile, units * sizeof(Unit));
    }
  }
}

template <int Channels, int Cells>
__device__ void run_net(const Args& args) {
  constexpr Layout kLayout{Channels};
  constexpr bool kMovesRegisters = kLayout.threads == 512;
  static_assert(sizeof(SharedMemory<Channels>) <= 227 * 1024, "Hopper's limit for one block");
  auto& shared = *reinterpret_cast<SharedMemory<Channels>*>(ptx::shared_memory());

  const int per_group = args.boards_per_group;
  const int first_board = blockIdx.x * args.groups_per_block * per_group;
  const int busy_groups =
      min(args.groups_per_block, (args.io.boards - first_board + per_group - 1) / per_group);
  if (threadIdx.x == kLayout.groups * kLayout.group_threads) {
    WeightRing(shared).initialize(busy_groups * kLayout.group_threads / 32);
    ptx::fence_async_proxy();
  }
  if (threadIdx.x < Cells) {
    const Strip strip(args.io);
    const int cell = threadIdx.x;
    const bool is_point = cell < per_group * strip.board_cells && strip.point_in(cell) >= 0;
    reinterpret_cast<std::uint16_t*>(shared.on_board)[cell] = is_point ? 0xffff : 0;
  }
  __syncthreads();

  // The shuffle tells the compiler that the index is the same across a warp.
  const int warpgroup = __shfl_sync(ptx::kAllLanes, threadIdx.x / 128, 0);
  const int group = warpgroup * kWarpgroupChannels / Channels;
  if (group == kLayout.groups) {
    if constexpr (kMovesRegisters) ptx::lower_register_limit<32>();
    if (threadIdx.x % 128 == 0) stream_weights(args, shared);
    return;
  }
  if constexpr (kMovesRegisters) ptx::raise_register_limit<160>();
  if (group >= busy_groups) return;
  Group<Channels, Cells>(args, shared, warpgroup, first_board + group * per_group).run();
}

}  // namespace

#define KIAI_ON_CHIP_KERNEL(name, channels, cells)                          \
  extern "C" __global__ void __launch_bounds__(Layout{channels}.threads, 1) \
      name(const __grid_constant__ Args args) {                             \
    run_net<channels, cells>(args);                                         \
  }
KIAI_ON_CHIP_KERNELS(KIAI_ON_CHIP_KERNEL)

}  // namespace kiai::backend::cuda::on_chip
