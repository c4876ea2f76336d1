// What is built on the back end, run on emulated cards.
#include <gmock/gmock.h>

#include "backend/measure/calibration.h"
#include "backend/measure/sample_positions.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "backend/wrappers/cache.h"
#include "emulator/settings.h"
#include "net/model/lowering.h"
#include "search/pool/analysis.h"

namespace kiai::test {
namespace {

TEST(EmulatedSearch, TwoCardsServeOneTree) {
  const auto backend =
      backend::make_backend({backend::BackendKind::kCuda, backend::CudaKernels::kWgmma, 1, {0, 1}});
  search::AnalysisPool pool(backend::Model::load(*backend, {net::random_net({0, 8}, 1), {}}),
                            {.threads = 2});
  const std::int64_t before[] = {emulator::kernels_launched(0), emulator::kernels_launched(1)};
  search::Analysis analysis(pool);
  analysis.start(go::Position({4, 4}, {}), {}, {.visits = 150});
  analysis.wait();
  EXPECT_EQ(analysis.report().root.visits, 150);
  EXPECT_THAT(pool.evaluations(), testing::AllOf(testing::Gt(75), testing::Le(150)));
  for (const int card : {0, 1}) EXPECT_GT(emulator::kernels_launched(card), before[card]);
}

class EmulatedInt8 : public testing::Test {
 protected:
  // The smallest net with a layer in INT8. Its first two channels are equal, and that layer weighs
  // them by `outlier` and its negative: they cancel, but leave few steps for the other weights.
  static net::Net net_of(int channels, float outlier = 0) {
    Random random(1);
    const auto layer = [&](net::TensorId input, int kernel, int inputs, int outputs) {
      const int depth = kernel * kernel * inputs;
      net::Conv conv{input, kernel, std::vector<float>(outputs * depth),
                     std::vector<float>(outputs)};
      for (float& weight : conv.weights) weight = 2 * random.normal() / std::sqrt(depth);
      return conv;
    };
    net::Graph graph(net::native::kPlanes, net::native::kGlobals);
    net::Conv stem = layer(net::kPlanesTensor, 1, net::native::kPlanes, channels);
    stem.activation = net::Activation::kRelu;
    stem.bias[0] = stem.bias[1] = 1;
    std::fill_n(stem.weights.begin(), 2 * net::native::kPlanes, 0);
    net::Conv head = layer(graph.add(stem), 3, channels, net::native::kSpatialOutputs);
    head.weights[0] = outlier;
    head.weights[1] = -outlier;
    graph.add_output(graph.add(head));
    graph.add_output(graph.add(
        layer(net::kGlobalsTensor, 1, net::native::kGlobals, net::native::kVectorOutputs)));
    return {std::move(graph), {}};
  }

  // One layer.
  static net::Net transformer_of(int width) {
    RandomGraph g(net::native::kPlanes, net::native::kGlobals);
    const int heads = width / 32;
    const net::TensorId stem = g.conv(width, {.input = net::kPlanesTensor, .kernel = 3});
    const net::TensorId qkv = g.matrix(3 * width, {.input = g.scaled_rms_norm(stem)});
    const net::TensorId attended = g.add(net::Attention{qkv, heads, heads, 32, 32});
    const net::TensorId trunk = g.matrix(width, {.input = attended, .skip = stem});
    const net::TensorId normed = g.scaled_rms_norm(trunk);
    const net::Multiply gated{g.matrix(32, {.input = normed, .activation = net::Activation::kSilu}),
                              g.matrix(32, {.input = normed})};
    const net::TensorId last = g.matrix(width, {.input = g.add(gated), .skip = trunk});
    return {g.with_outputs({g.conv(net::native::kSpatialOutputs, {.input = last}),
                            g.conv(net::native::kVectorOutputs, {.input = net::kGlobalsTensor})}),
            {}};
  }

  backend::NetHandle load(const net::Net& net) {
    testing::internal::CaptureStderr();
    backend::NetHandle loaded = backend::load_calibrated(*backend, net, {size});
    notice = testing::internal::GetCapturedStderr();
    return loaded;
  }

  const go::BoardSize size{3, 3};
  std::unique_ptr<backend::Backend> backend =
      backend::with_cache(backend::make_backend({.kernels = backend::CudaKernels::kWgmma,
                                                 .precision = backend::Precision::kInt8}),
                          1 << 20);
  std::string notice;
};

TEST_F(EmulatedInt8, ACalibratedNetStaysCloseOnOtherPositions) {
  const net::Net net = net_of(64);
  const backend::NetHandle loaded = load(net);
  EXPECT_EQ(loaded->kernels(size, 1), "wgmma int8");
  EXPECT_EQ(notice, "");
  const auto reference = backend::make_backend({.kind = backend::BackendKind::kReference});
  const backend::NetHandle plain = reference->load(net.graph);
  const std::vector<go::Position> positions =
      backend::sample_positions(*reference, plain, size, 9, 5);
  EXPECT_LT(backend::measure_deviation(positions,
                                       backend::evaluate_positions(*backend, loaded, positions),
                                       backend::evaluate_positions(*reference, plain, positions))
                .policy,
            0.01);
}

TEST_F(EmulatedInt8, TooLargeAnErrorFallsBackWithANotice) {
  EXPECT_FALSE(load(net_of(64, 1000))->is_int8());
  EXPECT_THAT(notice, testing::HasSubstr("Using fp16, because INT8 moves"));
}

TEST_F(EmulatedInt8, ANarrowNetStaysInFp16) {
  EXPECT_EQ(load(net_of(32))->kernels(size, 1), "wgmma");
  EXPECT_THAT(notice, testing::HasSubstr("no layer of this net gains"));
}

TEST_F(EmulatedInt8, ATransformerGainsOnlyIfItRunsAsChains) {
  EXPECT_EQ(load(transformer_of(96))->kernels(size, 1), "wgmma int8");
  EXPECT_EQ(notice, "");
  EXPECT_FALSE(load(transformer_of(64))->is_int8());
  EXPECT_THAT(notice, testing::HasSubstr("no layer of this net gains"));
}

TEST_F(EmulatedInt8, TheReferenceRefusesIt) {
  EXPECT_THROW(backend::make_backend({.kind = backend::BackendKind::kReference,
                                      .precision = backend::Precision::kInt8}),
               UsageError);
}

}  // namespace
}  // namespace kiai::test
