#include "net/graph/graph.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/random.h"
#include "net/graph/buffers.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

using namespace net;

Conv conv(TensorId input, int in_channels, int out_channels, int kernel = 1) {
  return {.input = input,
          .kernel = kernel,
          .weights = std::vector<float>(out_channels * kernel * kernel * in_channels),
          .bias = std::vector<float>(out_channels)};
}

TEST(Graph, InfersShapesAndLaysOutTheOutputRow) {
  Graph graph(2, 1);
  const TensorId spatial = graph.add(conv(kPlanesTensor, 2, 4, 3));
  const TensorId pooled = graph.add(Pool{spatial});
  const TensorId vector = graph.add(conv(pooled, 12, 5));
  graph.add_output(spatial);
  graph.add_output(vector);
  EXPECT_EQ(graph.shape(pooled), (Shape{false, 12}));
  EXPECT_EQ(graph.io_shape(), (IoShape{1, 4, 5}));
  EXPECT_EQ(graph.output_offset(vector, {3, 2}), 24);
  EXPECT_EQ(graph.output_offset(pooled, {3, 2}), -1);
  EXPECT_EQ(graph.parameter_count(), 72 + 4 + 60 + 5);
  EXPECT_EQ(graph.flops({3, 2}), 2 * (72 * 6 + 60));
}

TEST(Graph, RefusesOpsThatDoNotFitAndStaysAsItWas) {
  Graph graph(2, 3);
  const auto edited = [](auto edit) {
    Conv op = conv(kPlanesTensor, 2, 4);
    edit(op);
    return op;
  };
  EXPECT_THROW(graph.add(conv(2, 2, 4)), Error);
  EXPECT_THROW(graph.add(conv(kPlanesTensor, 3, 4)), Error);
  EXPECT_THROW(graph.add(conv(kPlanesTensor, 2, 0)), Error);
  EXPECT_THROW(graph.add(conv(kPlanesTensor, 2, 4, 2)), Error);
  EXPECT_THROW(graph.add(conv(kGlobalsTensor, 3, 4, 3)), Error);
  EXPECT_THROW(graph.add(edited([](Conv& op) { op.skip = kPlanesTensor; })), Error);
  EXPECT_THROW(graph.add(edited([](Conv& op) { op.board_bias = kGlobalsTensor; })), Error);
  EXPECT_THROW(graph.add(edited([](Conv& op) { op.weights[0] = NAN; })), Error);
  EXPECT_THROW(graph.add(Affine{kPlanesTensor, {1}, {0}}), Error);
  EXPECT_THROW(graph.add(Pool{kGlobalsTensor}), Error);
  EXPECT_EQ(graph.add(conv(kPlanesTensor, 2, 4)), Graph::result_of(0));
}

TEST(Graph, AFlattenFixesTheBoardSize) {
  Graph graph(2, 1);
  EXPECT_THROW(graph.add(Flatten{kGlobalsTensor, {3, 2}}), Error);
  EXPECT_THROW(graph.add(Flatten{kPlanesTensor, {20, 2}}), Error);
  EXPECT_EQ(graph.only_size(), std::nullopt);
  EXPECT_EQ(graph.shape(graph.add(Flatten{kPlanesTensor, {3, 2}})), (Shape{false, 12}));
  EXPECT_EQ(graph.only_size(), (go::BoardSize{3, 2}));
  EXPECT_THROW(graph.add(Flatten{kPlanesTensor, {2, 3}}), Error);
}

TEST(Graph, ChecksTheOpsOfTransformers) {
  Graph graph(1, 1);
  const TensorId packed = graph.add(conv(kPlanesTensor, 1, 4 * 2 + 2 * 2 + 2 * 3));
  for (const Op& op :
       std::vector<Op>{Attention{packed, 4, 2, 2, 2}, Attention{packed, 4, 0, 2, 3},
                       Attention{packed, 5, 2, 2, 2}, Attention{packed, 4, 2, 2, 3, {1, 1}},
                       Attention{packed, 4, 2, 2, 3, {1, 1, 1, NAN}},
                       RmsNorm{kPlanesTensor, {1}, {0}, 0}, RmsNorm{kGlobalsTensor, {1}, {0}, 1},
                       RmsNorm{packed, {1}, {0}, 1}, Multiply{kPlanesTensor, kGlobalsTensor}}) {
    EXPECT_THROW(graph.add(op), Error) << name_of(op);
  }
  const TensorId mixed = graph.add(Attention{packed, 4, 2, 2, 3, {1, 1, 1, 1}});
  EXPECT_EQ(graph.shape(mixed), (Shape{true, 12}));
  EXPECT_EQ(graph.flops({3, 2}), 2 * (18 * 6 + 6 * 6 * 4 * (2 + 3)));
}

TEST(Graph, OutputsAreConvolutionsListedOnce) {
  Graph graph(2, 1);
  const TensorId result = graph.add(conv(kPlanesTensor, 2, 4));
  const TensorId pooled = graph.add(Pool{result});
  graph.add_output(result);
  for (const TensorId tensor : {kNoTensor, kPlanesTensor, result, pooled, pooled + 1}) {
    EXPECT_THROW(graph.add_output(tensor), Error) << tensor;
  }
}

Graph random_wiring(Random& random) {
  Graph graph(1, 1);
  for (int ops = 1 + random.below(20); ops > 0; --ops) {
    const auto any_tensor = [&] { return random.below(graph.tensor_count()); };
    const TensorId input = any_tensor();
    const Shape shape = graph.shape(input);
    if (shape.spatial && random.chance(0.2)) {
      graph.add(Pool{input});
      continue;
    }
    Conv op = conv(input, shape.channels, 1);
    const TensorId skip = any_tensor();
    const TensorId bias = any_tensor();
    if (graph.shape(skip) == Shape{shape.spatial, 1}) op.skip = skip;
    if (shape.spatial && graph.shape(bias) == Shape{false, 1}) op.board_bias = bias;
    const TensorId result = graph.add(op);
    if (random.chance(0.2)) graph.add_output(result);
  }
  return graph;
}

int kind_of(Shape shape) { return shape.spatial ? 1 : 0; }

// Runs the graph with each buffer holding the name of the tensor last written to it.
void expect_nothing_is_overwritten(const Graph& graph, bool in_place) {
  const std::vector<int> buffers = assign_buffers(graph, kind_of, in_place);
  std::vector<TensorId> contents(2 * graph.tensor_count(), kNoTensor);
  const auto content = [&](TensorId tensor) -> TensorId& {
    return contents.at(2 * buffers[tensor] + kind_of(graph.shape(tensor)));
  };
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    if (!in_place) content(tensor) = tensor;
    if (const Op* op = graph.maker_of(tensor)) {
      for (const TensorId operand : operands_of(*op)) ASSERT_EQ(content(operand), operand);
    }
    content(tensor) = tensor;
  }
  for (const TensorId output : graph.outputs()) ASSERT_EQ(content(output), output);
}

TEST(Buffers, NeverOverwriteATensorThatIsStillNeeded) {
  Random random(1);
  for (int i = 0; i < 2000 && !HasFailure(); ++i) {
    expect_nothing_is_overwritten(random_wiring(random), i % 2 == 0);
  }
}

TEST(Buffers, TheInputsNeverShareOneEvenIfThePlanesAreNotRead) {
  const std::vector<int> buffers =
      assign_buffers(Graph(1, 1), [](Shape /*shape*/) { return 0; }, /*in_place=*/false);
  EXPECT_NE(buffers[kPlanesTensor], buffers[kGlobalsTensor]);
}

TEST(Buffers, DoNotGrowWithTheTower) {
  const auto highest_buffer = [](int blocks, bool in_place) {
    return std::ranges::max(assign_buffers(random_net({blocks, 4}, 1), kind_of, in_place));
  };
  EXPECT_EQ(highest_buffer(20, false), highest_buffer(3, false));
  EXPECT_LT(highest_buffer(20, true), highest_buffer(20, false));
}

}  // namespace
}  // namespace kiai::test
