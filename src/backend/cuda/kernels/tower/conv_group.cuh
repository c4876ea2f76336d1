// Four warps of the tower kernel, which take 128 cells through every convolution. Cells are wgmma's
// rows and channels its columns, so no width is padded to 64.
#pragma once

#include <type_traits>

#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/tower/barriers.cuh"
#include "backend/cuda/kernels/weight_ring.cuh"

namespace kiai::backend::cuda::tower {

__device__ inline std::uint32_t bits_of(__half2 pair) {
  return *reinterpret_cast<const std::uint32_t*>(&pair);
}

__device__ inline __half2 halves_of(std::uint32_t bits) {
  return *reinterpret_cast<const __half2*>(&bits);
}

// The first board of this block, in the batch.
__device__ inline int first_board(const Args& args) { return blockIdx.x * args.boards_per_block; }

// The host's arrays are read and written in their own order, a point for each thread, because
// scattered accesses would each be a packet on the bus.
struct HostPoint {
  __device__ explicit HostPoint(const Args& args) {
    const int area = args.io.width * args.io.height;
    const int local_board = threadIdx.x / area;
    point = threadIdx.x % area;
    board = first_board(args) + local_board;
    cell = (point + point / args.io.width) * args.boards_per_block + local_board;
    is_on_strip = local_board < args.boards_per_block;
    is_in_batch = is_on_strip && board < args.io.boards;
  }

  int point;
  int board;
  int cell;
  bool is_on_strip;
  bool is_in_batch;
};

template <int Channels, bool IsInt8>
class ConvGroup {
 public:
  using Shared = SharedMemory<Channels, IsInt8>;

  __device__ ConvGroup(const Args& args, Shared& shared, int group)
      : args_(args),
        shared_(shared),
        weights_(shared.weights),
        constants_(shared.constants),
        group_(group) {
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      if (is_point(cell_of(row))) points_ |= 1 << row;
    }
  }

  // `planes` are those of this thread's HostPoint.
  __device__ void run(std::uint32_t planes) {
    store_planes(planes);
    for (int i = 0; i + 1 < args_.conv_count; ++i) {
      const ConvStep& step = args_.convs[i];
      if constexpr (IsInt8) {
        if (step.input == ConvStep::Input::kInner) {
          convolve<int>(step);
          continue;
        }
      }
      convolve<float>(step);
    }
    send_outputs(args_.convs[args_.conv_count - 1]);
  }

 private:
  static constexpr int kInner = Layout{Channels, IsInt8}.inner_start;
  static constexpr int kTrunk = Layout{Channels, IsInt8}.trunk_start;
  static constexpr int kTrunkCells = Layout{Channels, IsInt8}.trunk_cells;
  static constexpr int kTileSteps = Layout{Channels, IsInt8}.tile_steps;
  // A group starts a layer once the one above has started this tile.
  static constexpr int kLead = Channels == 96 && IsInt8 ? 3 : 1;

  // What a thread needs for its four of 16 channels.
  struct Operands {
    float4 scales;
    float4 biases;
    uint2 factors;
    std::uint32_t skips[2][4];
  };

  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ static int first_cell() { return threadIdx.x / 128 * 128 + threadIdx.x / 32 % 4 * 16; }
  // A thread has two rows in each of the group's two products.
  __device__ static int cell_of(int row) {
    return first_cell() + row / 2 * 64 + row % 2 * 8 + lane() / 4;
  }

  __device__ bool is_point(int cell) const {
    const int place = cell / args_.boards_per_block;
    const int pitch = args_.io.width + 1;
    return place % pitch < args_.io.width && place < pitch * args_.io.height;
  }
  __device__ bool has_above() const { return group_ > 0; }
  __device__ bool has_below() const { return group_ + 1 < args_.groups; }
  __device__ std::uint32_t address_of(int unit) const {
    return ptx::shared_address(shared_.tensors) + unit * sizeof(Unit);
  }
  // This lane's row for ldmatrix, in 16 channels of one product of an fp16 tensor.
  __device__ std::uint32_t row_address(int tensor, int run, int product) const {
    return address_of(tensor + lane() / 16 * kTrunkCells + first_cell() + lane() % 16) +
           (2 * run * kTrunkCells + 64 * product) * sizeof(Unit);
  }

  __device__ void store_planes(std::uint32_t planes) const {
    const HostPoint host(args_);
    const bool is_padding = !is_point(threadIdx.x);
    for (int plane = 0; plane < 2 * args_.convs[0].pieces; ++plane) {
      auto* cells = reinterpret_cast<uint4*>(&shared_.tensors[kInner + plane * kGuardedCells]);
      if (host.is_on_strip) cells[host.cell] = ptx::expand_bits(planes >> (8 * plane));
      if (is_padding) cells[threadIdx.x] = {};
    }
    ptx::fence_async_proxy();
    all_groups(args_).wait();
    if (has_above()) may_read_below(group_ - 1).arrive();
  }

  // Starts one tile's products, for the cells from the unit `first` on, and waits for those of the
  // tile before. The compiler runs wgmma one at a time unless these are free of branches.
  template <int Steps, int PlaneCells, class Sum, int N>
  __device__ void multiply_tile(Sum (&sums)[2][N], int first, const ptx::Matrix& weights) const {
    const ptx::Matrix cells =
        ptx::Matrix::at(address_of(0), PlaneCells) + (first + kGroupCells * group_);
    ptx::wgmma_begin();
#pragma unroll
    for (int i = 0; i < 2 * Steps; ++i) {
      const std::uint64_t rows = (cells + (i / 2 * 2 * PlaneCells + i % 2 * 64)).descriptor();
      const std::uint64_t columns = (weights + i / 2 * 4 * N).descriptor();
      if constexpr (std::is_same_v<Sum, int>) {
        ptx::wgmma_unsigned(sums[i % 2], rows, columns);
      } else {
        ptx::wgmma(sums[i % 2], rows, columns);
      }
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>();
  }

  // Returns once the step may store.
  template <int Steps, int PlaneCells, class Sum, int N>
  __device__ void multiply(Sum (&sums)[2][N], const ConvStep& step, int tensor) {
    // A tile in INT8 is so short that the loop's own instructions count, so that loop is unrolled.
    constexpr bool kInInt8 = std::is_same_v<Sum, int>;
    const int taps = kInInt8 ? 9 : step.taps;
    const int pieces = kInInt8 ? 1 : step.pieces;
    const int tiles = taps * pieces;
    const int middle = min(5 * pieces, tiles) - 1;
    const int lead = min(kLead, middle);
    int tap = taps == 9 ? 0 : 4;
    int piece = 0;
#pragma unroll
    for (auto& product : sums) ptx::pin_registers(product);
    may_start(group_).wait();
    int tile = 0;
#pragma unroll(kInInt8 ? 9 : 1)
    do {
      const int first = tensor + args_.tap_offsets[tap] + piece * Steps * 2 * PlaneCells;
      multiply_tile<Steps, PlaneCells>(sums, first, ptx::Matrix::at(weights_.receive(), 2 * N));
      if (tile > 0) weights_.release(2);
      if (tile == lead && has_below()) may_start(group_ + 1).arrive();
      if (tile == middle) {
        if (has_above()) may_store(args_, group_ - 1, step.awaits_vectors).arrive();
        if (has_below()) may_read_below(group_).wait();
      }
      piece = piece + 1 < pieces ? piece + 1 : 0;
      tap += piece == 0 ? 1 : 0;
    } while (++tile < tiles);
    ptx::wgmma_wait<0>();
#pragma unroll
    for (auto& product : sums) ptx::pin_registers(product);
    weights_.release(1);
    if (has_below()) may_store(args_, group_ + 1, step.awaits_vectors).arrive();
    may_store(args_, group_, step.awaits_vectors).wait();
  }

  template <class Sum>
  __device__ void convolve(const ConvStep& step) {
    Sum sums[2][Channels / 2] = {};
    if constexpr (std::is_same_v<Sum, int>) {
      multiply<kTileSteps, kGuardedCells>(sums, step, kInner);
    } else if (step.input == ConvStep::Input::kPlanes) {
      multiply<1, kGuardedCells>(sums, step, kInner);
    } else {
      multiply<kTileSteps, kTrunkCells>(sums, step,
                                        step.input == ConvStep::Input::kInner ? kInner : kTrunk);
    }
    if (step.adds_skip) {
      store<true>(sums, step);
    } else {
      store<false>(sums, step);
    }
    ptx::fence_async_proxy();
    if (has_above()) may_read_below(group_ - 1).arrive();
    if (step.is_pooled) may_pool(args_).arrive();
    constants_.release(1);
  }

  // Each run of 16 channels loads its operands before the run before it stores, which hides the
  // wait.
  template <bool AddsSkip, class Sum>
  __device__ void store(const Sum (&sums)[2][Channels / 2], const ConvStep& step) {
    const ConvConstants<Channels>& constants = constants_.receive_tile();
    const int board = lane() / 4 & (args_.boards_per_block - 1);
    const float* biases = step.has_board_bias ? shared_.board_biases[board] : constants.biases;
    const auto load = [&](int run) {
      const int place = 16 * run + 4 * (lane() % 4);
      Operands operands{*reinterpret_cast<const float4*>(&constants.scales[place]),
                        *reinterpret_cast<const float4*>(&biases[place]),
                        *reinterpret_cast<const uint2*>(&constants.factors[place])};
      if constexpr (AddsSkip) {
        ptx::load_matrices(operands.skips[0], row_address(kTrunk, run, 0));
        ptx::load_matrices(operands.skips[1], row_address(kTrunk, run, 1));
      }
      return operands;
    };
    const bool stores_trunk = step.stores_trunk;
    const bool stores_inner = step.stores_inner;
    Operands operands = load(0);
#pragma unroll
    for (int run = 0; run < Channels / 16; ++run) {
      std::uint32_t values[2][4];
      activate(values[0], &sums[0][8 * run], operands, operands.skips[0]);
      activate(values[1], &sums[1][8 * run], operands, operands.skips[1]);
      const uint2 factors = operands.factors;
      if (run + 1 < Channels / 16) operands = load(run + 1);
      if constexpr (IsInt8) {
        if (stores_trunk) store_halves(values, kTrunk, run);
        if (stores_inner) store_bytes(values, factors, run);
      } else {
        clear_padding(values);
        store_halves(values, stores_trunk ? kTrunk : kInner, run);
      }
    }
  }

  template <class Sum>
  __device__ static void activate(std::uint32_t (&values)[4], const Sum* sums,
                                  const Operands& operands, const std::uint32_t (&skips)[4]) {
    const auto value = [&](int i, float scale, float bias) {
      return std::is_same_v<Sum, int> ? float(sums[i]) * scale + bias : float(sums[i]) + bias;
    };
    const float4& scales = operands.scales;
    const float4& biases = operands.biases;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const __half2 pair = i < 2 ? __floats2half2_rn(value(2 * i, scales.x, biases.x),
                                                     value(2 * i + 1, scales.y, biases.y))
                                 : __floats2half2_rn(value(2 * i, scales.z, biases.z),
                                                     value(2 * i + 1, scales.w, biases.w));
      values[i] = bits_of(__hfma2_relu(pair, __float2half2_rn(1), halves_of(skips[i])));
    }
  }

  __device__ void clear_padding(std::uint32_t (&values)[2][4]) const {
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      const std::uint32_t keep = (points_ >> row & 1) != 0 ? ~0U : 0;
      values[row / 2][row % 2] &= keep;
      values[row / 2][row % 2 + 2] &= keep;
    }
  }

  __device__ void store_halves(const std::uint32_t (&values)[2][4], int tensor, int run) const {
    ptx::store_matrices(row_address(tensor, run, 0), values[0]);
    ptx::store_matrices(row_address(tensor, run, 1), values[1]);
  }

  // From 1,024 on, the steps of fp16 are 1, so adding that leaves the rounded value in the low
  // byte. The limit that cuts it off also clears the padding.
  __device__ void store_bytes(const std::uint32_t (&values)[2][4], uint2 factors, int run) const {
    constexpr std::uint32_t kZeros = 0x64006400;
    constexpr std::uint32_t kLargest = kZeros + 0x10001 * kLargestByte;
    std::uint32_t bytes[4];
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      const __half2 limit = halves_of((points_ >> row & 1) != 0 ? kLargest : kZeros);
      const auto rounded = [&](int i, std::uint32_t factor) {
        const __half2 pair =
            __hfma2(halves_of(values[row / 2][row % 2 + i]), halves_of(factor), halves_of(kZeros));
        return bits_of(__hmin2(pair, limit));
      };
      bytes[row] = __byte_perm(rounded(0, factors.x), rounded(2, factors.y), 0x6420);
    }
    ptx::store_matrices(address_of(kInner + first_cell() + lane() / 16 * 64 + lane() % 16) +
                            run * kGuardedCells * sizeof(Unit),
                        bytes);
  }

  // The outputs pass through the trunk's first plane, which puts them in the host's order.
  __device__ void send_outputs(const ConvStep& step) {
    float sums[2][kOutputColumns / 2] = {};
    multiply<kTileSteps, kTrunkCells>(sums, step, kTrunk);
    const float* biases = &constants_.receive_tile().biases[4 * (lane() % 4)];
    const auto outputs_of = [&](int cell) {
      return reinterpret_cast<float*>(&shared_.tensors[kTrunk + cell]);
    };
    if (2 * (lane() % 4) < kMaxSpatialOutputs) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        outputs_of(cell_of(i / 2))[2 * (lane() % 4) + i % 2] = sums[i / 4][i % 4] + biases[i % 2];
      }
    }
    all_groups(args_).wait();
    const HostPoint host(args_);
    if (!host.is_in_batch) return;
    float* row = args_.io.outputs + std::size_t(host.board) * args_.io.output_floats;
    for (int channel = 0; channel < args_.spatial_outputs; ++channel) {
      row[channel * args_.io.width * args_.io.height + host.point] = outputs_of(host.cell)[channel];
    }
  }

  const Args& args_;
  Shared& shared_;
  WeightRing<typename Shared::Weights> weights_;
  WeightRing<typename Shared::Constants> constants_;
  int group_;
  int points_ = 0;  // A bit for each of this thread's rows that is no padding.
};

}  // namespace kiai::backend::cuda::tower
