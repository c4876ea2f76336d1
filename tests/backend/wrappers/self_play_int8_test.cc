#include "backend/wrappers/self_play_int8.h"

#include <gtest/gtest.h>

#include "backend/cpu/cpu_backend.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

// The CPU, whose "INT8" is fp32 with a chosen error. It keeps the last fit that it was given.
class PretendedInt8 final : public backend::Backend {
 public:
  backend::BackendInfo info() const override { return {.name = "pretended", .wants_int8 = true}; }
  backend::NetHandle load(const net::Graph& graph) override {
    ++loads;
    return std::make_shared<Net>(graph, cpu_->load(graph), false);
  }
  backend::NetHandle load_int8(const net::Graph& graph, const backend::Int8Fit& fit) override {
    ++loads;
    last_fit = fit;
    net::Graph changed(net::native::kPlanes, net::native::kGlobals);
    for (net::Op op : graph.ops()) {
      if (changed.tensor_count() == graph.outputs().back()) {
        std::get<net::Conv>(op).bias[wrong_output] += error;
      }
      changed.add(std::move(op));
    }
    for (const net::TensorId output : graph.outputs()) changed.add_output(output);
    return std::make_shared<Net>(graph, cpu_->load(changed), true);
  }
  std::unique_ptr<backend::Batch> make_batch(const backend::BatchShape& shape) override {
    return std::make_unique<Batch>(cpu_->make_batch(shape));
  }

  int wrong_output = net::native::kWinLogit;
  float error = 0.01F;
  int loads = 0;
  backend::Int8Fit last_fit;

 private:
  struct Net final : backend::LoadedNet {
    Net(const net::Graph& graph, backend::NetHandle loaded, bool pretends)
        : LoadedNet(graph), on_cpu(std::move(loaded)), pretends_int8(pretends) {}
    bool is_int8() const override { return pretends_int8; }

    backend::NetHandle on_cpu;
    bool pretends_int8;
  };

  struct Batch final : backend::WrappedBatch {
    explicit Batch(std::unique_ptr<backend::Batch> inner) : WrappedBatch(std::move(inner)) {}
    void start(const backend::NetHandle& net) override {
      submit_inner(dynamic_cast<const Net&>(*net).on_cpu);
    }
  };

  std::unique_ptr<Backend> cpu_ = backend::make_cpu_backend();
};

class SelfPlayInt8 : public testing::Test {
 protected:
  SelfPlayInt8() {
    auto pretended = std::make_unique<PretendedInt8>();
    device = pretended.get();
    backend = backend::with_self_play_int8(std::move(pretended));
  }

  // With a tiny net. Larger globals give larger activations.
  void play(go::BoardSize size, int batches, int rows, float scale = 1) {
    const backend::NetHandle tiny = backend->load(net::random_net({0, 8}, 1));
    std::vector<RawInput> inputs = random_inputs(graph, size, rows);
    for (RawInput& input : inputs) input.globals[0] *= scale;
    const auto batch = backend->make_batch({size, graph.io_shape(), rows});
    for (int i = 0; i < batches; ++i) run(*batch, tiny, inputs);
  }

  bool runs_in_int8(const backend::NetHandle& net, go::BoardSize size) {
    const std::vector<RawInput> inputs = random_inputs(graph, size, 1);
    return run(*backend->make_batch({size, graph.io_shape()}), net, inputs) !=
           run(*backend::make_cpu_backend(), graph, size, inputs);
  }

  float largest_range() {
    backend->load(graph);
    return std::ranges::max(device->last_fit.ranges.begin()->second);
  }

  const net::Graph graph = net::random_net({1, 64}, 1);
  PretendedInt8* device;
  std::unique_ptr<backend::Backend> backend;
};

TEST_F(SelfPlayInt8, ANetUsesItOnTheBoardsThatWereBeingPlayedOn) {
  play({3, 3}, 1, 127);
  EXPECT_FALSE(backend->load(graph)->is_int8());
  play({3, 3}, 1, 1);
  play({2, 3}, 1, 128);
  device->loads = 0;
  const backend::NetHandle net = backend->load(graph);
  EXPECT_TRUE(net->is_int8());
  EXPECT_TRUE(runs_in_int8(net, {3, 3}));
  EXPECT_TRUE(runs_in_int8(net, {2, 3}));
  EXPECT_EQ(device->loads, 2);
  EXPECT_FALSE(runs_in_int8(net, {4, 4}));
}

TEST_F(SelfPlayInt8, RangesFollowTheLatestPositions) {
  play({3, 3}, 1, 128);
  const float usual = largest_range();
  play({3, 3}, 128, 4, 1000);
  EXPECT_GT(largest_range(), 10 * usual);
  play({2, 2}, 1000, 1);
  EXPECT_LT(largest_range(), 2 * usual);
  EXPECT_FALSE(runs_in_int8(backend->load(graph), {3, 3}));
}

TEST_F(SelfPlayInt8, AnInexactNetFallsBackWithoutANotice) {
  play({3, 3}, 1, 128);
  device->error = 1;
  for (const int output : {net::native::kWinLogit, net::native::kPassLogit}) {
    device->wrong_output = output;
    testing::internal::CaptureStderr();
    const backend::NetHandle net = backend->load(graph);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_FALSE(net->is_int8());
    EXPECT_FALSE(runs_in_int8(net, {3, 3}));
  }
}

TEST_F(SelfPlayInt8, OnlyKiaisOwnNetsUseIt) {
  play({3, 3}, 1, 128);
  RandomGraph g(net::native::kPlanes + 1, net::native::kGlobals);
  const net::Graph foreign =
      g.with_outputs({g.conv(net::native::kSpatialOutputs, {.input = g.stem(), .kernel = 3}),
                      g.conv(net::native::kVectorOutputs, {.input = net::kGlobalsTensor})});
  EXPECT_FALSE(backend->load(foreign)->is_int8());
}

}  // namespace
}  // namespace kiai::test
