// The reference against sums done by hand, the batch contract, the cache and the error measure.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "backend/measure/sample_positions.h"
#include "backend/raw_io.h"
#include "backend/reference/reference_backend.h"
#include "backend/wrappers/cache.h"
#include "base/io/scratch_directory.h"
#include "base/numeric.h"
#include "base/threads/thread_group.h"
#include "net/inputs/native_codec.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace backend;

using Row = std::vector<float>;

auto is_near(const Row& row) { return testing::Pointwise(testing::FloatNear(1e-5F), row); }

// The result of `last`, added to `graph`, on a board three wide and two high.
Row reference_row(net::Graph graph, const net::Conv& last, const RawInput& input) {
  graph.add_output(graph.add(last));
  return run(*make_reference_backend(), graph, {3, 2}, {input}).front();
}

Row activated(net::Activation activation) {
  return reference_row(
      net::Graph(1, 1),
      {.input = net::kGlobalsTensor, .weights = {-1, 2}, .bias = {0, 0}, .activation = activation},
      {{0, 0, 0, 0, 0, 0}, {1}});
}

// The pool of the values 3, 1, 1, 1, 1, 3.
Row pooled(net::Pool::Third third) {
  net::Graph graph(1, 0);
  const net::TensorId values =
      graph.add(net::Conv{.input = net::kPlanesTensor, .weights = {2}, .bias = {1}});
  const net::TensorId pool = graph.add(net::Pool{values, third});
  return reference_row(graph,
                       {.input = pool, .weights = {1, 0, 0, 0, 1, 0, 0, 0, 1}, .bias = {0, 0, 0}},
                       {{1, 0, 0, 0, 0, 1}, {}});
}

TEST(Reference, ReadsPlanesFromBitsAndWritesChannelByChannel) {
  EXPECT_EQ(
      reference_row(net::Graph(2, 0),
                    {.input = net::kPlanesTensor, .weights = {1, 2, 10, 20}, .bias = {0, 100}},
                    {{0, 1, 2, 3, 0, 1}, {}}),
      (Row{0, 1, 2, 3, 0, 1, 100, 110, 120, 130, 100, 110}));
}

TEST(Reference, CorrelatesWithZeroPadding) {
  const net::Conv conv{.input = net::kPlanesTensor,
                       .kernel = 3,
                       .weights = {1, 2, 3, 4, 5, 6, 7, 8, 9},
                       .bias = {0}};
  EXPECT_EQ(reference_row(net::Graph(1, 0), conv, {{0, 0, 1, 0, 0, 0}, {}}),
            (Row{0, 6, 5, 0, 3, 2}));
}

TEST(Reference, FiveByFiveKernelReachesTwoPointsAway) {
  net::Conv conv{.input = net::kPlanesTensor, .kernel = 5, .weights = Row(25), .bias = {0}};
  std::iota(conv.weights.begin(), conv.weights.end(), 0);
  EXPECT_EQ(reference_row(net::Graph(1, 0), conv, {{1, 0, 0, 0, 0, 0}, {}}),
            (Row{12, 11, 10, 7, 6, 5}));
}

TEST(Reference, AddsBoardBiasAndSkipBeforeTheActivation) {
  const net::Conv conv{.input = net::kPlanesTensor,
                       .weights = {4},
                       .bias = {1},
                       .board_bias = net::kGlobalsTensor,
                       .skip = net::kPlanesTensor,
                       .activation = net::Activation::kRelu};
  EXPECT_EQ(reference_row(net::Graph(1, 1), conv, {{1, 0, 0, 0, 1, 0}, {-3}}),
            (Row{3, 0, 0, 0, 3, 0}));
}

TEST(Reference, ActivationsHaveTheirPublishedValues) {
  EXPECT_THAT(activated(net::Activation::kIdentity), is_near({-1, 2}));
  EXPECT_THAT(activated(net::Activation::kRelu), is_near({0, 2}));
  EXPECT_THAT(activated(net::Activation::kMish), is_near({-0.303401F, 1.943959F}));
  EXPECT_THAT(activated(net::Activation::kSilu), is_near({-0.268941F, 1.761594F}));
  EXPECT_THAT(activated(net::Activation::kSigmoid), is_near({0.268941F, 0.880797F}));
}

TEST(Reference, AffineScalesAndShiftsEachChannel) {
  net::Graph graph(2, 0);
  const net::TensorId affine =
      graph.add(net::Affine{net::kPlanesTensor, {3, -5}, {-1, 2}, net::Activation::kRelu});
  EXPECT_EQ(reference_row(graph, {.input = affine, .weights = {1, 10}, .bias = {0}},
                          {{0, 1, 2, 3, 0, 0}, {}}),
            (Row{20, 22, 0, 2, 20, 20}));
}

// k = (sqrt(6) - 14) / 10 = -1.155051.
TEST(Reference, MaxPoolGivesMeanScaledMeanAndMaximum) {
  EXPECT_THAT(pooled(net::Pool::Third::kMax), is_near({1.666667F, -1.925085F, 3}));
}

TEST(Reference, QuadraticPoolEndsWithAThirdMean) {
  EXPECT_THAT(pooled(net::Pool::Third::kQuadraticMean),
              is_near({1.666667F, -1.925085F, 2.056905F}));
}

TEST(Batch, RefusesAPositionBeyondItsCapacity) {
  FakeBackend backend;
  const auto batch = backend.make_batch({{2, 2}, net::native::kIoShape, 1});
  batch->add();
  EXPECT_THROW(batch->add(), std::logic_error);
}

TEST(Batch, RefusesWorkWhileInFlight) {
  FakeBackend backend;
  const auto batch = backend.make_batch({{2, 2}, net::native::kIoShape, 2});
  batch->add();
  batch->submit(fake_net());
  EXPECT_THROW(batch->add(), std::logic_error);
  EXPECT_THROW(batch->submit(fake_net()), std::logic_error);
}

TEST(Batch, RepeatsTheWorkInFlight) {
  FakeBackend backend;
  const auto batch = backend.make_batch({{2, 2}, net::native::kIoShape, 2});
  batch->add();
  batch->submit(fake_net());
  batch->repeat();
  batch->wait();
  EXPECT_EQ(backend.evaluations(), 2);
}

TEST(RecordedPositions, ComeFromEveryTurnOfTheGamesOnThatBoard) {
  const ScratchDirectory folder;
  write_file_atomically(folder.path() / "a.sgf", "(;SZ[5];B[aa];W[bb];B[cc])");
  write_file_atomically(folder.path() / "b.sgf", "(;SZ[9];B[aa])");
  write_file_atomically(folder.path() / "notes.txt", "no game");
  make_directory(folder.path() / "more");
  std::vector<int> moves;
  for (const go::Position& position : recorded_positions(folder.path(), {5, 5}, 3, 1)) {
    moves.push_back(position.move_count());
  }
  EXPECT_THAT(moves, testing::UnorderedElementsAre(0, 1, 2));
  EXPECT_THAT([&] { recorded_positions(folder.path(), {5, 5}, 4, 1); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("holds 3 positions")));
  EXPECT_THROW(recorded_positions(folder.path() / "none", {5, 5}, 1, 1), Error);
}

TEST(Batch, RefusesANetOfAnotherShape) {
  FakeBackend backend;
  EXPECT_THROW(backend.make_batch({{2, 2}, {1, 1, 1}, 1})->submit(fake_net()), std::logic_error);
}

void echo(net::NetInput input, std::span<float> row) {
  row.front() = static_cast<float>(input.points.back());
  row.back() = input.globals.back();
}

class Cache : public testing::Test {
 protected:
  void make(std::size_t max_bytes) {
    auto fake = std::make_unique<FakeBackend>(echo);
    inner = fake.get();
    cached = with_cache(std::move(fake), max_bytes);
  }
  void SetUp() override { make(1 << 20); }

  // Looks up one input for each mark, and checks the answers.
  void ask(const std::vector<std::uint32_t>& marks, float global = 0, go::BoardSize size = {3, 2}) {
    std::vector<RawInput> inputs;
    inputs.reserve(marks.size());
    for (const std::uint32_t mark : marks) {
      inputs.push_back({std::vector<std::uint32_t>(size.area()), {0, 0, global}});
      inputs.back().points.back() = mark;
    }
    const BatchShape shape{size, net::native::kIoShape, static_cast<int>(marks.size())};
    EXPECT_EQ(run(*cached->make_batch(shape), net, inputs),
              run(*FakeBackend(echo).make_batch(shape), net, inputs));
  }

  static std::vector<std::uint32_t> marks_up_to(int count) {
    std::vector<std::uint32_t> marks(count);
    std::iota(marks.begin(), marks.end(), 1);
    return marks;
  }

  FakeBackend* inner = nullptr;
  std::unique_ptr<Backend> cached;
  NetHandle net = fake_net();
};

TEST_F(Cache, HitsNeverReachTheInnerBackend) {
  ask({1, 2, 3});
  ask({3, 1, 2});
  EXPECT_EQ(inner->evaluations(), 3);
}

TEST_F(Cache, KeepsHitsAndMissesOfOneBatchInOrder) {
  ask({1, 2});
  ask({4, 2, 5, 1, 6});
  EXPECT_EQ(inner->evaluations(), 5);
}

TEST_F(Cache, ANewNetMisses) {
  ask({1});
  net = fake_net();
  ask({1});
  EXPECT_EQ(inner->evaluations(), 2);
}

TEST_F(Cache, OtherGlobalsMiss) {
  ask({1}, 0.5F);
  ask({1}, -0.5F);
  EXPECT_EQ(inner->evaluations(), 2);
}

TEST_F(Cache, AnotherBoardOfTheSameAreaMisses) {
  ask({1}, 0, {3, 2});
  ask({1}, 0, {2, 3});
  EXPECT_EQ(inner->evaluations(), 2);
}

TEST_F(Cache, KeepsOneBoardSizeWhileAskedAboutAnother) {
  for (const int side : {2, 3, 2, 3}) ask({1, 2, 3}, 0, {side, side});
  EXPECT_EQ(inner->evaluations(), 6);
}

TEST_F(Cache, ATinyOneForgetsButStaysRight) {
  make(1 << 14);
  ask(marks_up_to(1000));
  ask(marks_up_to(1000));
  EXPECT_GT(inner->evaluations(), 1500);
  EXPECT_LT(inner->evaluations(), 2000);
}

TEST_F(Cache, StaysRightUnderThreadsWithSeveralBoardSizes) {
  make(1 << 16);
  ThreadGroup threads;
  for (const int side : {2, 2, 3, 4}) {
    threads.start([&, side](const std::stop_token& /*stop*/) {
      for (int round = 0; round < 5; ++round) ask(marks_up_to(300), 0, {side, side});
    });
  }
  threads.join();
}

// On an empty 2x2 board, against a row of zeros.
Deviation deviation_with(int index, float value) {
  const std::vector<go::Position> positions{go::Position({2, 2}, {})};
  const OutputRows zeros{Row(net::native::kIoShape.output_floats({2, 2}))};
  OutputRows changed = zeros;
  changed[0][index] = value;
  return measure_deviation(positions, changed, zeros);
}

TEST(Deviation, IsMeasuredInProbabilitiesAndPoints) {
  EXPECT_NEAR(deviation_with(0, std::log(4.0F)).policy, 0.5 - 0.2, 1e-6);
  EXPECT_NEAR(deviation_with(8 + net::native::kWinLogit, std::log(2.0F)).win_rate, 0.125, 1e-6);
  EXPECT_NEAR(deviation_with(8 + net::native::kScore, 0.5F).score, 10, 1e-6);
}

TEST(Deviation, AllowsMoreForFp16) {
  EXPECT_TRUE(deviation_with(0, 0.01F).is_acceptable({.is_fp16 = true}));
  EXPECT_FALSE(deviation_with(0, 0.01F).is_acceptable({.is_fp16 = false}));
}

TEST(Deviation, NeverAcceptsANan) {
  EXPECT_FALSE(deviation_with(0, std::nanf("")).is_acceptable({.is_fp16 = true}));
}

TEST(Softmax, SurvivesLargeLogits) {
  Row values{1000, 1001, -1000};
  softmax(values);
  EXPECT_THAT(values, is_near({0.268941F, 0.731059F, 0}));
}

}  // namespace
}  // namespace kiai::test
