// A net that overflows fp32 gives an error, whichever op would have hidden that.
#include <gmock/gmock.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/raw_io.h"
#include "backend/reference/reference_backend.h"

namespace kiai::test {
namespace {

// Two channels that hold `value` times `factor`, and minus that.
TensorId add_large_pair(Graph& graph, float value, float factor) {
  const TensorId large = graph.add(Conv{.input = kPlanesTensor, .weights = {0}, .bias = {value}});
  return graph.add(Conv{.input = large, .weights = {factor, -factor}, .bias = {0, 0}});
}

Graph with_output_of(Graph graph, TensorId tensor) {
  const std::vector<float> weights(graph.shape(tensor).channels, 1);
  graph.add_output(graph.add(Conv{.input = tensor, .weights = weights, .bias = {0}}));
  return graph;
}

void expect_overflow(Backend& backend, const Graph& graph) {
  constexpr BoardSize kSize{4, 4};
  EXPECT_THAT([&] { run(backend, graph, kSize, random_inputs(graph, kSize, 3)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("outputs overflow")))
      << backend.info().device;
}

void expect_overflow_on_every_cpu(const Graph& graph) {
  for (const std::string& instructions : cpu_instruction_sets()) {
    for (const int threads : {1, 2}) {
      expect_overflow(*make_cpu_backend({.cpu_threads = threads, .instructions = instructions}),
                      graph);
    }
  }
}

TEST(Overflow, OfAnOutputIsAnError) {
  for (const float factor : {1e30F, 1.0F}) {
    Graph graph(1, 0);
    graph.add_output(add_large_pair(graph, 1e30F, factor));
    expect_overflow_on_every_cpu(graph);
    expect_overflow(*make_reference_backend(), graph);
  }
}

TEST(Overflow, IsNotHiddenByAnActivation) {
  for (const Activation activation : {Activation::kRelu, Activation::kMish, Activation::kSilu}) {
    Graph graph(1, 0);
    const TensorId no_number = graph.add(Conv{.input = add_large_pair(graph, 1e30F, 1e30F),
                                              .kernel = 3,
                                              .weights = std::vector<float>(18, 1),
                                              .bias = {0},
                                              .activation = activation});
    expect_overflow_on_every_cpu(with_output_of(graph, no_number));
  }
}

TEST(Overflow, IsNotHiddenByANorm) {
  Graph graph(1, 0);
  const TensorId normed =
      graph.add(RmsNorm{add_large_pair(graph, 1e30F, 1), {1, 1}, {0, 0}, 1e-3F});
  expect_overflow_on_every_cpu(with_output_of(graph, normed));
}

TEST(Overflow, IsNotHiddenByAttention) {
  Graph graph(1, 0);
  const TensorId packed = graph.add(Conv{.input = kPlanesTensor,
                                         .weights = std::vector<float>(5, 0),
                                         .bias = {1e30F, 1e30F, 1e30F, 1e30F, 1}});
  const TensorId attended = graph.add(Attention{packed, 1, 1, 2, 1});
  expect_overflow_on_every_cpu(with_output_of(graph, attended));
}

}  // namespace
}  // namespace kiai::test
