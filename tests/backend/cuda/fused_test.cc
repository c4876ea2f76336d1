// Each fused kernel against the reference, and the plans that choose them.
#include <gmock/gmock.h>

#include "backend/cuda/fused_kernels.h"
#include "net/formats/net_file.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

using namespace backend;

// Any op may follow any other, so fusions are tried in every order that they could meet.
net::Graph arbitrary_graph(std::uint64_t seed) {
  Random random(seed);
  RandomGraph g(7, 7);
  std::vector<net::TensorId> tensors[2] = {{net::kGlobalsTensor}, {net::kPlanesTensor}};
  const auto recent = [&](bool spatial) {
    const std::vector<net::TensorId>& made = tensors[spatial ? 1 : 0];
    return made[made.size() - 1 - random.below(std::min<int>(std::ssize(made), 3))];
  };
  const auto perhaps = [&](bool spatial) {
    return random.below(2) == 0 ? recent(spatial) : net::kNoTensor;
  };
  for (int i = 0; i < 24; ++i) {
    const bool spatial = random.below(3) > 0;
    const auto activation = static_cast<net::Activation>(random.below(4));
    const net::TensorId input = recent(spatial);
    const int choice = static_cast<int>(random.below(8));
    net::TensorId made = net::kNoTensor;
    if (choice < 4) {
      made = g.conv(7, {.input = input,
                        .kernel = spatial ? 1 + choice / 2 * 2 : 1,
                        .board_bias = spatial ? perhaps(false) : net::kNoTensor,
                        .skip = perhaps(spatial),
                        .activation = activation});
    } else if (choice < 6) {
      made = g.affine(input, activation);
    } else if (choice == 6) {
      made = g.add(net::Multiply{input, recent(spatial)});
    } else if (spatial) {
      made = g.rms_norm(input, random.below(2) == 0, activation);
    } else {
      made = g.conv(
          7, {.input = g.pool(recent(true), static_cast<net::Pool::Third>(random.below(2)))});
    }
    tensors[spatial ? 1 : 0].push_back(made);
  }
  return g.with_outputs({g.conv(7, {.input = recent(true), .skip = recent(true)}),
                         g.conv(7, {.input = recent(false), .skip = recent(false)})});
}

struct TileKernel {
  fused::Tile tile;
  CudaKernels kernels;
  std::string name;
};

std::ostream& operator<<(std::ostream& out, const TileKernel& kernel) { return out << kernel.name; }

std::vector<TileKernel> every_tile_kernel() {
  std::vector<TileKernel> kernels;
  for (const fused::Tile& tile : fused::all_tiles()) {
    const bool is_mma = tile.family == fused::Family::kMma;
    kernels.push_back({tile, is_mma ? CudaKernels::kMmaFp32 : CudaKernels::kWgmma, tile.name});
    if (is_mma && !tile.is_int8) {
      kernels.push_back({tile, CudaKernels::kMmaFp16, fmt::format("{}_fp16", tile.name)});
    }
  }
  return kernels;
}

class FusedTile : public FusedKernels, public testing::WithParamInterface<TileKernel> {
 protected:
  void SetUp() override { open(GetParam().kernels, {.tile = tile.name}); }

  const fused::Tile& tile = GetParam().tile;
};

// Two tiles wide and at least two long, deep enough to go round the ring of stages, and with
// everything that a convolution can absorb.
TEST_P(FusedTile, MatchesTheReference) {
  using enum net::Activation;
  const int wide = 2 * tile.channels - 3;
  RandomGraph g;
  const net::TensorId bias = g.conv(wide, {.input = net::kGlobalsTensor});
  const net::TensorId stem = g.conv(wide, {.input = net::kPlanesTensor, .board_bias = bias});
  const net::TensorId narrow = g.conv(70, {.input = g.affine(stem, kMish), .activation = kRelu});
  const net::TensorId sum =
      g.conv(wide, {.input = narrow, .kernel = 3, .skip = stem, .activation = kSilu});
  const net::TensorId gated = g.add(net::Multiply{sum, g.conv(wide, {.input = narrow})});
  check(g.with_outputs({g.conv(3, {.input = g.affine(gated, kRelu)})}), {7, 6},
        tile.cells() / 56 + 1, tile.is_int8);
}

TEST_P(FusedTile, ASigmoidIsRightWhicheverTileIsPreferred) {
  using enum net::Activation;
  RandomGraph g;
  const net::TensorId own =
      g.conv(tile.channels, {.input = net::kPlanesTensor, .activation = kSigmoid});
  const net::TensorId in_norm = g.affine(g.conv(tile.channels, {.input = own}), kSigmoid);
  check(g.with_outputs({g.conv(3, {.input = in_norm})}), {3, 3}, 1);
}

INSTANTIATE_TEST_SUITE_P(cuda, FusedTile, testing::ValuesIn(every_tile_kernel()),
                         testing::PrintToStringParamName());

class FusedFamily : public FusedKernels, public testing::WithParamInterface<CudaKernels> {
 protected:
  void SetUp() override { open(GetParam()); }
};

TEST_P(FusedFamily, AnyOpReadsThePlanes) { check(graph_of_ops_on_the_planes(), {9, 7}, 3); }

TEST_P(FusedFamily, HeadsInLeelaZerosStyle) { check(leela_style_heads({6, 5}), {6, 5}, 5); }

TEST_P(FusedFamily, HeadsOfAwkwardWidths) {
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {19, 2}, {8, 8}})
    check(transformer_graph(), size, 2);
}

TEST_P(FusedFamily, HeadsOfEachKernelsWidth) {
  for (const int width : {32, 64, 128}) {
    RandomGraph g;
    const net::TensorId mixed = g.attention({net::kPlanesTensor, 2, 1, width, width}, true);
    check(g.with_outputs({g.conv(2, {.input = mixed})}), {19, 7}, 1);
  }
}

TEST_P(FusedFamily, TheLargestBoardAndKernelFitTuringsMemory) {
  open(GetParam(), {.shared_kilobytes = 64});
  RandomGraph g;
  const net::TensorId hidden = g.conv(33, {.input = net::kPlanesTensor, .kernel = 3});
  check(g.with_outputs({g.conv(3, {.input = hidden, .kernel = 5})}), {19, 19}, 2);
}

TEST_P(FusedFamily, AWideStemHasABorderOfItsOwn) {
  RandomGraph g;
  const net::TensorId bias = g.conv(9, {.input = net::kGlobalsTensor});
  const net::TensorId stem =
      g.conv(9, {.input = net::kPlanesTensor, .kernel = 5, .board_bias = bias});
  const net::Graph graph = g.with_outputs({g.conv(2, {.input = stem, .kernel = 3})});
  EXPECT_EQ(fused::Schedule(graph).gap, 1);
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {5, 7}, {19, 19}}) check(graph, size, 3);
}

TEST_P(FusedFamily, LargePoolsAndDenseLayersSpreadOverBlocks) {
  RandomGraph g;
  const net::TensorId stem = g.conv(150, {.input = net::kPlanesTensor});
  check(g.with_outputs({g.conv(121, {.input = g.pool(stem, net::Pool::Third::kMax)})}), {19, 19},
        1);
}

TEST_P(FusedFamily, ArbitraryGraphsMatchTheReference) {
  for (int seed = 0; seed < 25 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    check(arbitrary_graph(seed), {3, 2}, 4);
  }
}

// One tensor is read only in INT8, one also as a skip, and one also by a Pool.
TEST_P(FusedFamily, Int8ServesBothKindsOfResidualBlock) {
  using enum net::Activation;
  RandomGraph g;
  const net::TensorId stem = g.stem();
  const net::TensorId inner = g.conv(64, {.input = stem, .kernel = 3, .activation = kRelu});
  const net::TensorId sum = g.conv(64, {.input = inner, .kernel = 3, .skip = stem});
  const net::TensorId active = g.affine(sum, kMish);
  const net::TensorId bias = g.conv(2, {.input = g.pool(active, net::Pool::Third::kMax)});
  check(g.with_outputs({g.conv(2, {.input = active, .kernel = 3, .board_bias = bias})}), {4, 3}, 3,
        true);
}

TEST_P(FusedFamily, OneBatchRunsAtEveryFillLevel) {
  RandomGraph g;
  const net::Graph graph = g.with_outputs({g.conv(2, {.input = net::kPlanesTensor, .kernel = 3})});
  const go::BoardSize size{3, 3};
  const std::vector<RawInput> inputs = random_inputs(graph, size, 35);
  const OutputRows expected =
      run(*make_backend({.kind = BackendKind::kReference}), graph, size, inputs);
  const NetHandle net = backend->load(graph);
  const auto batch = backend->make_batch({size, net->io(), 35});
  for (const int count : {17, 1, 33, 18, 35, 16}) {
    EXPECT_TRUE(rows_agree(run(*batch, net, {inputs.end() - count, inputs.end()}),
                           {expected.end() - count, expected.end()}, 1e-2))
        << count;
  }
}

// The trunk lies between fp16's largest value and eight times that, where KataGo can still run it.
TEST_P(FusedFamily, AConvolutionalTrunkHasKataGosHeadroom) {
  using enum net::Activation;
  RandomGraph g;
  const auto norm = [&](net::TensorId input, float scale, float bias) {
    return g.add(net::Affine{input, std::vector(32, scale), std::vector(32, bias), kMish});
  };
  const net::TensorId stem = g.conv(32, {.input = net::kPlanesTensor, .kernel = 3});
  const net::TensorId loud = norm(stem, 3e4F, 3e5F);
  const net::TensorId trunk = g.matrix(32, {.input = loud, .kernel = 1, .skip = loud}, 0.05F);
  const net::TensorId quiet = norm(trunk, 1e-5F, -3);
  const net::TensorId pooled = g.pool(quiet, net::Pool::Third::kMax);
  const net::TensorId hidden = g.conv(9, {.input = pooled, .activation = kSilu});
  check(g.with_outputs({g.conv(3, {.input = quiet}), g.conv(3, {.input = hidden})}), {4, 3}, 2);
}

// If each sum stayed in fp16 to its end, it would stop growing at 2,048 times the added term.
TEST_P(FusedFamily, SmallTermsOfALongSumAreNotLost) {
  constexpr int kChannels = 512;
  RandomGraph g;
  std::vector<float> values(kChannels, 1);
  std::fill_n(values.begin(), 16, 3000);
  std::fill_n(values.end() - 16, 16, -3000);
  const net::TensorId wide = g.add(net::Conv{
      .input = net::kPlanesTensor, .weights = std::vector<float>(10 * kChannels), .bias = values});
  const net::TensorId sum =
      g.add(net::Conv{.input = wide, .weights = std::vector(kChannels, 0.75F), .bias = {0}});
  const net::Graph graph = g.with_outputs({sum});
  const go::BoardSize size{2, 2};
  // Only the two short sums with the large terms may lose their small ones.
  EXPECT_NEAR(run(*backend, graph, size, random_inputs(graph, size, 1))[0][0],
              0.75 * (kChannels - 32), 32);
}

INSTANTIATE_TEST_SUITE_P(cuda, FusedFamily, every_kind_of_kernel(), kind_name);

TEST(FusedSchedule, OnlyNetsThatShrinkInStepAreScaled) {
  EXPECT_EQ(fused::Schedule(katago_style_graph()).scale, 0.125);
  EXPECT_EQ(fused::Schedule(transformer_graph()).scale, 1);
  RandomGraph g;
  const net::TensorId gate = g.affine(g.stem(), net::Activation::kSigmoid);
  EXPECT_EQ(fused::Schedule(g.with_outputs({g.conv(1, {.input = gate})})).scale, 1);
}

TEST(FusedSchedule, NoNormOfAResidualNetTakesALaunch) {
  const net::Graph graph =
      net::decode_net(katago_net_file({.version = 15, .blocks = "o(og)g"})).graph;
  const fused::Schedule schedule(graph);
  EXPECT_EQ(count_stages<fused::LoneStage>(schedule), 0);
  // The inputs, two pooling blocks, the policy head's pooling and the outputs.
  EXPECT_EQ(count_stages<fused::BoardStage>(schedule), 5);
}

TEST(FusedSchedule, MemoryDoesNotGrowWithDepth) {
  const auto planes = [](const char* blocks) {
    return fused::Schedule(net::decode_net(katago_net_file({.blocks = blocks})).graph).planes;
  };
  EXPECT_EQ(planes("ogogogogogog"), planes("ogog"));
}

fused::Strip strip_of(int side, int gap, int boards) {
  return fused::Strip::of(side, side, gap, boards);
}

TEST(FusedStrip, FindsThePlaceOfEveryPointUpToTheLastBoard) {
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    for (const int gap : {0, 1, 2}) {
      const fused::Strip strip = strip_of(side, gap, fused::kMostStripBoards);
      for (int point = 0; point < strip.area(); ++point) {
        const auto [board, x, y] = strip.place_of(strip.cell_of(strip.boards - 1, point));
        ASSERT_EQ(std::tuple(board, x, y),
                  std::tuple(strip.boards - 1, point % side, point / side));
      }
    }
  }
}

TEST(FusedPlans, EveryProblemHasOneWithinTheCardsMemory) {
  Random random(1);
  const auto channels = [&] { return 32 * (1 + static_cast<int>(random.below(24))); };
  for (int i = 0; i < 2000; ++i) {
    const fused::ConvProblem problem{
        .kernel = 1 + 2 * (i % 3),
        .inputs = channels(),
        .outputs = channels(),
        .strip = strip_of(2 + static_cast<int>(random.below(18)), 2, 1 << random.below(13)),
        .needs_narrow_tile = random.below(8) == 0,
        .is_int8 = i % 3 == 1 && random.below(2) == 0};
    const fused::TileLimits limits{static_cast<fused::Family>(i % 2), 132,
                                   1024 * std::array{64, 99, 163, 227}[random.below(4)]};
    const fused::ConvPlan plan = fused::plan_conv(problem, limits);
    ASSERT_NE(plan.tile, nullptr);
    ASSERT_EQ(plan.tile->family, limits.family);
    ASSERT_GE(plan.stages, 2);
    ASSERT_LE(plan.shared_bytes, limits.shared_bytes);
  }
}

TEST(FusedPlans, OneBoardSpreadsOverManyMultiprocessorsAndManyTakeLargeTiles) {
  for (const fused::Family family : {fused::Family::kMma, fused::Family::kWgmma}) {
    const fused::TileLimits h100{family, 132, 227 * 1024};
    EXPECT_GE(fused::plan_conv({3, 256, 256, strip_of(19, 1, 1)}, h100).blocks, 48);
    const fused::Tile& large = *fused::plan_conv({3, 256, 256, strip_of(19, 1, 1024)}, h100).tile;
    EXPECT_GE(large.cells() * large.channels, 192 * 64);
  }
}

}  // namespace
}  // namespace kiai::test
