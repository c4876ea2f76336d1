// The trainer's convolutions for Hopper. Batch norm needs the whole batch between two of them, so
// each one ends the layer before as it loads, and sums its own statistics as it stores. A layer
// then crosses memory once in each direction, and does so while the tensor cores work.
//
// A tile is filled, multiplied, and drained. Its sums take the place of its input in shared memory,
// so the warps that move tiles have their registers free for loads.
#include "train/learner/cuda/conv_ends.cuh"
#include "train/learner/cuda/tiles.cuh"

namespace kiai::train::step {
namespace {

enum GroupBarrier : std::uint8_t { kMultipliersBarrier = 1, kMoversBarrier };

// What the three kinds of warp agree on. A block's tiles count from 0, and so do the places of
// the cells in a tile.
template <int Inputs, int Outputs, int Side>
struct BlockTiles {
  static constexpr ConvShape kShape{Inputs, Outputs, Side};
  static constexpr int kInputs = Inputs;
  static constexpr int kOutputs = Outputs;
  static constexpr int kSide = Side;
  static constexpr int kFragments = kShape.fragments();
  static constexpr int kCells = kShape.tile_cells();
  static constexpr int kHalo = kShape.halo();
  static constexpr int kCellBytes = kShape.cell_bytes();
  static constexpr int kStagePacks = kShape.tile_bytes() / kPackBytes;
  static constexpr int kZerosStart = kShape.zeros_start();
  static constexpr int kWeightsStart = kShape.weights_start();
  static constexpr int kWeightPacks = kShape.weight_packs();
  static constexpr int kWeightStages = kShape.weight_stages();
  static constexpr int kWeightStagePacks = kShape.weight_stage_packs();
  static constexpr int kStepPacks = kShape.step_packs();
  static constexpr bool kKeepsWeights = kShape.keeps_weights();

  // A thread starts with 128 registers. Those that multiply keep what their sums need, and the
  // movers have the rest for loads.
  static constexpr int kMultipliersRegisters = kFragments * Outputs / 2 + 48;
  static constexpr int kMoversRegisters = 256 - kMultipliersRegisters;

  __device__ static StageRing ring() { return {ConvShape::kTileStages, kStagePacks}; }
  __device__ static StageRing weight_ring() {
    return {kWeightStages, kWeightStagePacks, kWeightsStart};
  }

  __device__ int last_of_batch() const { return (args.canvas.cells - 1) / kCells; }
  __device__ bool has(int tile) const {
    return static_cast<int>(blockIdx.x + tile * gridDim.x) <= last_of_batch();
  }
  __device__ int first_cell(int tile) const {
    const int number = blockIdx.x + tile * gridDim.x;
    return (args.starts_at_end ? last_of_batch() - number : number) * kCells;
  }
  __device__ int end_cell(int tile) const {
    return min(first_cell(tile) + kCells, args.canvas.cells);
  }

  const ConvTiles& args;
};

template <class Tiles>
__device__ void stream_weights(const Tiles& tiles) {
  constexpr int kBytes = Tiles::kWeightStagePacks * kPackBytes;
  StageRing ring = Tiles::weight_ring();
  for (int tile = 0; Tiles::kKeepsWeights ? tile == 0 : tiles.has(tile); ++tile) {
#pragma unroll 1
    for (int first = 0; first < Tiles::kWeightPacks; first += Tiles::kWeightStagePacks) {
      ring.wait_until_free();
      ptx::expect_bytes(ring.arrived(), kBytes);
      ptx::start_bulk_copy(ring.stage(), tiles.args.weights + first, kBytes, ring.arrived());
      ring.advance();
    }
  }
}

template <class Tiles, class Source, class Sink, class Args>
class Mover {
 public:
  __device__ explicit Mover(const Args& args) : args_(args), tiles_{args.tiles} {}

  // A stage is drained just before it is filled again. Meanwhile the cache fetches for what is
  // next.
  __device__ void run() {
    constexpr int kLag = ConvShape::kTileStages;
    for (int tile = 0; tiles_.has(max(tile - kLag, 0)); ++tile, ring_.advance()) {
      prefetch<Source, Tiles::kInputs>(tile);
      if (tile >= kLag) {
        ring_.wait_until_free();
        drain(tile - kLag);
        ptx::sync_threads(kMoversBarrier, kThreadCount);
      }
      if (tile + 1 >= kLag) prefetch<Sink, Tiles::kOutputs>(tile + 1 - kLag);
      if (tiles_.has(tile)) fill(tile);
    }
    store_totals();
  }

 private:
  static constexpr int kThreadCount = 32 * kMovingWarps;
  // The cells that a thread fetches at once. Each takes 9 registers.
  static constexpr int kMostAtOnce = Tiles::kMoversRegisters < 96 ? 4 : 6;

  // A thread keeps one pack of a tensor with so many channels, and takes every so many cells.
  template <int Channels, int AtOnce>
  struct Share {
    static constexpr int kPacks = Channels / kPackChannels;
    static constexpr int kLanes = kThreadCount / kPacks;

    __device__ static int pack() { return thread() % kPacks; }
    __device__ static int lane() { return thread() / kPacks; }

    // visit(what `end` has fetched, the cell, its pack's index)
    template <class End, class Visit>
    __device__ static void for_cells(const End& end, int first, int after, Visit visit) {
#pragma unroll 1
      for (; first < after; first += AtOnce * kLanes) {
        const int own = lane() < kLanes ? first + lane() : after;
        Fetched fetched[AtOnce];
#pragma unroll
        for (int i = 0; i < AtOnce; ++i) {
          const int cell = min(own + i * kLanes, after - 1);
          fetched[i] = end.fetch(cell, cell * kPacks + pack());
        }
        __syncwarp();  // See fetch.
#pragma unroll
        for (int i = 0; i < AtOnce; ++i) {
          const int cell = own + i * kLanes;
          if (cell < after) visit(fetched[i], cell, cell * kPacks + pack());
        }
      }
    }
  };
  using InputShare = Share<Tiles::kInputs, kMostAtOnce - (Tiles::kMoversRegisters < 128 ? 1 : 0)>;
  using OutputShare = Share<Tiles::kOutputs, kMostAtOnce>;

  __device__ static int thread() { return threadIdx.x - 32 * kMultiplyingWarps; }

  __device__ uint4& in_stage(int place, int pack) const {
    return reinterpret_cast<uint4*>(ring_.stage_memory() + place * Tiles::kCellBytes)[pack];
  }

  template <class End, int Channels>
  __device__ void prefetch(int tile) const {
    if (thread() != 0 || !tiles_.has(tile)) return;
    constexpr int kPacks = Channels / kPackChannels;
    const int first = tiles_.first_cell(tile);
    End::prefetch(args_, {first * kPacks, (tiles_.end_cell(tile) - first) * kPacks});
  }

  __device__ void fill(int tile) {
    const Source source(args_, Tiles::kInputs, InputShare::pack());
    const int first = tiles_.first_cell(tile);
    InputShare::for_cells(source, max(first - Tiles::kHalo, 0),
                          min(first + Tiles::kCells + Tiles::kHalo, tiles_.args.canvas.cells),
                          [&](const Fetched& fetched, int cell, int at) {
                            const bool is_own = static_cast<unsigned>(cell - first) < Tiles::kCells;
                            in_stage(cell - first + Tiles::kHalo, InputShare::pack()) =
                                source.compute(fetched, cell, at, is_own);
                          });
    arrive_as_warp(ring_.arrived());
  }

  __device__ void drain(int tile) {
    const Sink sink{args_};
    const int first = tiles_.first_cell(tile);
    OutputShare::for_cells(sink, first, tiles_.end_cell(tile),
                           [&](const Fetched& fetched, int cell, int at) {
                             const uint4 sums = in_stage(cell - first, OutputShare::pack());
                             sink.take(sums, fetched, at, totals_);
                           });
  }

  // Once every stage is drained.
  __device__ void store_totals() const {
    constexpr int kCount = 2 * Tiles::kOutputs;
    auto* of_lanes = reinterpret_cast<float*>(ring_.stage_memory());
    if (OutputShare::lane() < OutputShare::kLanes) {
      float* own = of_lanes + OutputShare::lane() * kCount + OutputShare::pack() * kPackChannels;
#pragma unroll
      for (int i = 0; i < kPackChannels; ++i) {
        own[i] = totals_.first.values[i];
        own[i + Tiles::kOutputs] = totals_.second.values[i];
      }
    }
    ptx::sync_threads(kMoversBarrier, kThreadCount);
#pragma unroll 1
    for (int i = thread(); i < kCount; i += kThreadCount) {
      float total = 0;
      for (int lane = 0; lane < OutputShare::kLanes; ++lane) total += of_lanes[lane * kCount + i];
      tiles_.args.partial_sums[blockIdx.x * kCount + i] = total;
    }
  }

  const Args& args_;
  Tiles tiles_;
  StageRing ring_ = Tiles::ring();
  NormSums totals_{};
};

template <class Tiles>
class Multiplier {
 public:
  __device__ Multiplier(const ConvTiles& args, int warp)
      : tiles_{args}, first_place_((warp / 4 * kFragments * 4 + warp % 4) * 16) {}

  __device__ void run() {
    if (Tiles::kKeepsWeights) weights_.wait_until_full();
    for (int tile = 0; tiles_.has(tile); ++tile, ring_.advance()) {
      Sums sums = {};
      multiply(sums, tiles_.first_cell(tile));
      ptx::sync_threads(kMultipliersBarrier, 32 * kMultiplyingWarps);
      store(sums);
      arrive_as_warp(ring_.consumed());
    }
  }

 private:
  static constexpr int kFragments = Tiles::kFragments;
  static constexpr int kSide = Tiles::kSide;
  static constexpr int kTapSteps = Tiles::kInputs / ConvShape::kStepDepth;

  using Sums = float[kFragments][Tiles::kOutputs / 2];

  // Each lane gives ldmatrix the address of one cell. So a tap costs only an offset, and boards
  // need no border. Places past the batch's end hold anything, and nobody reads their sums.
  __device__ void multiply(Sums& sums, int first_cell) {
    const Canvas& canvas = tiles_.args.canvas;
    const int place = first_place_ + threadIdx.x % 16;
    const std::uint32_t zeros = ptx::shared_address(ptx::shared_memory()) + Tiles::kZerosStart;
    const std::uint32_t centre = ring_.stage() + (Tiles::kHalo + place) * Tiles::kCellBytes +
                                 threadIdx.x % 32 / 16 * kPackBytes;
    unsigned taps = 0;  // Half a word for each fragment.
#pragma unroll
    for (int m = 0; m < kFragments; ++m) {
      taps |= (kSide == 1 ? 1 : taps_on_canvas(canvas, first_cell + place + 64 * m)) << 16 * m;
      ptx::pin_registers(sums[m]);
    }
    ring_.wait_until_full();
#pragma unroll 1
    for (int tap = 0; tap < kSide * kSide; ++tap) {
      const int offset = (tap / kSide - kSide / 2) * canvas.width + tap % kSide - kSide / 2;
      std::uint32_t rows[kFragments];
#pragma unroll
      for (int m = 0; m < kFragments; ++m) {
        rows[m] = address_or_zeros(taps >> (16 * m + tap) & 1,
                                   centre + (offset + 64 * m) * Tiles::kCellBytes, zeros);
      }
#pragma unroll
      for (int step = 0; step < kTapSteps; ++step) multiply_step(sums, rows, tap, step);
    }
#pragma unroll
    for (auto& fragment : sums) ptx::pin_registers(fragment);
  }

  // It waits for its products, while the other group keeps the tensor cores busy.
  __device__ void multiply_step(Sums& sums, const std::uint32_t (&rows)[kFragments], int tap,
                                int step) {
    constexpr int kSlices = ConvShape::kStepDepth / 16;
    std::uint32_t cells[kSlices][kFragments][4];
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
#pragma unroll
      for (int m = 0; m < kFragments; ++m) {
        ptx::load_matrices(cells[slice][m], rows[m] + (step * kSlices + slice) * 2 * kPackBytes);
      }
    }
    if (!Tiles::kKeepsWeights) weights_.wait_until_full();
    const ptx::Matrix weights =
        ptx::Matrix::at(weights_.stage(), Tiles::kOutputs) +
        (Tiles::kKeepsWeights ? (tap * kTapSteps + step) * Tiles::kStepPacks : 0);
    ptx::wgmma_begin();
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
#pragma unroll
      for (int m = 0; m < kFragments; ++m) {
        ptx::wgmma_bf16(sums[m], cells[slice][m],
                        (weights + 2 * slice * Tiles::kOutputs).descriptor());
      }
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    if (Tiles::kKeepsWeights) return;
    if (threadIdx.x % 32 == 0) ptx::arrive(weights_.consumed());
    weights_.advance();
  }

  // A lane has two cells of each fragment, eight apart, and one of every four packs.
  __device__ void store(Sums& sums) const {
    unsigned char* own = ring_.stage_memory() + threadIdx.x % 4 * kPackBytes +
                         (first_place_ + threadIdx.x % 32 / 4) * Tiles::kCellBytes;
#pragma unroll
    for (int cell = 0; cell < 2 * kFragments; ++cell) {
      auto* packs =
          reinterpret_cast<uint4*>(own + (cell / 2 * 64 + cell % 2 * 8) * Tiles::kCellBytes);
#pragma unroll
      for (int pack = 0; pack < Tiles::kOutputs / kPackChannels; pack += 4) {
        fused::visit_unit(&sums[cell / 2][4 * pack + cell % 2 * 2],
                          [&](const Eight& eight) { packs[pack] = packed(eight); });
      }
    }
  }

  Tiles tiles_;
  int first_place_;
  StageRing ring_ = Tiles::ring();
  StageRing weights_ = Tiles::weight_ring();
};

template <int Registers>
__device__ void set_register_limit() {
  if constexpr (Registers > 128) ptx::raise_register_limit<Registers>();
  if constexpr (Registers < 128) ptx::lower_register_limit<Registers>();
}

template <class Tiles, class Source, class Sink, class Args>
__device__ void convolve(const Args& args) {
  // The shuffle tells the compiler that the index is the same across a warp.
  const int warp = __shfl_sync(ptx::kAllLanes, threadIdx.x / 32, 0);
  if (warp == 0) {
    Tiles::ring().initialize(kMovingWarps, kMultiplyingWarps);
    Tiles::weight_ring().initialize(1, kMultiplyingWarps);
  }
  clear_shared(Tiles::kZerosStart, Tiles::kWeightsStart - Tiles::kZerosStart);
  __syncthreads();

  if (warp < kMultiplyingWarps) {
    set_register_limit<Tiles::kMultipliersRegisters>();
    Multiplier<Tiles>(args.tiles, warp).run();
  } else {
    set_register_limit<Tiles::kMoversRegisters>();
    if (warp < kMultiplyingWarps + kMovingWarps)
      return Mover<Tiles, Source, Sink, Args>(args).run();
    if (ptx::is_elected()) stream_weights(Tiles{args.tiles});
  }
}

}  // namespace

// A thread makes one pack of each order. Going back, the taps are mirrored. column_of is its own
// inverse, so it also gives a column's channel.
extern "C" __global__ void __launch_bounds__(kThreads)
    arrange_weights(const __grid_constant__ ArrangeWeightsArgs args) {
  const auto [inputs, outputs, side] = args.shape;
  const int taps = side * side;
  const int input_packs = inputs / kPackChannels;
  const int index = blockIdx.x * kThreads + threadIdx.x;
  if (index >= taps * input_packs * outputs) return;
  const int tap = index / (input_packs * outputs);

  const int output = fused::column_of(index % outputs);
  args.forward[index] =
      args.weights[(output * taps + tap) * input_packs + index / outputs % input_packs];

  const int first_output = index / inputs % (outputs / kPackChannels) * kPackChannels;
  const auto* first = reinterpret_cast<const std::uint16_t*>(args.weights) +
                      (first_output * taps + taps - 1 - tap) * inputs +
                      fused::column_of(index % inputs);
  store(each_channel(
            [&](int i) { return __uint_as_float(std::uint32_t{first[i * taps * inputs]} << 16); }),
        args.backward + index);
}

#define KIAI_CONV_KERNEL(name, args_type, source, sink, ...)    \
  extern "C" __global__ void __launch_bounds__(kConvThreads, 1) \
      name(const __grid_constant__ args_type args) {            \
    convolve<BlockTiles<__VA_ARGS__>, source, sink>(args);      \
  }
#define KIAI_CONV_KERNELS(in, out, side)                                                         \
  KIAI_CONV_KERNEL(conv_##in##_##out##_##side, ConvArgs, EndOfLayerBefore, OutputWithStatistics, \
                   in, out, side)                                                                \
  KIAI_CONV_KERNEL(conv_back_##in##_##out##_##side, ConvGradientArgs, GradientThroughNorm,       \
                   GradientOfLayerBefore, in, out, side)
KIAI_STEP_CONVS(KIAI_CONV_KERNELS)

}  // namespace kiai::train::step
