// Attention for heads of 32, where the exponentials take longer than the products. So a score costs
// one exponential, one addition and half a conversion, and nothing else.
//
// A softmax needs no exact maximum, only a base that keeps its weights within fp16. Each query
// takes one from its first keys, and the products start from minus that base. Only if later weights
// come near overflow does the warp raise its bases and weigh those keys again.
#pragma once

#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"

namespace kiai::backend::cuda::fused {

// A head's keys and then its values, as [channel / 8][point] units.
class HeadMemory {
 public:
  static constexpr int kPlanes = kChainHeadWidth / kUnitChannels;

  template <int Threads = kGroupKeys>
  __device__ static void start_loading(const Strip& strip, int board, const Unit* keys,
                                       const Unit* values) {
    Unit* shared = reinterpret_cast<Unit*>(ptx::shared_memory());
#pragma unroll 1
    for (int point = threadIdx.x; point < kKeyGroups * kGroupKeys; point += Threads) {
      const int cell = strip.cell_of(board, point);
#pragma unroll
      for (int plane = 0; plane < 2 * kPlanes; ++plane) {
        Unit* to = shared + plane * kMostKeys + point;
        const Unit* from = (plane < kPlanes ? keys : values) + plane % kPlanes * strip.plane;
        if (point < strip.area()) {
          ptx::start_copy(ptx::shared_address(to), from + cell);
        } else if (point < kMostKeys) {
          *to = {};
        }
      }
      ptx::commit_copies();
    }
  }

  // By the whole block, before it first reads that group.
  __device__ static void await(int group) {
    ptx::wait_for_copies_but<kKeyGroups - 1>(kKeyGroups - 1 - group);
    __syncthreads();
  }

  __device__ static std::uint32_t address(int plane, int key) {
    return ptx::shared_address(ptx::shared_memory()) + (plane * kMostKeys + key) * sizeof(Unit);
  }
};

// One warp's queries, with mma.sync. Sums are laid out as in conv_sums.cuh.
template <int Fragments>
class Queries {
 public:
  static constexpr int kQueries = 16 * Fragments;

  __device__ Queries(const Strip& strip, int board, const Unit* queries, int first_point)
      : strip_(strip),
        board_(board),
        first_point_(first_point),
        keys_(HeadMemory::address(lane() / 8, lane() % 8)),
        values_(HeadMemory::address(kPlanes + lane() / 16, lane() % 16)) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Unit* unit = queries + strip.cell_of(board, min(point(row), strip.area() - 1));
#pragma unroll
      for (int plane = 0; plane < kPlanes; ++plane) {
        queries_[row / 2][plane / 2][plane % 2 * 2 + row % 2] =
            unit[plane * strip.plane].pairs[lane() % 4];
      }
    }
  }

  __device__ void attend(bool awaits_keys) {
    int key = 0;
#pragma unroll 1
    for (int group = 0; group * kGroupKeys < strip_.area(); ++group) {
      if (awaits_keys) HeadMemory::await(group);
      if (group == 0) move_bases(0, -INFINITY);
      const int end = min(strip_.area(), (group + 1) * kGroupKeys);
#pragma unroll 1
      for (; key + kKeys <= end; key += kKeys) {
        add_keys<kKeys>(key);
      }
    }
    add_last_keys(key);
  }

  __device__ void write(Unit* output, bool deals_channels) const {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const float share = __fdividef(1, ptx::sum_of_lanes<4>(totals_[row]));
      if (point(row) >= strip_.area()) continue;
      Unit* unit = output + strip_.cell_of(board_, point(row));
      Unit own;
#pragma unroll
      for (int plane = 0; plane < kPlanes; ++plane) {
        const float* pair = &sums_[row / 2][4 * plane + 2 * (row % 2)];
        own.pairs[plane] = ptx::pack_halves(pair[0] * share, pair[1] * share);
        if (!deals_channels) unit[plane * strip_.plane].pairs[lane() % 4] = own.pairs[plane];
      }
      if (deals_channels) unit[lane() % 4 * strip_.plane] = own;
    }
  }

 protected:
  static constexpr int kPlanes = HeadMemory::kPlanes;
  static constexpr int kRows = 2 * Fragments;
  // At a time. Only the last steps, which are shorter, may reach past the board.
  static constexpr int kKeys = 64 / Fragments;
  static constexpr int kLastKeys = 16;
  // A new base gives the best key so far the weight 2^-4, which leaves fp16 room on both sides.
  static constexpr float kHeadroom = 4;
  static constexpr float kLargestWeight = 60'000;

  __device__ static int lane() { return threadIdx.x % 32; }
  __device__ int point(int row) const { return first_point_ + 8 * row + lane() / 4; }

  template <int Keys>
  __device__ void add_keys(int first_key) {
    float scores[Fragments][Keys / 2];
    score<Keys>(scores, first_key);
    weigh<Keys>(scores, first_key);
    add_values(scores, first_key);
  }

  __device__ void add_last_keys(int key) {
#pragma unroll 1
    for (; key < strip_.area(); key += kLastKeys) add_keys<kLastKeys>(key);
  }

  // Turns scores into weights that fit in fp16, and adds them to the totals.
  template <int Keys>
  __device__ void weigh(float (&scores)[Fragments][Keys / 2], int first_key) {
    float totals[kRows];
    if (__any_sync(ptx::kAllLanes, exponentiate(scores, totals) > kLargestWeight)) [[unlikely]] {
#pragma unroll 1
      for (int key = 0; key < Keys; key += kLastKeys) move_bases(first_key + key, 0);
      score<Keys>(scores, first_key);
      exponentiate(scores, totals);
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) totals_[row] += totals[row];
  }

  // Scores less their bases.
  template <int Keys>
  __device__ void score(float (&scores)[Fragments][Keys / 2], int first_key) const {
#pragma unroll
    for (int key = 0; key < Keys; key += 8) {
      std::uint32_t b[4];
      ptx::load_matrices(b, keys_ + (first_key + key) * sizeof(Unit));
#pragma unroll
      for (int m = 0; m < Fragments; ++m) {
        float* sums = &scores[m][key / 2];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const bool is_past =
              Keys == kLastKeys && first_key + key + lane() % 4 * 2 + i % 2 >= strip_.area();
          sums[i] = is_past ? -INFINITY : minus_bases_[2 * m + i / 2];
        }
        ptx::mma(sums, queries_[m][0], b[0], b[1]);
        ptx::mma(sums, queries_[m][1], b[2], b[3]);
      }
    }
  }

  // Turns scores into weights, and returns a bound on this lane's.
  template <int N>
  __device__ static float exponentiate(float (&scores)[Fragments][N], float (&totals)[kRows]) {
    float bound = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
#pragma unroll
      for (int i = 0; i < N / 2; ++i) {
        float& score = scores[row / 2][i / 2 * 4 + row % 2 * 2 + i % 2];
        score = exp2f(score);
        totals[row] = i == 0 ? score : totals[row] + score;
      }
      bound = fmaxf(bound, totals[row]);
    }
    return bound;
  }

  // Moves each base to suit one short step of keys, and shrinks what was summed so far to match.
  __device__ void move_bases(int first_key, float least_rise) {
    float scores[Fragments][kLastKeys / 2];
    score<kLastKeys>(scores, first_key);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      float best = least_rise - kHeadroom;
#pragma unroll
      for (int i = 0; i < kLastKeys / 4; ++i) {
        best = fmaxf(best, scores[row / 2][i / 2 * 4 + row % 2 * 2 + i % 2]);
      }
      const float rise = ptx::max_of_lanes<4>(best) + kHeadroom;
      const float decay = exp2f(-fmaxf(rise, 0));
      minus_bases_[row] -= rise;
      totals_[row] *= decay;
#pragma unroll
      for (int i = 0; i < 2 * kPlanes; ++i)
        sums_[row / 2][i / 2 * 4 + row % 2 * 2 + i % 2] *= decay;
    }
  }

  template <int N>
  __device__ void add_values(const float (&weights)[Fragments][N], int first_key) {
#pragma unroll
    for (int k = 0; k < N / 8; ++k) {
      std::uint32_t a[Fragments][4];
#pragma unroll
      for (int m = 0; m < Fragments; ++m) ptx::pack_operand(a[m], &weights[m][8 * k]);
#pragma unroll
      for (int plane = 0; plane < kPlanes; plane += 2) {
        std::uint32_t b[4];
        ptx::load_transposed(b, values_ + (plane * kMostKeys + first_key + 16 * k) * sizeof(Unit));
#pragma unroll
        for (int m = 0; m < Fragments; ++m) {
          ptx::mma(&sums_[m][4 * plane], a[m], b[0], b[1]);
          ptx::mma(&sums_[m][4 * plane + 4], a[m], b[2], b[3]);
        }
      }
    }
  }

  const Strip& strip_;
  int board_;
  int first_point_;
  // Where this lane points ldmatrix, for the first key.
  std::uint32_t keys_;
  std::uint32_t values_;
  std::uint32_t queries_[Fragments][2][4];
  float sums_[Fragments][kChainHeadWidth / 2] = {};
  float minus_bases_[kRows] = {};
  float totals_[kRows] = {};  // This lane's share.
};

// The head that a block takes. Boards go in reverse, because the chain before wrote the last ones
// last and the next reads the first ones first. Both then start with what is still in the cache.
struct Head {
  __device__ explicit Head(const ChainAttentionArgs& args)
      : board(args.strip.boards - 1 - blockIdx.x / args.heads) {
    const std::ptrdiff_t first = blockIdx.x % args.heads * HeadMemory::kPlanes * args.strip.plane;
    const std::ptrdiff_t all_heads = args.heads * HeadMemory::kPlanes * args.strip.plane;
    queries = args.input + first;
    keys = queries + all_heads;
    values = keys + all_heads;
    output = args.output + first;
  }

  int board;
  const Unit* queries = nullptr;
  const Unit* keys = nullptr;
  const Unit* values = nullptr;
  Unit* output = nullptr;
};

template <class Memory, class WarpQueries>
__device__ void attend_to_head(const ChainAttentionArgs& args) {
  const Strip& strip = args.strip;
  const Head head(args);
  ptx::wait_for_previous_kernel();
  ptx::let_next_kernel_start();
  Memory::start_loading(strip, head.board, head.keys, head.values);

  // A warp without queries goes on with its block, for the barriers and for wgmma.
  constexpr int kBlockQueries = kChainAttentionWarps * WarpQueries::kQueries;
  const int first_round = blockIdx.y * kBlockQueries;
#pragma unroll 1
  for (int round = first_round; round < strip.area(); round += gridDim.y * kBlockQueries) {
    WarpQueries queries(strip, head.board, head.queries,
                        round + threadIdx.x / 32 * WarpQueries::kQueries);
    queries.attend(round == first_round);
    queries.write(head.output, args.deals_channels);
  }
}

}  // namespace kiai::backend::cuda::fused
