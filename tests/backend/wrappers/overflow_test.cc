// A net that overflows fp32 gives an error, whichever op would have hidden that.
#include <gmock/gmock.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/raw_io.h"

namespace kiai::test {
namespace {

using namespace backend;

// Two channels that hold `value` times `factor`, and minus that.
net::TensorId add_large_pair(net::Graph& graph, float value, float factor) {
  const net::TensorId large =
      graph.add(net::Conv{.input = net::kPlanesTensor, .weights = {0}, .bias = {value}});
  return graph.add(net::Conv{.input = large, .weights = {factor, -factor}, .bias = {0, 0}});
}

net::Graph with_output_of(net::Graph graph, net::TensorId tensor) {
  const std::vector<float> weights(graph.shape(tensor).channels, 1);
  graph.add_output(graph.add(net::Conv{.input = tensor, .weights = weights, .bias = {0}}));
  return graph;
}

void expect_overflow(Backend& backend, const net::Graph& graph) {
  constexpr go::BoardSize kSize{4, 4};
  EXPECT_THAT([&] { run(backend, graph, kSize, random_inputs(graph, kSize, 3)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("outputs overflow")))
      << backend.info().device;
}

void expect_overflow_on_every_cpu(const net::Graph& graph) {
  for (const std::string& instructions : cpu_instruction_sets()) {
    for (const int threads : {1, 2}) {
      expect_overflow(
          *make_backend(
              {.kind = BackendKind::kCpu, .cpu_threads = threads, .instructions = instructions}),
          graph);
    }
  }
}

TEST(Overflow, OfAnOutputIsAnError) {
  for (const float factor : {1e30F, 1.0F}) {
    net::Graph graph(1, 0);
    graph.add_output(add_large_pair(graph, 1e30F, factor));
    expect_overflow_on_every_cpu(graph);
    expect_overflow(*make_backend({.kind = BackendKind::kReference}), graph);
  }
}

TEST(Overflow, IsNotHiddenByAnActivation) {
  for (const net::Activation activation : {net::Activation::kRelu, net::Activation::kMish,
                                           net::Activation::kSilu, net::Activation::kSigmoid}) {
    net::Graph graph(1, 0);
    const net::TensorId no_number =
        graph.add(net::Conv{.input = add_large_pair(graph, 1e30F, 1e30F),
                            .kernel = 3,
                            .weights = std::vector<float>(18, 1),
                            .bias = {0},
                            .activation = activation});
    expect_overflow_on_every_cpu(with_output_of(graph, no_number));
  }
}

TEST(Overflow, IsNotHiddenByANorm) {
  net::Graph graph(1, 0);
  const net::TensorId normed =
      graph.add(net::RmsNorm{add_large_pair(graph, 1e30F, 1), {1, 1}, {0, 0}, 1e-3F});
  expect_overflow_on_every_cpu(with_output_of(graph, normed));
}

TEST(Overflow, IsNotHiddenByAttention) {
  net::Graph graph(1, 0);
  const net::TensorId packed = graph.add(net::Conv{.input = net::kPlanesTensor,
                                                   .weights = std::vector<float>(5, 0),
                                                   .bias = {1e30F, 1e30F, 1e30F, 1e30F, 1}});
  const net::TensorId attended = graph.add(net::Attention{packed, 1, 1, 2, 1});
  expect_overflow_on_every_cpu(with_output_of(graph, attended));
}

}  // namespace
}  // namespace kiai::test
