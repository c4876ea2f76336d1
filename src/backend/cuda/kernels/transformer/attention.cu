// Attention with a running softmax, so that the scores never leave the registers. Each warp takes
// 16 queries, and the block stages keys and values, turned by RoPE, as [width / 8][point][8].
#include "backend/cuda/kernels/eight.cuh"
#include "backend/cuda/kernels/transformer/attention_args.h"

namespace kiai::backend::cuda::fused {
namespace {

template <int Width>
class AttentionBlock {
 public:
  __device__ explicit AttentionBlock(const AttentionArgs& args)
      : args_(args),
        board_(blockIdx.x / args.heads),
        head_(blockIdx.x % args.heads),
        key_head_(head_ / (args.heads / args.key_heads)),
        shared_(reinterpret_cast<Unit*>(ptx::shared_memory())) {}

  __device__ void run() {
    const int first_query = blockIdx.y * kAttentionQueries;
    stage<kAttentionQueries>(shared_, first_query, head_ * args_.key_width, args_.key_width, true);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Width / 16; ++k) {
      const int row = (2 * k + lane() / 16) * kAttentionQueries + 16 * warp() + lane() % 16;
      ptx::load_matrices(queries_[k], ptx::shared_address(shared_ + row));
    }

    const int keys = (args_.heads + key_head_) * args_.key_width;
    const int values =
        (args_.heads + args_.key_heads) * args_.key_width + key_head_ * args_.value_width;
    const bool has_queries = first_query + 16 * warp() < args_.strip.area();
    for (int first = 0; first < args_.strip.area(); first += kAttentionKeys) {
      __syncthreads();
      stage<kAttentionKeys>(shared_, first, keys, args_.key_width, true);
      stage<kAttentionKeys>(shared_ + kFirstValue, first, values, args_.value_width, false);
      __syncthreads();
      if (!has_queries) continue;
      float scores[kAttentionKeys / 2] = {};
      score(scores);
      weigh(scores, args_.strip.area() - first);
      add_values(scores);
    }
    write(first_query + 16 * warp() + lane() / 4);
  }

 private:
  static constexpr int kPlanes = Width / kUnitChannels;
  static constexpr int kFirstValue = kPlanes * kAttentionKeys;

  __device__ static int warp() { return threadIdx.x / 32; }
  __device__ static int lane() { return threadIdx.x % 32; }

  template <class T>
  __device__ T* unit_at(T* tensor, int channel, int point) const {
    return tensor + channel / kUnitChannels * args_.strip.plane +
           args_.strip.cell_of(board_, point);
  }

  // Up to eight channels from `first` on, then zeros.
  __device__ Eight gather(int first, int count, int point) const {
    if (first % kUnitChannels == 0 && count >= kUnitChannels) {
      return Eight::load(unit_at(args_.input, first, point));
    }
    Eight unit{};
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) {
      if (i >= count) break;
      const auto* halves = reinterpret_cast<const __half*>(unit_at(args_.input, first + i, point));
      unit.values[i] = halves[(first + i) % kUnitChannels];
    }
    return unit;
  }

  __device__ void rotate(Eight& unit, int offset, int point) const {
    const float* frequencies = args_.frequencies + key_head_ * args_.key_width + offset;
    const int y = point / args_.strip.width;
    const int x = point - y * args_.strip.width;
#pragma unroll
    for (int i = 0; i < kUnitChannels; i += 2) {
      if (offset + i >= args_.key_width) break;
      const float angle = frequencies[i] * x + frequencies[i + 1] * y;
      const float u = unit.values[i];
      const float v = unit.values[i + 1];
      unit.values[i] = u * __cosf(angle) - v * __sinf(angle);
      unit.values[i + 1] = u * __sinf(angle) + v * __cosf(angle);
    }
  }

  template <int Points>
  __device__ void stage(Unit* to, int first_point, int first_channel, int width, bool turns) const {
#pragma unroll 1
    for (int i = threadIdx.x; i < kPlanes * Points; i += kAttentionThreads) {
      const int point = first_point + i % Points;
      const int offset = i / Points * kUnitChannels;
      Eight unit{};
      if (point < args_.strip.area()) {
        unit = gather(first_channel + offset, width - offset, point);
        if (turns && args_.frequencies) rotate(unit, offset, point);
      }
      unit.store(to + i);
    }
  }

  __device__ void score(float (&scores)[kAttentionKeys / 2]) const {
#pragma unroll
    for (int key = 0; key < kAttentionKeys; key += 16) {
#pragma unroll
      for (int k = 0; k < Width / 16; ++k) {
        const int row =
            (2 * k + lane() / 8 % 2) * kAttentionKeys + key + lane() / 16 * 8 + lane() % 8;
        std::uint32_t b[4];
        ptx::load_matrices(b, ptx::shared_address(shared_ + row));
        ptx::mma(&scores[key / 2], queries_[k], b[0], b[1]);
        ptx::mma(&scores[key / 2 + 4], queries_[k], b[2], b[3]);
      }
    }
  }

  // Turns scores into weights relative to the best so far, and rescales what came before.
  __device__ void weigh(float (&scores)[kAttentionKeys / 2], int keys) {
    const float scale = rsqrtf(args_.key_width);
    float best[2] = {best_[0], best_[1]};
#pragma unroll
    for (int i = 0; i < kAttentionKeys / 2; ++i) {
      scores[i] = i / 4 * 8 + lane() % 4 * 2 + i % 2 < keys ? scores[i] * scale : -INFINITY;
      best[i / 2 % 2] = fmaxf(best[i / 2 % 2], scores[i]);
    }
    float decay[2];
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      best[row] = ptx::max_of_lanes<4>(best[row]);
      decay[row] = __expf(best_[row] - best[row]);
      best_[row] = best[row];
      total_[row] *= decay[row];
    }
#pragma unroll
    for (int i = 0; i < Width / 2; ++i) sums_[i] *= decay[i / 2 % 2];
#pragma unroll
    for (int i = 0; i < kAttentionKeys / 2; ++i) {
      scores[i] = __expf(scores[i] - best[i / 2 % 2]);
      total_[i / 2 % 2] += scores[i];
    }
  }

  __device__ void add_values(const float (&weights)[kAttentionKeys / 2]) {
#pragma unroll
    for (int key = 0; key < kAttentionKeys; key += 16) {
      const auto pair = [&](int i) {
        return ptx::pack_halves(weights[key / 2 + i], weights[key / 2 + i + 1]);
      };
      const std::uint32_t a[4] = {pair(0), pair(2), pair(4), pair(6)};
#pragma unroll
      for (int plane = 0; plane < kPlanes; ++plane) {
        const int row = kFirstValue + plane * kAttentionKeys + key + lane() % 16;
        std::uint32_t b[2];
        ptx::load_transposed(b, ptx::shared_address(shared_ + row));
        ptx::mma(&sums_[4 * plane], a, b[0], b[1]);
      }
    }
  }

  __device__ void write(int first_point) const {
    const int first = head_ * args_.value_width;
    const int end = first + args_.value_width;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const float share = __fdividef(1, ptx::sum_of_lanes<4>(total_[row]));
      const int point = first_point + 8 * row;
      if (point >= args_.strip.area()) continue;
      const auto half_at = [&](int channel) {
        return reinterpret_cast<__half*>(unit_at(args_.output, channel, point)) +
               channel % kUnitChannels;
      };
#pragma unroll
      for (int plane = 0; plane < kPlanes; ++plane) {
        const int channel = first + plane * kUnitChannels + lane() % 4 * 2;
        const float low = sums_[4 * plane + 2 * row] * share;
        const float high = sums_[4 * plane + 2 * row + 1] * share;
        if (channel % 2 == 0 && channel + 1 < end) {
          *reinterpret_cast<std::uint32_t*>(half_at(channel)) = ptx::pack_halves(low, high);
          continue;
        }
        if (channel < end) *half_at(channel) = low;
        if (channel + 1 < end) *half_at(channel + 1) = high;
      }
      if (head_ + 1 < args_.heads) continue;
      for (int channel = end + lane() % 4; channel < padded_channels(end); channel += 4) {
        *half_at(channel) = 0.0F;
      }
    }
  }

  const AttentionArgs& args_;
  int board_;
  int head_;
  int key_head_;
  Unit* shared_;
  std::uint32_t queries_[Width / 16][4];
  float sums_[Width / 2] = {};
  // For this lane's two rows.
  float best_[2] = {-INFINITY, -INFINITY};
  float total_[2] = {};
};

}  // namespace

#define KIAI_ATTENTION_KERNEL(name, width)                        \
  extern "C" __global__ void __launch_bounds__(kAttentionThreads) \
      name(const __grid_constant__ AttentionArgs args) {          \
    ptx::wait_for_previous_kernel();                              \
    ptx::let_next_kernel_start();                                 \
    AttentionBlock<width>(args).run();                            \
  }
KIAI_ATTENTION_KERNELS(KIAI_ATTENTION_KERNEL)

}  // namespace kiai::backend::cuda::fused
