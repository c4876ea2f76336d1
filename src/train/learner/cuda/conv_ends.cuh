// What a convolution does to its input on the way into shared memory, and to its sums on the way
// out. Each end fetches before it computes, so that a thread can have several loads under way. A
// thread keeps one pack of channels, and `at` is that pack's index in a tensor.
#pragma once

#include "backend/cuda/kernels/hopper_ptx.cuh"
#include "train/learner/cuda/conv_args.h"
#include "train/learner/cuda/packs.cuh"

namespace kiai::train::step {

// Not __ldg, which ptxas moves down to its first use, so that a thread has one load under way.
// A plain load cannot pass a barrier.
__device__ inline uint4 fetch(const Pack* from) { return *reinterpret_cast<const uint4*>(from); }

// 1 or 0.
__device__ inline unsigned fetch_is_on_board(const Layout& layout, int cell) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(layout.on_board);
  return bytes ? bytes[cell] : 1;
}

struct Fetched {
  uint4 first;
  uint4 second;
  unsigned byte;
};

// The two sums over a batch that batch norm needs.
struct NormSums {
  __device__ void add(Eight values, const Eight& factors) {
    first.add(values);
    values.multiply(factors);
    second.add(values);
  }

  Eight first;
  Eight second;
};

// A run of packs, which the copy engine can bring into the cache.
struct PackRange {
  __device__ void prefetch(const Pack* tensor) const {
    if (tensor) ptx::start_bulk_prefetch(tensor + first, count * kPackBytes);
  }

  int first;
  int count;
};

class EndOfLayerBefore {
 public:
  __device__ EndOfLayerBefore(const ConvArgs& args, int channels, int pack)
      : args_(args.before),
        pack_(pack),
        scale_(Eight::load(args_.terms + kScale * channels + pack * kPackChannels)),
        shift_(Eight::load(args_.terms + kShift * channels + pack * kPackChannels)) {}

  __device__ static void prefetch(const ConvArgs& args, PackRange range) {
    range.prefetch(args.before.input);
    range.prefetch(args.before.skip);
  }

  __device__ Fetched fetch(int cell, int at) const {
    return {step::fetch(args_.input + at), args_.skip ? step::fetch(args_.skip + at) : uint4{},
            fetch_is_on_board(args_.layout, cell)};
  }

  // Only the tile that owns a cell stores it.
  __device__ uint4 compute(const Fetched& fetched, int cell, int at, bool is_own) const {
    Eight x = unpacked(fetched.first);
    x.multiply(scale_);
    x.add(shift_);
    x.add(unpacked(fetched.second));
    if (args_.board_bias) {
      const int row = static_cast<unsigned>(cell) / args_.layout.cells;
      x.add(load(args_.board_bias + row * args_.layout.packs + pack_));
    }
    const unsigned passes = passing_channels(x, args_.has_relu, fetched.byte * kAllChannels);
    const uint4 bits = packed(only(x, passes));
    if (is_own) {
      store(bits, args_.output + at);
      args_.passes[at] = passes;
    }
    return bits;
  }

 private:
  const LayerArgs& args_;
  int pack_;
  Eight scale_;
  Eight shift_;
};

class GradientThroughNorm {
 public:
  __device__ GradientThroughNorm(const ConvGradientArgs& args, int channels, int pack)
      : args_(args), norm_(NormGradient::load(args.terms + pack * kPackChannels, channels)) {}

  __device__ static void prefetch(const ConvGradientArgs& args, PackRange range) {
    range.prefetch(args.output);
    range.prefetch(args.passed_gradient);
  }

  __device__ Fetched fetch(int cell, int at) const {
    return {step::fetch(args_.output + at), step::fetch(args_.passed_gradient + at),
            fetch_is_on_board(args_.before.layout, cell)};
  }

  __device__ uint4 compute(const Fetched& fetched, int /*cell*/, int at, bool is_own) const {
    const Eight gradient = norm_.of_input(unpacked(fetched.first), unpacked(fetched.second));
    const uint4 bits = fetched.byte != 0 ? packed(gradient) : uint4{};
    if (is_own) store(bits, args_.output_gradient + at);
    return bits;
  }

 private:
  const ConvGradientArgs& args_;
  NormGradient norm_;
};

struct OutputWithStatistics {
  __device__ static void prefetch(const ConvArgs& /*args*/, PackRange /*range*/) {}

  __device__ Fetched fetch(int cell, int /*at*/) const {
    return {.byte = fetch_is_on_board(args.before.layout, cell)};
  }

  __device__ void take(const uint4& sums, const Fetched& fetched, int at, NormSums& totals) const {
    store(sums, args.output + at);
    const Eight counted = unpacked(fetched.byte != 0 ? sums : uint4{});
    totals.add(counted, counted);
  }

  const ConvArgs& args;
};

struct GradientOfLayerBefore {
  __device__ static void prefetch(const ConvGradientArgs& args, PackRange range) {
    range.prefetch(args.before.input);
    range.prefetch(args.before.output_gradient);
  }

  __device__ Fetched fetch(int /*cell*/, int at) const {
    const Pack* others = args.before.output_gradient;
    return {step::fetch(args.before.input + at), others ? step::fetch(others + at) : uint4{},
            args.before.passes[at]};
  }

  __device__ void take(const uint4& sums, const Fetched& fetched, int at, NormSums& totals) const {
    Eight gradient = unpacked(sums);
    gradient.add(unpacked(fetched.second));
    gradient = only(gradient, fetched.byte);
    store(gradient, args.before.passed_gradient + at);
    totals.add(gradient, unpacked(fetched.first));
  }

  const ConvGradientArgs& args;
};

}  // namespace kiai::train::step
