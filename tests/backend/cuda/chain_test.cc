// The chain and matmul kernels and their attention against the reference, and the plans that launch
// them.
#include <gmock/gmock.h>

#include "backend/cuda/fused/chain_plan.h"
#include "backend/cuda/fused/matmul_plan.h"
#include "backend/cuda/fused_kernels.h"

namespace kiai::test {
namespace {

using namespace backend;

struct TransformerSpec {
  int width = 96;
  int hidden = 64;
  int outer = 128;
  // A letter for each layer: l has learned RoPE, and a has none. A bar starts a new nested block.
  std::string layers = "l|a";
  float sharpness = 1;  // The standard deviation of attention's logits.
  float trunk_size = 1;
  int head_kernel = 1;  // With 3, boards have a border.
};

// In the order of KataGo's files.
net::Graph nested_transformer(const TransformerSpec& spec) {
  using enum net::Activation;
  RandomGraph g;
  const auto layer = [&](net::TensorId trunk, bool rotates) {
    const int heads = spec.width / 32;
    const net::TensorId qkv =
        g.matrix(3 * spec.width, {.input = g.scaled_rms_norm(trunk)}, std::sqrt(spec.sharpness));
    const net::TensorId attended =
        g.add(net::Attention{qkv, heads, heads, 32, 32, g.normals(rotates ? spec.width : 0, 1)});
    trunk = g.matrix(spec.width, {.input = attended, .skip = trunk}, spec.trunk_size);
    const net::TensorId normed = g.scaled_rms_norm(trunk);
    const net::Multiply gated{g.matrix(spec.hidden, {.input = normed, .activation = kSilu}),
                              g.matrix(spec.hidden, {.input = normed})};
    return g.matrix(spec.width, {.input = g.add(gated), .skip = trunk}, spec.trunk_size);
  };
  net::TensorId outer = g.conv(spec.outer, {.input = net::kPlanesTensor, .kernel = 3});
  net::TensorId trunk = g.matrix(spec.width, {.input = g.affine(outer, kSilu)}, spec.trunk_size);
  const auto end_block = [&] {
    outer =
        g.matrix(spec.outer, {.input = g.affine(trunk, kMish), .skip = outer}, 1 / spec.trunk_size);
    return g.affine(outer, kSilu);
  };
  for (const char letter : spec.layers) {
    trunk = letter == '|' ? g.matrix(spec.width, {.input = end_block()}, spec.trunk_size)
                          : layer(trunk, letter == 'l');
  }
  return g.with_outputs({g.conv(5, {.input = end_block(), .kernel = spec.head_kernel})});
}

class ChainKernels : public FusedKernels, public testing::WithParamInterface<CudaKernels> {
 protected:
  void SetUp() override { open(GetParam()); }

  // A lone batch of a few cells runs as matmuls.
  void check_alone(const TransformerSpec& spec, go::BoardSize size, int distinct) {
    const net::Graph graph = nested_transformer(spec);
    ASSERT_GT(count_stages<fused::ChainStage>(fused::Schedule(graph)), 0);
    check(graph, size, distinct);
  }

  // So many batches fill any card.
  void check_chains(const TransformerSpec& spec, go::BoardSize size, int distinct) {
    concurrency = 1000;
    check_alone(spec, size, distinct);
    concurrency = 1;
  }
};

class MatmulKernels : public ChainKernels {};

TEST_P(ChainKernels, EveryWidthMatchesTheReference) {
  for (const int width : fused::kChainWidths) {
    SCOPED_TRACE(width);
    const TransformerSpec spec{.width = width, .hidden = 128, .outer = 256};
    check_chains(spec, {5, 3}, 1);
    check_alone(spec, {5, 3}, 1);
  }
}

TEST_P(MatmulKernels, EveryTileMatchesTheReference) {
  for (const fused::MatmulTile& tile : fused::all_matmul_tiles()) {
    if ((tile.family == fused::Family::kWgmma) != (GetParam() == CudaKernels::kWgmma)) continue;
    SCOPED_TRACE(tile.name);
    open(GetParam(), {.tile = tile.name});
    if (tile.family == fused::Family::kMma) {
      check_alone({.width = tile.columns > 64 ? 256 : 192, .outer = 128, .layers = "l|"}, {7, 5},
                  1);
    } else {
      const int depth = tile.depth_step;
      check_alone({.width = depth, .hidden = 2 * depth, .outer = 128, .layers = "l|"}, {7, 3}, 1);
    }
  }
}

TEST_P(ChainKernels, BlocksTakeSeveralLargeTiles) {
  check_chains({.hidden = 32, .outer = 64}, {7, 5}, 12);
}

// On the emulator's three multiprocessors, this gives a block of wgmma only one group.
TEST_P(ChainKernels, ABatchNearlyFillsTheCard) { check_alone({.layers = "l"}, {5, 5}, 7); }

TEST_P(ChainKernels, TheBorderStaysZero) {
  check_chains({.head_kernel = 3}, {4, 3}, 2);
  check_alone({.head_kernel = 3}, {4, 3}, 2);
}

TEST_P(ChainKernels, TheyRunInTheMemoryOfGeForceCards) {
  for (const auto& [kilobytes, width] : {std::pair{64, 256}, {64, 384}, {99, 384}}) {
    open(GetParam(), {.shared_kilobytes = kilobytes});
    check_chains({.width = width, .layers = "l"}, {4, 3}, 1);
  }
}

TEST_P(MatmulKernels, AMatrixTooDeepForSharedMemoryRunsInParts) {
  open(GetParam(), {.shared_kilobytes = 64});
  check_alone({.hidden = 1152, .outer = 1088, .layers = "l|"}, {4, 3}, 1);
}

// Each warp then takes several tiles.
TEST_P(MatmulKernels, TheyRunLargeBatchesWhereNoChainFits) {
  open(GetParam(), {.shared_kilobytes = 64, .tile = "matmul_16x32"});
  check_chains({.width = 384, .hidden = 32, .outer = 32, .layers = "l"}, {7, 5}, 6);
}

// Later keys then beat the first ones by far, so that bases must rise.
TEST_P(ChainKernels, SharpAttentionCoversTheLargestBoard) {
  const TransformerSpec spec{.hidden = 32, .outer = 32, .layers = "l", .sharpness = 8};
  check_chains(spec, {19, 19}, 1);
}

// Only a large card has room for that, so the emulator also runs these as one.
TEST_P(MatmulKernels, OnALargeCardEachGroupOfKeysHasItsOwnWarps) {
  ASSERT_STREQ(
      fused::plan_chain_attention(fused::Strip::of(13, 10, 0, 1), 3, 1, {.multiprocessors = 132})
          .kernel,
      "chain_attention_parts");
  for (const go::BoardSize size : {go::BoardSize{13, 10}, {16, 16}, {19, 19}})
    check_alone({.hidden = 32, .outer = 32, .layers = "l", .sharpness = 8}, size, 1);
}

TEST_P(MatmulKernels, OnALargeCardSomeWarpsHaveNoCells) {
  check_alone({.width = 192, .hidden = 192, .outer = 192, .layers = "l|"}, {7, 5}, 1);
}

TEST_P(ChainKernels, KeysEndAnywhereInAStep) {
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {4, 4}, {8, 8}, {13, 5}, {16, 8}}) {
    check_chains({.hidden = 32, .outer = 32, .layers = "l", .sharpness = 4}, size, 1);
  }
}

TEST_P(ChainKernels, ATrunkInTheThousandsKeepsItsAccuracy) {
  check_chains({.trunk_size = 1000}, {5, 4}, 2);
  check_alone({.trunk_size = 1000}, {5, 4}, 2);
}

INSTANTIATE_TEST_SUITE_P(cuda, ChainKernels, every_kind_of_kernel(), kind_name);
INSTANTIATE_TEST_SUITE_P(cuda, MatmulKernels, every_kind_of_kernel(), kind_name);

class Int8Chains : public ChainKernels {
 protected:
  Int8Chains() { concurrency = 1000; }

  void check_in_int8(const TransformerSpec& spec, go::BoardSize size, int distinct) {
    check(nested_transformer(spec), size, distinct, /*in_int8=*/true);
  }
};

TEST_P(Int8Chains, EveryWidthMatchesTheReference) {
  for (const int width : fused::kChainWidths) {
    SCOPED_TRACE(width);
    check_in_int8({.width = width, .hidden = 128, .outer = 256}, {5, 3}, 1);
  }
}

TEST_P(Int8Chains, BlocksTakeSeveralLargeTiles) {
  check_in_int8({.hidden = 32, .outer = 64}, {7, 5}, 12);
}

TEST_P(Int8Chains, ABatchNearlyFillsTheCard) {
  concurrency = 1;
  check_in_int8({.layers = "l"}, {5, 5}, 7);
}

TEST_P(Int8Chains, TheBorderStaysZero) { check_in_int8({.head_kernel = 3}, {4, 3}, 2); }

TEST_P(Int8Chains, ATrunkInTheThousandsKeepsItsAccuracy) {
  check_in_int8({.trunk_size = 1000}, {5, 4}, 2);
}

TEST_P(Int8Chains, OnlyABatchThatRunsAsMatmulsStaysInFp16) {
  const net::Graph graph = nested_transformer({.layers = "l"});
  const go::BoardSize size{3, 3};
  const std::vector<RawInput> inputs = random_inputs(graph, size, 1);
  const NetHandle narrow = load_in_int8(graph, size, inputs);
  for (const int batches : {1, 1000}) {
    const auto batch = backend->make_batch({size, narrow->io(), 1, batches});
    EXPECT_EQ(run(*batch, narrow, inputs) == run(*batch, backend->load(graph), inputs),
              batches == 1);
  }
}

// As one of several cards may be.
TEST_P(Int8Chains, MmaStaysInFp16WithTheMeansFromAnotherCard) {
  const net::Graph graph = nested_transformer({.layers = "l"});
  RangeFinder finder(*backend, graph);
  const auto batch = backend->make_batch({{3, 3}, finder.probe()->io(), 1});
  run(*batch, finder.probe(), random_inputs(graph, {3, 3}, 1));
  finder.include(*batch);
  const auto mma = make_unchecked_backend({BackendKind::kCuda, CudaKernels::kMmaFp32});
  EXPECT_FALSE(mma->load_int8(graph, finder.fit())->is_int8());
  EXPECT_FALSE(RangeFinder(*mma, graph).probe());
}

INSTANTIATE_TEST_SUITE_P(cuda, Int8Chains, testing::Values(CudaKernels::kWgmma),
                         [](const auto& /*info*/) { return "wgmma"; });

TEST(ChainSchedule, ALayerTakesTwoStagesAndABottleneckNone) {
  const fused::Schedule schedule(nested_transformer({.layers = "ll|ll|ll"}));
  EXPECT_EQ(count_stages<fused::ChainStage>(schedule), 7);
  EXPECT_EQ(count_stages<fused::ChainAttentionStage>(schedule), 6);
  // The stem, the way into the first block, the way out of the last, and the head.
  EXPECT_EQ(count_stages<fused::ConvStage>(schedule), 4);
}

TEST(ChainSchedule, OtherShapesRunLayerByLayer) {
  for (const TransformerSpec& spec : {TransformerSpec{.width = 64}, {.hidden = 40}}) {
    EXPECT_EQ(count_stages<fused::ChainStage>(fused::Schedule(nested_transformer(spec))), 0);
  }
}

TEST(ChainSchedule, ATensorThatAnotherOpReadsIsStored) {
  const net::Graph plain = nested_transformer({.layers = "l|l"});
  for (net::TensorId tensor = net::Graph::result_of(0); tensor < plain.tensor_count(); ++tensor) {
    net::Graph graph = plain;
    graph.add(net::Pool{tensor});
    EXPECT_GE(fused::Schedule(graph).first_plane[tensor], 0) << tensor;
  }
}

TEST(ChainPlans, EveryChainFitsTheCardAndCoversTheBatch) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const fused::TileLimits limits{static_cast<fused::Family>(i % 2),
                                   1 + static_cast<int>(random.below(170)),
                                   1024 * std::array{64, 99, 163, 227}[random.below(4)]};
    const int width = fused::kChainWidths[random.below(4)];
    const int side = 2 + static_cast<int>(random.below(18));
    const fused::ChainArgs whole{.strip = fused::Strip::of(side, side, 0, 1 << random.below(8)),
                                 .feed_forward_chunks = 36,
                                 .bottleneck_chunks = 12,
                                 .qkv_chunks = 6};
    if (!fused::suits_chain_kernel(width, whole.strip.cells(), 1, limits)) continue;
    const fused::ChainLaunch launch = fused::plan_chain(whole, width, 1, limits);
    ASSERT_LE(launch.shared_bytes, limits.shared_bytes);
    ASSERT_GE(launch.args.stages, 2);
    ASSERT_GE(launch.args.tiles * launch.threads / 32 * fused::kChainWarpCells,
              whole.strip.cells());
  }
}

TEST(ChainPlans, EveryMatmulFitsTheCardAndEveryWeightIsUsedOnce) {
  Random random(1);
  std::vector<fused::Unit> memory(1'000'000);  // Plans point into it.
  for (int i = 0; i < 1000; ++i) {
    const fused::TileLimits limits{static_cast<fused::Family>(i % 2),
                                   1 + static_cast<int>(random.below(170)),
                                   1024 * std::array{64, 99, 163, 227}[random.below(4)]};
    const int concurrency = 1 + static_cast<int>(random.below(4));
    const fused::ChainShape shape{fused::kChainWidths[random.below(4)]};
    const int side = 2 + static_cast<int>(random.below(18));
    const fused::ChainArgs chain{.strip = fused::Strip::of(side, side, 0, 1 << random.below(13)),
                                 .weights = memory.data(),
                                 .feed_forward_chunks = 1 + static_cast<int>(random.below(64)),
                                 .bottleneck_chunks = 1 + static_cast<int>(random.below(16)),
                                 .qkv_chunks = 3 * shape.width / shape.qkv_columns()};
    int weights = 0;
    for (const fused::MatmulLaunch& launch :
         fused::plan_matmuls(chain, shape.width, {}, concurrency, limits)) {
      ASSERT_NE(launch.tile, nullptr);
      ASSERT_LE(launch.shared_bytes, limits.shared_bytes);
      ASSERT_LE(launch.threads, 32 * launch.tile->most_warps);
      weights += launch.blocks_across * launch.tile->columns * launch.args.depth;
    }
    const int half_chunks = 3 * chain.feed_forward_chunks + 4 * chain.bottleneck_chunks;
    ASSERT_EQ(weights, shape.width * (4 * shape.width + half_chunks * shape.chunk_columns() / 2));
  }
}

TEST(ChainPlans, MatmulsServeSmallBatchesAndCardsThatCannotHoldTheChain) {
  const auto is_chain = [](int width, int boards, int kilobytes) {
    return fused::suits_chain_kernel(width, 361 * boards, 1,
                                     {fused::Family::kMma, 30, 1024 * kilobytes});
  };
  EXPECT_FALSE(is_chain(256, 1, 99));
  EXPECT_TRUE(is_chain(256, 64, 64));
  EXPECT_TRUE(is_chain(384, 64, 99));
  EXPECT_FALSE(is_chain(384, 64, 64));
}

}  // namespace
}  // namespace kiai::test
