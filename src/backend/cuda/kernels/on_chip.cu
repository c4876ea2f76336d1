// The whole net in one kernel: inputs come straight from host memory, activations never leave
// shared memory, and outputs go straight back. on_chip_args.h has the layout.
#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/weight_ring.cuh"

namespace kiai::cuda::on_chip {
namespace {

using Unit = SharedMemory::Unit;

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

// 128 threads that take a few boards through every step.
class Group {
 public:
  __device__ Group(const Args& args, SharedMemory& shared, int index, int first_board)
      : args_(args),
        shared_(shared),
        ring_(shared),
        memory_(shared.groups[index]),
        strip_(args.io),
        index_(index),
        first_board_(first_board),
        boards_(min(args.boards_per_group, args.io.boards - first_board)) {}

  __device__ void run() {
    load_inputs();
    for (int i = 0; i < args_.step_count; ++i) {
      ptx::fence_async_proxy();
      sync();
      const Step& step = args_.steps[i];
      const float* bias = args_.biases + i * kChannels;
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
  __device__ static int thread() { return threadIdx.x % kGroupThreads; }
  __device__ static int warp() { return thread() / 32; }
  __device__ static int lane() { return threadIdx.x % 32; }
  // Of this thread's sums[i].
  __device__ static int channel_of(int i) { return 16 * warp() + lane() / 4 + 8 * (i / 2 % 2); }
  __device__ static int cell_of(int i) { return 8 * (i / 4) + 2 * (lane() % 4) + i % 2; }

  __device__ void sync() const { ptx::sync_threads(1 + index_, kGroupThreads); }

  __device__ __half& vector_at(int vector, int channel, int board) const {
    return reinterpret_cast<__half*>(
        &memory_[vector + channel / 8 * kMaxBoards + board])[channel % 8];
  }

  __device__ float* output_row(int board) const {
    return args_.io.outputs + std::size_t(first_board_ + board) * args_.io.output_floats;
  }

  __device__ void load_inputs() const {
    if (thread() < kSpatialSlots * kGuardUnits) {
      memory_[thread() / kGuardUnits * kSpatialUnits + thread() % kGuardUnits] = {};
    }
    for (int cell = thread(); cell < kCells; cell += kGroupThreads) {
      const int board = cell / strip_.board_cells;
      const int point = strip_.point_in(cell);
      const bool is_point = board < boards_ && point >= 0;
      const std::uint32_t planes =
          is_point ? args_.io.points[(first_board_ + board) * strip_.area + point] : 0;
#pragma unroll
      for (int chunk = 0; chunk < 4; ++chunk) {
        reinterpret_cast<uint4&>(memory_[args_.planes + chunk * kCells + cell]) =
            ptx::expand_bits(planes >> (8 * chunk));
      }
    }
    const int count = args_.io.global_count;
    for (int i = thread(); i < kMaxBoards * kChannels; i += kGroupThreads) {
      const int board = i / kChannels;
      const int channel = i % kChannels;
      const bool is_given = board < boards_ && channel < count;
      vector_at(args_.globals, channel, board) =
          is_given ? args_.io.globals[(first_board_ + board) * count + channel] : 0.0F;
    }
  }

  // The offset of the columns that tile number `tile` multiplies.
  __device__ int tile_offset(const Step& step, int tile) const {
    if (step.tiles == 9) return (tile / 3 - 1) * (strip_.width + 1) + tile % 3 - 1;
    return tile * step.depth_steps * 2 * kMaxBoards;
  }

  // sums += weights * input, with each tile issued before the one before it ends. The compiler
  // runs wgmma one at a time unless each tile's instructions are free of branches.
  template <int DepthSteps, int N>
  __device__ void multiply_tiles(float (&sums)[N], const Step& step) {
    constexpr int kColumns = 2 * N;
    const std::uint64_t input =
        ptx::matrix_descriptor(ptx::shared_address(&memory_[step.input]), kColumns);
    int tile = 0;
    ptx::pin_registers(sums);
#pragma unroll 1
    do {
      const std::uint64_t columns = input + tile_offset(step, tile);
      const std::uint64_t weights = ptx::matrix_descriptor(ring_.receive(), kChannels);
      ptx::wgmma_begin();
#pragma unroll
      for (int k = 0; k < DepthSteps; ++k) {
        ptx::wgmma(sums, weights + k * kDepthStepUnits, columns + k * 2 * kColumns);
      }
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      if (tile > 0) ring_.release(2);
    } while (++tile < step.tiles);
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
    const int row = (2 * warp() + lane() / 8 % 2) * 2 * N + lane() % 8;
    const auto address = [&](int tensor, int fragment) {
      return ptx::shared_address(&memory_[tensor + row]) + fragment * 8 * kUnitBytes;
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

  __device__ void convolve(const Step& step, const float* bias) {
    float sums[kCells / 2];
    const float own_bias[2] = {bias[channel_of(0)], bias[channel_of(2)]};
#pragma unroll
    for (int i = 0; i < kCells / 2; ++i) sums[i] = own_bias[i / 2 % 2];
    if (step.board_bias != kAbsent) {
      // Each board's bias runs to the end of the strip, until the next board's replaces it.
      for (int board = 0; board < boards_; ++board) {
        const float start[2] = {
            own_bias[0] + float(vector_at(step.board_bias, channel_of(0), board)),
            own_bias[1] + float(vector_at(step.board_bias, channel_of(2), board))};
        const int first = board * strip_.board_cells - cell_of(0);
#pragma unroll
        for (int i = 0; i < kCells / 2; ++i) {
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
  __device__ void write_spatial_results(const float (&sums)[kCells / 2], const Step& step) const {
    auto* cells = reinterpret_cast<float*>(&memory_[kOutputStart]);
    for (int channel = 0; channel < step.result_channels; ++channel) {
      if (lane() / 4 == channel) {
#pragma unroll
        for (int i = 0; i < kCells / 2; i += 4) {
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

  __device__ void dense(const Step& step, const float* bias) {
    float sums[kMaxBoards / 2];
#pragma unroll
    for (int i = 0; i < kMaxBoards / 2; ++i) sums[i] = bias[channel_of(i)];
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
    const int channels = kDepthStep * step.depth_steps;
    const int channel = 16 * warp() + 8 * (lane() / 16) + 2 * (lane() % 4);
    if (16 * warp() >= channels) return;
    const Unit* input = &memory_[step.input + channel / 8 * kCells];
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
  SharedMemory& shared_;
  WeightRing ring_;
  Unit* memory_;
  Strip strip_;
  int index_;
  int first_board_;
  int boards_;
};

__device__ void stream_weights(const Args& args, SharedMemory& shared) {
  WeightRing ring(shared);
  const auto* tile = static_cast<const Unit*>(args.weights);
  for (int i = 0; i < args.step_count; ++i) {
    const Step& step = args.steps[i];
    const int units = step.depth_steps * kDepthStepUnits;
    for (int sent = 0; sent < step.tiles; ++sent, tile += units)
      ring.send(tile, units * kUnitBytes);
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kThreads, 1)
    on_chip_net(const __grid_constant__ Args args) {
  auto& shared = *reinterpret_cast<SharedMemory*>(ptx::shared_memory());

  const int per_group = args.boards_per_group;
  const int first_board = blockIdx.x * kGroups * per_group;
  const int busy_groups = min(kGroups, (args.io.boards - first_board + per_group - 1) / per_group);
  if (threadIdx.x == kGroups * kGroupThreads) {
    WeightRing(shared).initialize(busy_groups * kGroupThreads / 32);
    ptx::fence_async_proxy();
  }
  if (threadIdx.x < kCells) {
    const Strip strip(args.io);
    const int cell = threadIdx.x;
    const bool is_point = cell < per_group * strip.board_cells && strip.point_in(cell) >= 0;
    reinterpret_cast<std::uint16_t*>(shared.on_board)[cell] = is_point ? 0xffff : 0;
  }
  __syncthreads();

  // The shuffle tells the compiler that the index is the same across a warp.
  const int group = __shfl_sync(ptx::kAllLanes, threadIdx.x / kGroupThreads, 0);
  if (group == kGroups) {
    ptx::lower_register_limit<32>();
    if (threadIdx.x % kGroupThreads == 0) stream_weights(args, shared);
  } else {
    ptx::raise_register_limit<160>();
    if (group < busy_groups) Group(args, shared, group, first_board + group * per_group).run();
  }
}

}  // namespace kiai::cuda::on_chip
