// The chain kernels and their attention against the reference, and the plans that launch them.
#include <gmock/gmock.h>

#include "backend/cuda/fused/chain_plan.h"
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

class ChainKernels : public FusedKernels, public testing::WithParamInterface<fused::Family> {
 protected:
  void SetUp() override { open(GetParam()); }

  void check_chains(const TransformerSpec& spec, go::BoardSize size, int distinct) {
    const net::Graph graph = nested_transformer(spec);
    ASSERT_GT(count_stages<fused::ChainStage>(fused::Schedule(graph)), 0);
    check(graph, size, distinct);
  }
};

// On the emulator's three multiprocessors, as on a real card, one tile is split over several
// blocks.
TEST_P(ChainKernels, EveryWidthMatchesTheReference) {
  for (const int width : fused::kChainWidths) {
    SCOPED_TRACE(width);
    check_chains({.width = width, .hidden = 128, .outer = 256}, {5, 3}, 2);
  }
}

TEST_P(ChainKernels, BlocksTakeSeveralLargeTiles) {
  check_chains({.hidden = 32, .outer = 64}, {7, 5}, 12);
}

TEST_P(ChainKernels, TheWidestRunsUnsplit) {
  check_chains({.width = 384, .layers = "l"}, {5, 5}, 8);
}

TEST_P(ChainKernels, TheBorderStaysZero) {
  for (const int boards : {1, 5}) check_chains({.head_kernel = 3}, {4, 3}, boards);
}

TEST_P(ChainKernels, TheyRunInTheMemoryOfGeForceCards) {
  for (const auto& [kilobytes, width] : {std::pair{64, 256}, {99, 384}}) {
    open(GetParam(), {.shared_kilobytes = kilobytes});
    check_chains({.width = width, .layers = "l"}, {6, 5}, 2);
  }
}

// Later keys then beat the first ones by far, so that bases must rise.
TEST_P(ChainKernels, SharpAttentionCoversTheLargestBoard) {
  check_chains({.hidden = 32, .outer = 32, .layers = "l", .sharpness = 8}, {19, 19}, 1);
}

TEST_P(ChainKernels, KeysEndAnywhereInAStep) {
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {4, 4}, {8, 8}, {13, 5}, {16, 8}}) {
    check_chains({.hidden = 32, .outer = 32, .layers = "l", .sharpness = 4}, size, 1);
  }
}

TEST_P(ChainKernels, ATrunkInTheThousandsKeepsItsAccuracy) {
  check_chains({.trunk_size = 1000}, {5, 4}, 2);
}

INSTANTIATE_TEST_SUITE_P(cuda, ChainKernels,
                         testing::Values(fused::Family::kMma, fused::Family::kWgmma),
                         [](const auto& info) { return std::string(name_of(info.param)); });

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

TEST(ChainPlans, EveryLaunchFitsTheCardAndEveryChunkRunsOnce) {
  Random random(1);
  std::vector<fused::Unit> memory(2'000'000);  // Plans point into it.
  for (int i = 0; i < 2000; ++i) {
    const fused::TileLimits limits{static_cast<fused::Family>(i % 2),
                                   1 + static_cast<int>(random.below(170)),
                                   1024 * std::array{64, 99, 163, 227}[random.below(4)]};
    const int width = std::min(fused::kChainWidths[random.below(4)], fused::widest_chain(limits));
    const int side = 2 + static_cast<int>(random.below(18));
    const fused::ChainArgs whole{.strip = fused::Strip::of(side, side, 0, 1 << random.below(8)),
                                 .weights = memory.data(),
                                 .feed_forward_chunks = 36,
                                 .bottleneck_chunks = 12,
                                 .qkv_chunks = 6};
    const auto room = static_cast<int>(fused::chain_part_units(width, whole.strip.cells(), limits));
    std::array<int, 3> chunks{};
    for (const fused::ChainLaunch& launch :
         fused::plan_chain(whole, width, memory.data(), 1, limits)) {
      ASSERT_LE(launch.shared_bytes, limits.shared_bytes);
      ASSERT_GE(launch.args.stages, 2);
      chunks[0] += launch.rows * launch.args.feed_forward_chunks;
      chunks[1] += launch.rows * launch.args.bottleneck_chunks;
      chunks[2] += launch.rows * launch.args.qkv_chunks;
      if (!launch.sum) continue;
      ASSERT_LE(launch.sum->count * launch.sum->part_plane * width / fused::kUnitChannels, room);
    }
    ASSERT_THAT(chunks, testing::ElementsAre(36, 12, 6));
  }
}

TEST(ChainPlans, OnlyTuringRunsTheWidestLayerByLayer) {
  EXPECT_EQ(fused::widest_chain({fused::Family::kMma, 30, 99 * 1024}), 384);
  const int on_turing = fused::widest_chain({fused::Family::kMma, 30, 64 * 1024});
  EXPECT_EQ(on_turing, 256);
  const fused::Schedule schedule(nested_transformer({.width = 384}), {}, on_turing);
  EXPECT_EQ(count_stages<fused::ChainStage>(schedule), 0);
}

}  // namespace
}  // namespace kiai::test
