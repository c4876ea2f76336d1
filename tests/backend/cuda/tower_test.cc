// The tower kernel against the reference, and which nets it takes.
#include <gtest/gtest.h>

#include "backend/cuda/fused_kernels.h"
#include "backend/cuda/tower/kernel_rounder.h"
#include "backend/cuda/tower/plan.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

using backend::cuda::tower::plan_tower;

TEST(TowerPlan, TakesResidualNetsThatFit) {
  EXPECT_EQ(plan_tower(net::random_net({30, 16}, 1), {})->layout.channels, 64);
  EXPECT_EQ(plan_tower(net::random_net({3, 72}, 1), {})->layout.channels, 96);
  EXPECT_FALSE(plan_tower(net::random_net({31, 16}, 1), {}));
  EXPECT_FALSE(plan_tower(net::random_net({1, 104}, 1), {}));
  EXPECT_FALSE(plan_tower(katago_style_graph(), {}));
}

TEST(TowerPlan, NeedsARangeForEveryTensorInInt8) {
  const net::Graph graph = net::random_net({1, 128}, 1);
  backend::Int8Ranges ranges;
  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) ranges[tensor];
  EXPECT_TRUE(plan_tower(graph, ranges)->layout.is_int8);
  ranges.erase(plan_tower(graph, ranges)->convs.front().result);
  EXPECT_FALSE(plan_tower(graph, ranges));
}

TEST(TowerPlan, RefusesATensorThatIsOverwrittenBeforeItIsRead) {
  for (const bool skips_far : {false, true}) {
    RandomGraph g;
    const auto layer = [&](net::TensorId input, net::TensorId skip) {
      return g.conv(64, {.input = input, .skip = skip, .activation = net::Activation::kRelu});
    };
    const net::TensorId stem = g.stem();
    const net::TensorId middle = layer(stem, stem);
    const net::TensorId last = layer(middle, skips_far ? stem : middle);
    const net::Graph graph =
        g.with_outputs({g.conv(2, {.input = last}), g.conv(5, {.input = net::kGlobalsTensor})});
    EXPECT_EQ(plan_tower(graph, {}).has_value(), !skips_far);
  }
}

TEST(TowerRounding, TheErrorsOfAKernelsTapsCancel) {
  constexpr int kInputs = 75;
  constexpr int kPadded = 96;
  Random random(1);
  std::vector<float> steps(kInputs);
  std::vector<float> weights(9 * kInputs);
  for (float& step : steps) step = std::exp(random.normal());
  for (float& weight : weights) weight = random.normal();
  std::vector<std::int8_t> row(9 * kPadded);
  const float scale = backend::cuda::tower::KernelRounder(steps).round(weights, row);
  double squares = 0;
  for (int input = 0; input < kInputs; ++input) {
    double sum = 0;
    for (int tap = 0; tap < 9; ++tap) {
      const double error = weights[tap * kInputs + input] * steps[input] / scale -
                           row[tap * kPadded + backend::cuda::tower::place_of(input)];
      EXPECT_LT(std::fabs(error), 1);
      sum += error;
    }
    squares += sum * sum / kInputs;
  }
  EXPECT_LT(squares, 0.2);  // Rounding each to the nearest gives 0.75.
}

// The parameter says whether it runs in INT8.
class Tower : public FusedKernels, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    open(backend::CudaKernels::kTower);
    concurrency = 1000;  // As many boards as fit share each strip.
  }

  // The CPU is quicker to calibrate on than the emulator.
  void check_tower(const net::Graph& graph, go::BoardSize size, int distinct) {
    const auto cpu = backend::make_backend({.kind = backend::BackendKind::kCpu});
    const std::vector<RawInput> inputs = random_inputs(graph, size, distinct);
    backend::Int8Fit fit;
    if (GetParam()) {
      backend::RangeFinder finder(*cpu, graph);
      const auto batch = cpu->make_batch({size, finder.probe()->io(), distinct});
      run(*batch, finder.probe(), inputs);
      finder.include(*batch);
      fit = finder.fit();
    }
    const backend::NetHandle net = backend->load_int8(graph, fit);
    ASSERT_EQ(net->kernels(size, distinct), GetParam() ? "tower int8" : "tower");
    const backend::OutputRows expected = run(
        *backend::make_backend({.kind = backend::BackendKind::kReference}), graph, size, inputs);
    for (const int count :
         is_emulated(*backend) ? std::vector{distinct} : std::vector{distinct, 1001}) {
      const auto batch = backend->make_batch({size, net->io(), count, concurrency});
      ASSERT_TRUE(rows_agree(run(*batch, net, repeat_shuffled(inputs, count)),
                             repeat_shuffled(expected, count), GetParam() ? 3e-2 : 4e-3))
          << fmt::format("board {}x{}, batch {}", size.width, size.height, count);
    }
  }

  // One block that pools, and heads like those of kiai's nets. Its board biases are large.
  static net::Graph pooling_block(int channels, int planes = 10, int globals = 3) {
    RandomGraph g(planes, globals);
    const auto layer = [&](int width, net::Conv conv) {
      conv.activation = net::Activation::kRelu;
      return g.conv(width, std::move(conv));
    };
    const auto pool = [&](net::TensorId input) { return g.pool(input, net::Pool::Third::kMax); };
    net::TensorId bias = g.conv(channels, {.input = net::kGlobalsTensor});
    const net::TensorId stem =
        layer(channels, {.input = net::kPlanesTensor, .kernel = 3, .board_bias = bias});
    const net::TensorId inner = layer(channels, {.input = stem, .kernel = 3});
    bias = g.conv(channels, {.input = pool(inner)});
    const net::TensorId trunk =
        layer(channels, {.input = inner, .kernel = 3, .board_bias = bias, .skip = stem});
    const net::TensorId pooled = pool(layer(channels, {.input = trunk}));
    bias = g.conv(channels / 2, {.input = pooled});
    const net::TensorId local = layer(channels / 2, {.input = trunk, .board_bias = bias});
    return g.with_outputs(
        {g.conv(4, {.input = local}), g.conv(19, {.input = layer(channels, {.input = pooled})})});
  }
};

TEST_P(Tower, OneBoardFillsTheStrip) { check_tower(pooling_block(64), {19, 19}, 1); }
TEST_P(Tower, TwoBoardsShareIt) { check_tower(pooling_block(96), {13, 13}, 2); }
TEST_P(Tower, FourBoardsShareItAndOneIsLeftOver) { check_tower(pooling_block(64), {9, 9}, 5); }

TEST_P(Tower, TheWidestNet) {
  check_tower(pooling_block(GetParam() ? 128 : 96, 32, 40), {7, 5}, 4);
}

TEST_P(Tower, ChannelsAndCellsArePadded) {
  check_tower(pooling_block(75), {2, 2}, 3);
  check_tower(pooling_block(64), {19, 2}, 3);
}

// As people write them. Only in INT8 can the pool read the trunk itself.
TEST_P(Tower, PlainHeadsWithThePolicyFirst) {
  RandomGraph g(10, 3);
  const auto layer = [&](net::Conv conv) {
    conv.activation = net::Activation::kRelu;
    return g.conv(64, std::move(conv));
  };
  const net::TensorId stem = layer({.input = net::kPlanesTensor, .kernel = 3});
  const net::TensorId trunk =
      layer({.input = layer({.input = stem, .kernel = 3}), .kernel = 3, .skip = stem});
  const net::TensorId points = g.conv(2, {.input = trunk});
  const net::TensorId pooled =
      g.pool(GetParam() ? trunk : layer({.input = trunk}), net::Pool::Third::kMax);
  check_tower(g.with_outputs({points, g.conv(5, {.input = layer({.input = pooled})})}), {9, 9}, 4);
}

TEST_P(Tower, NetsThatKiaiTrains) {
  concurrency = 1;
  check_tower(net::random_net({.blocks = 3, .channels = 64, .is_extended = true}, 1), {5, 5}, 1);
  check_tower(net::random_net({.blocks = 1, .channels = 64, .global_pooling = false}, 1), {3, 4},
              1);
}

TEST_P(Tower, SelfPlayTakesInt8UnlessAPrecisionIsNamed) {
  backend = backend::make_backend(
      {.kind = backend::BackendKind::kCuda,
       .precision = GetParam() ? backend::Precision::kAuto : backend::Precision::kFp16,
       .is_for_self_play = true});
  const go::BoardSize size{2, 2};
  const net::Graph graph = net::random_net({0, 64}, 1);
  const std::vector<RawInput> inputs = random_inputs(graph, size, 128);
  const backend::OutputRows expected = run(*backend, graph, size, inputs);
  const backend::NetHandle next = backend->load(graph);
  EXPECT_EQ(next->kernels(size, 1), GetParam() ? "tower int8" : "on-chip");
  EXPECT_TRUE(rows_agree(run(*backend->make_batch({size, next->io()}), next, {inputs[0]}),
                         {expected[0]}, 3e-2));
}

INSTANTIATE_TEST_SUITE_P(Precisions, Tower, testing::Bool(),
                         [](const auto& test) { return test.param ? "cuda_int8" : "cuda_fp16"; });

}  // namespace
}  // namespace kiai::test
