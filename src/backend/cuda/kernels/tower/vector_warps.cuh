// The three warps of the tower kernel that run the pools and dense layers. A board bias is needed
// only once its convolution's products have ended, so in the tower they delay nothing.
#pragma once

#include "backend/cuda/kernels/tower/conv_group.cuh"

namespace kiai::backend::cuda::tower {

// Each thread has `Loads` loads of weights under way at a time.
template <int Channels, bool IsInt8, int Loads>
class VectorWarps {
 public:
  __device__ VectorWarps(const Args& args, SharedMemory<Channels, IsInt8>& shared, int warp)
      : args_(args), shared_(shared), warp_(warp) {}

  __device__ void run() const {
    load_globals();
    for (int i = 0; i < args_.vector_step_count; ++i) {
      const VectorStep& step = args_.vector_steps[i];
      all_vector_warps().wait();
      if (step.kind == VectorStep::Kind::kPool) {
        may_pool(args_).wait();
#pragma unroll 1
        for (int run = warp_; run < Channels / 16; run += kWarps) pool(step, run);
      } else {
#pragma unroll 1
        for (int run = warp_; 16 * run < step.outputs; run += kWarps) dense(step, run);
      }
      if (!step.is_awaited) continue;
      for (int group = 0; group < args_.groups; ++group) may_store(args_, group, true).arrive();
    }
  }

 private:
  static constexpr int kWarps = kVectorThreads / 32;

  __device__ static int thread() { return threadIdx.x - kCells; }
  __device__ static int lane() { return threadIdx.x % 32; }

  __device__ __half* vectors_of(int board) const {
    return reinterpret_cast<__half*>(shared_.vectors[board]);
  }

  __device__ void load_globals() const {
    constexpr int kHidden = Layout{Channels, IsInt8}.hidden_start;
    const int count = args_.io.global_count;
#pragma unroll 1
    for (int i = thread(); i < kMaxBoards * ((count + 15) / 16 * 16); i += kVectorThreads) {
      const int board = i % kMaxBoards;
      const int global = i / kMaxBoards;
      vectors_of(board)[kHidden + global] =
          is_in_batch(board) && global < count
              ? args_.io.globals[(first_board(args_) + board) * count + global]
              : 0.0F;
    }
  }

  __device__ bool is_in_batch(int board) const {
    return board < args_.boards_per_block && first_board(args_) + board < args_.io.boards;
  }

  // Calls `take` with this lane's word in every eighth cell of a plane of the inner tensor.
  template <class Take>
  __device__ void for_each_word(int plane, const Take& take) const {
    constexpr int kInner = Layout{Channels, IsInt8}.inner_start;
    const std::uint32_t first =
        ptx::shared_address(&shared_.tensors[kInner + plane * kGuardedCells + lane()]);
#pragma unroll 1
    for (int group = 0; group < args_.groups; ++group) {
      constexpr int kAtOnce = Loads > 4 ? 4 : 2;
#pragma unroll 1
      for (int cell = group * kGroupCells; cell < (group + 1) * kGroupCells; cell += 32 * kAtOnce) {
        std::uint32_t words[kAtOnce][4];
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          ptx::load_matrices(words[i], first + (cell + 32 * i) * sizeof(Unit));
        }
#pragma unroll
        for (int i = 0; i < 4 * kAtOnce; ++i) take(words[i / 4][i % 4]);
      }
    }
  }

  // The input comes from a ReLU, so the zeros of the padding change neither sum nor maximum.
  __device__ void pool(const VectorStep& step, int run) const {
    float sums[4] = {};
    float maxima[4] = {};
    if constexpr (IsInt8) {
      const float4 steps =
          __ldg(reinterpret_cast<const float4*>(args_.constants + step.first_unit) + 4 * run +
                lane() % 4);
      // The even and the odd bytes, in 16 bits each.
      std::uint32_t totals[2] = {};
      std::uint32_t largest[2] = {};
      for_each_word(run, [&](std::uint32_t word) {
#pragma unroll
        for (int odd = 0; odd < 2; ++odd) {
          const std::uint32_t pair = __byte_perm(word, 0, odd == 0 ? 0x4240 : 0x4341);
          totals[odd] += pair;
          largest[odd] = __vmaxu2(largest[odd], pair);
        }
      });
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const float size = i == 0 ? steps.x : i == 1 ? steps.y : i == 2 ? steps.z : steps.w;
        sums[i] = size * float(totals[i % 2] >> (i / 2 * 16) & 0xffff);
        maxima[i] = size * float(largest[i % 2] >> (i / 2 * 16) & 0xffff);
      }
    } else {
#pragma unroll
      for (int i = 0; i < 4; i += 2) {
        for_each_word(2 * run + i / 2, [&](std::uint32_t word) {
          const float2 pair = ptx::unpack_halves(word);
          sums[i] += pair.x;
          sums[i + 1] += pair.y;
          maxima[i] = fmaxf(maxima[i], pair.x);
          maxima[i + 1] = fmaxf(maxima[i + 1], pair.y);
        });
      }
    }
    store_pooled(sums, maxima, run);
  }

  __device__ void store_pooled(float (&sums)[4], float (&maxima)[4], int run) const {
#pragma unroll 1
    for (int other = 4 * args_.boards_per_block; other < 32; other *= 2) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        sums[i] += __shfl_xor_sync(ptx::kAllLanes, sums[i], other);
        maxima[i] = fmaxf(maxima[i], __shfl_xor_sync(ptx::kAllLanes, maxima[i], other));
      }
    }
    if (lane() / 4 >= kMaxBoards) return;
    __half* pooled = vectors_of(lane() / 4) + 16 * run + 2 * (lane() % 4);
    const float share = __fdividef(1, float(args_.io.width * args_.io.height));
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int channel = i / 2 * 8 + i % 2;
      pooled[channel] = sums[i] * share;
      pooled[Channels + channel] = sums[i] * share * args_.io.pool_size_factor;
      pooled[2 * Channels + channel] = maxima[i];
    }
  }

  // A round waits for the second-level cache only once, so it takes as many steps as it can.
  template <int Round>
  __device__ static void multiply(float (&sums)[4], const uint4* weights, const uint2* inputs,
                                  int steps) {
#pragma unroll 1
    for (; steps >= Round; steps -= Round, weights += 32 * Round, inputs += 4 * Round) {
      uint4 loaded[Round];
#pragma unroll
      for (int i = 0; i < Round; ++i) loaded[i] = weights[32 * i];
      __syncwarp();  // Or the compiler would save registers by moving each load to its use.
#pragma unroll
      for (int i = 0; i < Round; ++i) {
        const uint2 input = inputs[4 * i];
        ptx::mma(sums, {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w}, input.x, input.y);
      }
    }
    if constexpr (Round > 1) multiply<(Round + 1) / 3>(sums, weights, inputs, steps);
  }

  // Sixteen outputs are mma's rows, and the boards its columns. A lane has four adjacent inputs.
  __device__ void dense(const VectorStep& step, int run) const {
    const int output = 16 * run + lane() / 4;
    const Unit* constants = args_.constants + step.first_unit;
    const float* biases = reinterpret_cast<const float*>(constants) + output;
    const uint4* weights = reinterpret_cast<const uint4*>(constants) +
                           (step.outputs + 15) / 16 * 4 + run * step.depth_steps * 32 + lane();
    const uint2* inputs =
        reinterpret_cast<const uint2*>(vectors_of(lane() / 4 % kMaxBoards) + step.input) +
        lane() % 4;
    float sums[4] = {__ldg(biases), __ldg(biases), __ldg(biases + 8), __ldg(biases + 8)};
    multiply<Loads>(sums, weights, inputs, step.depth_steps);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int board = 2 * (lane() % 4) + i % 2;
      if (board < kMaxBoards) store(step, board, output + i / 2 * 8, sums[i]);
    }
  }

  __device__ void store(const VectorStep& step, int board, int output, float sum) const {
    const float value = step.relu ? ptx::relu(sum) : sum;
    if (step.kind == VectorStep::Kind::kHidden) {
      vectors_of(board)[step.output + output] = value;
    } else if (step.kind == VectorStep::Kind::kBoardBias) {
      shared_.board_biases[board][place_of(output)] = value;
    } else if (output < step.outputs && is_in_batch(board)) {
      const std::size_t rows = first_board(args_) + board + 1;
      args_.io.outputs[rows * args_.io.output_floats - step.outputs + output] = value;
    }
  }

  const Args& args_;
  SharedMemory<Channels, IsInt8>& shared_;
  int warp_;
};

}  // namespace kiai::backend::cuda::tower
