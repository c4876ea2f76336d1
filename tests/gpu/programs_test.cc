// What is built on the back end, run on emulated cards.
#include <gmock/gmock.h>

#include "backend/cache.h"
#include "backend/calibration.h"
#include "backend/raw_io.h"
#include "backend/sample_positions.h"
#include "emulator/settings.h"
#include "net/lowering.h"
#include "search/go_analysis.h"

namespace kiai::test {
namespace {

TEST(EmulatedSearch, TwoCardsServeOneTree) {
  const auto backend = make_backend({BackendKind::kCuda, CudaKernels::kWgmma, 1, {0, 1}});
  AnalysisPool pool(Model::load(*backend, {random_net({0, 8}, 1), {}}), {.threads = 2});
  const std::int64_t before[] = {emulator::kernels_launched(0), emulator::kernels_launched(1)};
  Analysis analysis(pool);
  analysis.start(Position({4, 4}, {}), {}, {.visits = 150});
  analysis.wait();
  EXPECT_EQ(analysis.report().root.visits, 150);
  EXPECT_THAT(pool.evaluations(), testing::AllOf(testing::Gt(75), testing::Le(150)));
  for (const int card : {0, 1}) EXPECT_GT(emulator::kernels_launched(card), before[card]);
}

class EmulatedInt8 : public testing::Test {
 protected:
  // The smallest net with a layer in INT8. Its first two channels are equal, and that layer weighs
  // them by `outlier` and its negative: they cancel, but leave few steps for the other weights.
  static Net net_of(int channels, float outlier = 0) {
    Random random(1);
    const auto layer = [&](TensorId input, int kernel, int inputs, int outputs) {
      const int depth = kernel * kernel * inputs;
      Conv conv{input, kernel, std::vector<float>(outputs * depth), std::vector<float>(outputs)};
      for (float& weight : conv.weights) weight = 2 * random.normal() / std::sqrt(depth);
      return conv;
    };
    Graph graph(native::kPlanes, native::kGlobals);
    Conv stem = layer(kPlanesTensor, 1, native::kPlanes, channels);
    stem.activation = Activation::kRelu;
    stem.bias[0] = stem.bias[1] = 1;
    std::fill_n(stem.weights.begin(), 2 * native::kPlanes, 0);
    Conv head = layer(graph.add(stem), 3, channels, native::kSpatialOutputs);
    head.weights[0] = outlier;
    head.weights[1] = -outlier;
    graph.add_output(graph.add(head));
    graph.add_output(graph.add(layer(kGlobalsTensor, 1, native::kGlobals, native::kVectorOutputs)));
    return {std::move(graph), {}};
  }

  NetHandle load(const Net& net) {
    testing::internal::CaptureStderr();
    NetHandle loaded = load_calibrated(*backend, net, {size});
    notice = testing::internal::GetCapturedStderr();
    return loaded;
  }

  const BoardSize size{3, 3};
  std::unique_ptr<Backend> backend = with_cache(
      make_backend({.kernels = CudaKernels::kWgmma, .precision = Precision::kInt8}), 1 << 20);
  std::string notice;
};

TEST_F(EmulatedInt8, ACalibratedNetStaysCloseOnOtherPositions) {
  const Net net = net_of(64);
  const NetHandle loaded = load(net);
  EXPECT_EQ(loaded->kernels(size, 1), "wgmma int8");
  EXPECT_EQ(notice, "");
  const auto reference = make_backend({.kind = BackendKind::kReference});
  const NetHandle plain = reference->load(net.graph);
  const std::vector<Position> positions = sample_positions(*reference, plain, size, 9, 5);
  EXPECT_LT(measure_deviation(positions, evaluate_positions(*backend, loaded, positions),
                              evaluate_positions(*reference, plain, positions))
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

TEST_F(EmulatedInt8, TheReferenceRefusesIt) {
  EXPECT_THROW(make_backend({.kind = BackendKind::kReference, .precision = Precision::kInt8}),
               UsageError);
}

}  // namespace
}  // namespace kiai::test
