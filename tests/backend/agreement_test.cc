// Every back end of the table against the reference, from single ops up to whole nets.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/cpu_backend.h"
#include "backend/cpu/kernels.h"
#include "backend/factory.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "base/threads/thread_group.h"
#include "net/formats/net_file.h"
#include "net/inputs/leela_codec.h"
#include "net/inputs/native_codec.h"
#include "net/model/lowering.h"
#include "support/sai_nets.h"
#include "support/shapes.h"

namespace kiai::test {
namespace {

using namespace backend;

using enum net::Activation;

struct BoardCase {
  go::BoardSize board;
  std::vector<int> batch_sizes;
};
using BoardCases = std::vector<BoardCase>;

// What a test runs on devices that are too slow for every case. A real GPU runs kGpuCases.
struct QuickCases {
  BoardCases on_processor;
  BoardCases on_emulator;
};

BoardCases on_every_board(const std::vector<int>& batch_sizes) {
  BoardCases cases;
  for (const go::BoardSize board :
       {go::BoardSize{9, 9}, {2, 2}, {3, 3}, {5, 5}, {7, 12}, {13, 13}, {19, 19}}) {
    cases.push_back({board, batch_sizes});
  }
  return cases;
}

const BoardCases kGpuCases = on_every_board({1, 7, 1001});

const QuickCases kForOneOp{.on_processor = {{{2, 2}, {1, 7, 101}},
                                            {{3, 3}, {7}},
                                            {{5, 5}, {7}},
                                            {{9, 9}, {1, 7}},
                                            {{7, 12}, {2}},
                                            {{13, 13}, {1}},
                                            {{19, 19}, {2}}},
                           .on_emulator = on_every_board({1, 7})};

const QuickCases kForSmallNets{.on_processor = {{{2, 2}, {1, 7, 101}},
                                                {{3, 3}, {7}},
                                                {{5, 5}, {2}},
                                                {{9, 9}, {1}},
                                                {{7, 12}, {1}},
                                                {{19, 19}, {1}}},
                               .on_emulator = {{{2, 2}, {1, 7}},
                                               {{3, 3}, {1, 7}},
                                               {{5, 5}, {1, 7}},
                                               {{9, 9}, {1}},
                                               {{7, 12}, {1}},
                                               {{13, 13}, {1}},
                                               {{19, 19}, {1}}}};

QuickCases on_both(const BoardCases& cases) { return {cases, cases}; }

// From games of random moves, spread over the first half.
std::vector<go::Position> random_positions(go::BoardSize size, int count) {
  Random random(2);
  go::MoveBuffer buffer;
  std::vector<go::Position> positions;
  for (int game = 1; game <= count; ++game) {
    go::Position& position = positions.emplace_back(size, go::Rules{.komi = 5.5F + game});
    while (position.move_count() < size.area() / (2 * game) && !position.is_over()) {
      const std::span<const go::Move> legal = position.legal_moves(buffer);
      position.play(legal[random.below(static_cast<int>(legal.size()))]);
    }
  }
  return positions;
}

struct Candidate {
  std::string name;
  BackendConfig config;
  bool redoes_overflows = false;

  friend std::ostream& operator<<(std::ostream& out, const Candidate& candidate) {
    return out << candidate.name;
  }
};

// One for each back end of the table, and for CUDA one for each family of kernels.
std::vector<Candidate> candidates() {
  std::vector<Candidate> all{{"cuda_on_chip", {BackendKind::kCuda, CudaKernels::kOnChip}},
                             {"cuda_mma", {BackendKind::kCuda, CudaKernels::kMma}},
                             {"cuda_wgmma", {BackendKind::kCuda, CudaKernels::kWgmma}},
                             {"cuda_fp32", {BackendKind::kCuda}, /*redoes_overflows=*/true}};
  for (const BackendEntry& entry : backend_table()) {
    if (entry.kind == BackendKind::kCuda || entry.kind == BackendKind::kReference) continue;
    std::string name(entry.name);
    std::ranges::replace(name, '-', '_');  // GoogleTest takes no hyphen in a name.
    all.push_back({name, {.kind = entry.kind}});
  }
  return all;
}

// A test stops at its first disagreement, so that a broken kernel gives a short report.
class Agreement : public testing::TestWithParam<Candidate> {
 protected:
  void SetUp() override {
    std::string why_not;
    backend = open_if_present(GetParam().config, why_not);
    if (!backend) GTEST_SKIP() << why_not;
    const auto& [name, config, redoes_overflows] = GetParam();
    if (redoes_overflows) backend = entry_of(config.kind).open_in_fp32(config, 0);
  }

  double tolerance() const { return backend->info().is_fp16 ? 1e-2 : 1e-4; }

  const BoardCases& cases_of_device(const QuickCases& quick) const {
    if (is_emulated(*backend)) return quick.on_emulator;
    return backend->info().is_gpu ? kGpuCases : quick.on_processor;
  }

  // The reference is slow, so a batch repeats at most this many positions.
  static int distinct_positions(const std::vector<int>& batch_sizes) {
    return std::min(3, std::ranges::max(batch_sizes));
  }

  void check_cases(const net::Graph& graph, const BoardCases& cases) {
    const NetHandle net = backend->load(graph);
    for (const auto& [size, batch_sizes] : cases) {
      const std::vector<RawInput> inputs =
          random_inputs(graph, size, distinct_positions(batch_sizes));
      const OutputRows expected = run(*reference, graph, size, inputs);
      for (const int count : batch_sizes) {
        const auto batch = backend->make_batch({size, net->io(), count});
        ASSERT_TRUE(rows_agree(run(*batch, net, repeat_shuffled(inputs, count)),
                               repeat_shuffled(expected, count), tolerance()))
            << fmt::format("board {}x{}, batch {}", size.width, size.height, count);
      }
    }
  }

  void check_random_inputs(const net::Graph& graph, const QuickCases& quick = kForOneOp) {
    check_cases(graph, cases_of_device(quick));
  }

  void check_positions(const net::NetShape& shape, const QuickCases& quick) {
    const net::Graph graph = net::random_net(shape, 3);
    const NetHandle net = backend->load(graph);
    const NetHandle plain = reference->load(graph);
    for (const auto& [size, batch_sizes] : cases_of_device(quick)) {
      const std::vector<go::Position> distinct =
          random_positions(size, distinct_positions(batch_sizes));
      const OutputRows answers = evaluate_positions(*reference, plain, distinct);
      for (const int count : batch_sizes) {
        SCOPED_TRACE(fmt::format("board {}x{}, batch {}", size.width, size.height, count));
        const std::vector<go::Position> positions = repeat_shuffled(distinct, count);
        const OutputRows expected = repeat_shuffled(answers, count);
        const OutputRows actual = evaluate_positions(*backend, net, positions);
        ASSERT_TRUE(rows_agree(actual, expected, tolerance()));
        const Deviation deviation = measure_deviation(positions, actual, expected);
        ASSERT_TRUE(deviation.is_acceptable(backend->info()))
            << "policy " << deviation.policy << ", win rate " << deviation.win_rate;
      }
    }
  }

  std::unique_ptr<Backend> reference = make_backend({.kind = BackendKind::kReference});
  std::unique_ptr<Backend> backend;
};

// Each of these small graphs adds one feature, and fits the on-chip kernel.

TEST_P(Agreement, OneByOneConvolution) {
  RandomGraph g;
  check_random_inputs(g.with_outputs({g.conv(2, {.input = net::kPlanesTensor})}));
}

TEST_P(Agreement, ThreeByThreeConvolution) {
  RandomGraph g;
  check_random_inputs(g.with_outputs({g.conv(2, {.input = net::kPlanesTensor, .kernel = 3})}));
}

TEST_P(Agreement, ThirtyTwoPlanesAndEightOutputs) {
  RandomGraph g(32, 0);
  check_random_inputs(g.with_outputs({g.conv(8, {.input = net::kPlanesTensor})}));
}

TEST_P(Agreement, DenseLayerOnTheGlobals) {
  RandomGraph g;
  check_random_inputs(g.with_outputs({g.conv(5, {.input = net::kGlobalsTensor})}));
}

TEST_P(Agreement, DenseLayersWithASkip) {
  RandomGraph g(10, 19);
  const net::TensorId first = g.conv(64, {.input = net::kGlobalsTensor, .activation = kRelu});
  const net::TensorId second = g.conv(64, {.input = first, .skip = first});
  check_random_inputs(g.with_outputs({g.conv(64, {.input = second})}));
}

TEST_P(Agreement, HiddenSpatialLayer) {
  RandomGraph g;
  check_random_inputs(g.with_outputs({g.conv(2, {.input = g.stem(), .kernel = 3})}));
}

TEST_P(Agreement, BoardBias) {
  RandomGraph g;
  const net::TensorId bias = g.conv(64, {.input = net::kGlobalsTensor});
  const net::TensorId biased = g.conv(64, {.input = net::kPlanesTensor, .board_bias = bias});
  check_random_inputs(g.with_outputs({g.conv(2, {.input = biased})}));
}

TEST_P(Agreement, BoardBiasOnAnOutput) {
  RandomGraph g;
  const net::TensorId bias = g.conv(2, {.input = net::kGlobalsTensor});
  check_random_inputs(
      g.with_outputs({g.conv(2, {.input = net::kPlanesTensor, .board_bias = bias})}));
}

TEST_P(Agreement, Skip) {
  RandomGraph g;
  const net::TensorId stem = g.stem();
  const net::TensorId inner = g.conv(64, {.input = stem, .activation = kRelu});
  const net::TensorId sum = g.conv(64, {.input = inner, .skip = stem, .activation = kRelu});
  check_random_inputs(g.with_outputs({g.conv(2, {.input = sum})}));
}

TEST_P(Agreement, MaxPool) {
  RandomGraph g;
  check_random_inputs(
      g.with_outputs({g.conv(5, {.input = g.pool(g.stem(), net::Pool::Third::kMax)})}));
}

TEST_P(Agreement, QuadraticPool) {
  RandomGraph g;
  const net::TensorId pooled = g.pool(g.stem(), net::Pool::Third::kQuadraticMean);
  check_random_inputs(g.with_outputs({g.conv(5, {.input = pooled})}));
}

TEST_P(Agreement, PoolOfSixteenChannels) {
  RandomGraph g;
  const net::TensorId stem = g.conv(16, {.input = net::kPlanesTensor, .activation = kRelu});
  check_random_inputs(g.with_outputs({g.conv(5, {.input = g.pool(stem, net::Pool::Third::kMax)})}));
}

// 80 channels make five tiles of each tap, and 128 make two.
TEST_P(Agreement, WideLayersAndTheirPool) {
  for (const int channels : {80, 128}) {
    RandomGraph g;
    const net::TensorId stem = g.conv(channels, {.input = net::kPlanesTensor, .activation = kRelu});
    const net::TensorId bias = g.conv(channels, {.input = g.pool(stem, net::Pool::Third::kMax)});
    const net::TensorId sum = g.conv(channels, {.input = stem, .board_bias = bias, .skip = stem});
    check_random_inputs(g.with_outputs({g.conv(2, {.input = sum, .kernel = 3})}), kForSmallNets);
  }
}

// From here on, not everything fits on chip.

TEST_P(Agreement, MaxPoolOfNegativeValues) {
  net::Graph graph(1, 0);
  const net::TensorId negative =
      graph.add(net::Conv{.input = net::kPlanesTensor, .weights = {-1}, .bias = {-2}});
  const net::TensorId pooled = graph.add(net::Pool{negative});
  graph.add_output(graph.add(net::Conv{.input = pooled, .weights = {0, 0, 1}, .bias = {0}}));
  check_random_inputs(graph);
}

TEST_P(Agreement, GraphInKataGosStyle) { check_random_inputs(katago_style_graph(), kForSmallNets); }

TEST_P(Agreement, HeadsInLeelaZerosStyle) {
  check_cases(leela_style_heads({6, 5}), {{{6, 5}, {2}}});
}

TEST_P(Agreement, SaisNets) {
  for (const SaiSpec& spec :
       {SaiSpec{49, 17, 'V', 5}, {17, 34, 'T', 3}, {1, 18, 'I', 3}, {209, 13, 'Y', 9}}) {
    SCOPED_TRACE(spec.version);
    check_cases(net::decode_net(sai_net_file(spec)).graph, {{{spec.side, spec.side}, {2}}});
  }
}

TEST_P(Agreement, Transformer) { check_cases(transformer_graph(), {{{3, 4}, {2}}}); }

TEST_P(Agreement, NormsAndGatesBesideProducts) {
  check_cases(graph_of_norms_and_gates(), {{{3, 4}, {3}}, {{9, 7}, {1}}});
}

// More keys than one step of a running softmax takes.
TEST_P(Agreement, NarrowAndWideHeadsOnALargerBoard) {
  for (const auto& [key_width, value_width] : {std::pair{32, 32}, {6, 8}, {8, 5}, {72, 64}}) {
    SCOPED_TRACE(fmt::format("keys of {}, values of {}", key_width, value_width));
    RandomGraph g;
    const net::TensorId stem = g.matrix(16, {.input = net::kPlanesTensor}, 2);
    const net::TensorId mixed = g.attention({stem, 2, 1, key_width, value_width}, true);
    check_cases(g.with_outputs({g.conv(3, {.input = mixed})}), {{{7, 10}, {2}}});
  }
}

// A point's query, key and value are all 0 or all 15, so the logits are 0 or 450.
TEST_P(Agreement, LogitsBeyondTheRangeOfAnExponential) {
  net::Graph graph(1, 0);
  const net::TensorId packed = graph.add(net::Conv{.input = net::kPlanesTensor,
                                                   .weights = std::vector<float>(12, 15),
                                                   .bias = std::vector<float>(12)});
  const net::TensorId mixed = graph.add(net::Attention{packed, 1, 1, 4, 4});
  graph.add_output(graph.add(net::Conv{.input = mixed, .weights = {1, 1, 1, 1}, .bias = {0}}));
  check_cases(graph, {{{7, 10}, {2}}});
}

// A sum of squares that overflows would give a gain of zero. Without a bias, the norm may run
// inside the product that follows it.
TEST_P(Agreement, ANormDoesNotHideAnOverflow) {
  constexpr go::BoardSize kSize{2, 2};
  for (const float bias : {0.0F, 1.0F}) {
    net::Graph graph(1, 0);
    const net::TensorId large =
        graph.add(net::Conv{.input = net::kPlanesTensor, .weights = {0}, .bias = {1e30F}});
    const net::TensorId normed = graph.add(net::RmsNorm{large, {1}, {bias}, 1e-3F});
    graph.add_output(graph.add(net::Conv{.input = normed, .weights = {1}, .bias = {0}}));
    EXPECT_FALSE(std::isfinite(run(*backend, graph, kSize, random_inputs(graph, kSize, 1))[0][0]));
  }
}

TEST_P(Agreement, EveryArchitectureThatKiaiTrains) {
  constexpr go::BoardSize kBoard{4, 4};
  for (const auto& [name, shape] : every_architecture()) {
    SCOPED_TRACE(name);
    check_cases(net::random_net(shape, 1, kBoard), {{kBoard, {2}}});
  }
}

TEST_P(Agreement, NetOf16Channels) { check_positions({3, 16}, kForSmallNets); }
TEST_P(Agreement, NetOf24Channels) { check_positions({3, 24}, kForSmallNets); }
TEST_P(Agreement, NetOf32Channels) {
  check_positions({5, 32}, on_both({{{2, 2}, {1, 7}}, {{3, 3}, {7}}, {{9, 9}, {1}}}));
}
TEST_P(Agreement, NetOf48Channels) {
  check_positions({3, 48}, on_both({{{2, 2}, {1, 7}}, {{3, 3}, {2}}, {{7, 12}, {1}}}));
}
TEST_P(Agreement, NetOf64Channels) {
  check_positions({6, 64}, on_both({{{2, 2}, {2}}, {{9, 9}, {1}}}));
}
TEST_P(Agreement, NetOf96Channels) {
  check_positions({3, 96}, on_both({{{2, 2}, {2}}, {{5, 5}, {1}}}));
}

INSTANTIATE_TEST_SUITE_P(Backends, Agreement, testing::ValuesIn(candidates()),
                         testing::PrintToStringParamName());

// How batches are filled and shared. The CPU's threads change only this, and not its kernels.
class BatchAgreement : public Agreement {};

TEST_P(BatchAgreement, SmallAndLargeBatches) {
  EXPECT_EQ(backend->info().name, entry_of(GetParam().config.kind).name);
  check_random_inputs(net::random_net({1, 16}, 1),
                      {.on_processor = {{{2, 2}, {1, 2, 3, 4, 1001}}, {{9, 9}, {1, 7}}},
                       .on_emulator = {{{2, 2}, {1, 17}}}});
}

TEST_P(BatchAgreement, OneBatchSwitchesBetweenNetsAndFillLevels) {
  const go::BoardSize size{5, 5};
  const auto batch = backend->make_batch({size, net::native::kIoShape, 9});
  int count = 9;
  for (const net::NetShape& shape : {net::NetShape{1, 16}, {1, 16}, {1, 72}, {3, 24}, {1, 16}}) {
    const net::Graph graph = net::random_net(shape, count);
    const std::vector<RawInput> inputs = random_inputs(graph, size, count);
    ASSERT_TRUE(rows_agree(run(*batch, backend->load(graph), inputs),
                           run(*reference, graph, size, inputs), tolerance()))
        << "net " << shape.blocks << "x" << shape.channels << ", batch " << count;
    count -= 2;
  }
}

TEST_P(BatchAgreement, SeveralThreadsShareOneNet) {
  const net::Graph graph = net::random_net({3, 16}, 4);
  const NetHandle net = backend->load(graph);
  const std::vector<int> batch_sizes =
      is_emulated(*backend) ? std::vector{1, 2, 3} : std::vector{1, 2, 3, 5, 8, 13, 20};
  ThreadGroup threads;
  for (int side = 2; side < 6; ++side) {
    threads.start([&, size = go::BoardSize{side, side}](const std::stop_token& /*stop*/) {
      const std::vector<RawInput> inputs = random_inputs(graph, size, 3);
      const OutputRows expected = run(*reference, graph, size, inputs);
      const auto batch = backend->make_batch({size, net->io(), 20});
      for (const int count : batch_sizes) {
        ASSERT_TRUE(rows_agree(run(*batch, net, repeat_shuffled(inputs, count)),
                               repeat_shuffled(expected, count), tolerance()))
            << "board " << size.width << ", batch " << count;
      }
    });
  }
  threads.join();
}

INSTANTIATE_TEST_SUITE_P(Backends, BatchAgreement, testing::ValuesIn(candidates()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Threads, BatchAgreement,
                         testing::Values(Candidate{"cpu",
                                                   {.kind = BackendKind::kCpu, .cpu_threads = 3}}),
                         testing::PrintToStringParamName());

// The CPU's own paths, on each instruction set of this processor.
class CpuAgreement : public testing::Test {
 protected:
  static std::vector<std::unique_ptr<Backend>> every_instruction_set() {
    std::vector<std::unique_ptr<Backend>> backends;
    for (const cpu::Kernels* kernels : cpu::usable_kernels()) {
      backends.push_back(make_cpu_backend({.instructions = kernels->name}));
    }
    return backends;
  }

  void check(const net::Graph& graph, go::BoardSize size, int count) {
    const std::vector<RawInput> inputs = random_inputs(graph, size, count);
    const OutputRows expected = run(*reference, graph, size, inputs);
    for (const auto& cpu : backends) {
      EXPECT_TRUE(rows_agree(run(*cpu, graph, size, inputs), expected, 3e-5))
          << fmt::format("{}, board {}x{}", cpu->info().device, size.width, size.height);
    }
  }

  std::unique_ptr<Backend> reference = make_backend({.kind = BackendKind::kReference});
  std::vector<std::unique_ptr<Backend>> backends = every_instruction_set();
};

TEST_F(CpuAgreement, GraphInKataGosStyle) { check(katago_style_graph(), {5, 2}, 3); }

// Every side of tile, every overhang, and every height of register tile.
TEST_F(CpuAgreement, TilesCoverEveryBoard) {
  RandomGraph g(3, 1);
  const net::TensorId stem = g.conv(3, {.input = net::kPlanesTensor, .activation = kRelu});
  const net::TensorId bias = g.conv(3, {.input = net::kGlobalsTensor});
  const net::Graph graph =
      g.with_outputs({g.conv(3, {.input = stem, .kernel = 3, .board_bias = bias, .skip = stem})});
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    check(graph, {side, side}, 2);
    check(graph, {side, go::kMinSide + go::kMaxSide - side}, 1);
  }
}

TEST_F(CpuAgreement, ChannelsNeedNotFillAPanel) {
  for (const int channels : {1, 15, 16, 17, 33, 130}) {
    RandomGraph g(4, 0);
    const net::TensorId wide = g.conv(channels, {.input = net::kPlanesTensor, .kernel = 3});
    const net::TensorId narrow = g.conv(3, {.input = wide, .kernel = 3, .activation = kRelu});
    const net::TensorId sum = g.conv(channels, {.input = narrow, .kernel = 3, .skip = wide});
    check(g.with_outputs({g.conv(2, {.input = sum}), g.conv(channels, {.input = narrow})}), {4, 3},
          2);
  }
}

TEST_F(CpuAgreement, FiveByFiveOnAHiddenLayer) {
  RandomGraph g;
  const net::TensorId hidden = g.conv(5, {.input = net::kPlanesTensor, .activation = kRelu});
  const net::Graph graph = g.with_outputs({g.conv(3, {.input = hidden, .kernel = 5})});
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {7, 6}}) check(graph, size, 2);
}

TEST_F(CpuAgreement, AnyOpReadsThePlanes) { check(graph_of_ops_on_the_planes(), {9, 7}, 3); }

TEST_F(CpuAgreement, HeadsInLeelaZerosStyle) { check(leela_style_heads({6, 5}), {6, 5}, 5); }

TEST_F(CpuAgreement, Transformer) {
  const net::Graph graph = transformer_graph();
  for (const go::BoardSize size : {go::BoardSize{2, 2}, {4, 4}, {19, 2}, {3, 7}})
    check(graph, size, 3);
}

TEST_F(CpuAgreement, NormsAndGatesBesideProducts) { check(graph_of_norms_and_gates(), {9, 7}, 3); }

TEST_F(CpuAgreement, SmoothActivationsHoldAtExtremeValues) {
  for (const net::Activation activation : {kMish, kSilu, kSigmoid}) {
    for (const float x : {-1e30F, -200.0F, -88.0F, -20.0F, -1e-40F, 19.9F, 20.1F, 90.0F, 1e14F}) {
      net::Graph graph(1, 0);
      graph.add_output(graph.add(net::Conv{
          .input = net::kPlanesTensor, .weights = {0}, .bias = {x}, .activation = activation}));
      SCOPED_TRACE(x);
      check(graph, {2, 2}, 1);
    }
  }
}

TEST_F(CpuAgreement, TheCallerKeepsItsDenormals) {
  check(net::random_net({0, 8}, 1), {2, 2}, 1);
  const volatile float tiny = 1e-40F;
  EXPECT_GT(tiny * 2, tiny);
}

TEST_F(CpuAgreement, AForeignNetIsComparedThroughItsCodec) {
  const go::BoardSize size{3, 3};
  const auto codec = net::leela_codec(1, size.width);
  RandomGraph g(net::leela::kPlanes, net::leela::kGlobals);
  const net::TensorId flat =
      g.add(net::Flatten{g.conv(2, {.input = net::kPlanesTensor, .kernel = 3}), size});
  const net::Graph graph = g.with_outputs({g.conv(size.area() + 2, {.input = flat})});
  const std::vector<go::Position> positions = random_positions(size, 3);
  const OutputRows expected =
      evaluate_positions(*reference, reference->load(graph), positions, *codec);
  Backend& cpu = *backends.front();
  OutputRows actual = evaluate_positions(cpu, cpu.load(graph), positions, *codec);
  EXPECT_TRUE(measure_deviation(positions, actual, expected, *codec).is_acceptable(cpu.info()));

  actual.back().back() += 0.1F;  // The value.
  const Deviation deviation = measure_deviation(positions, actual, expected, *codec);
  EXPECT_GT(deviation.win_rate, 1e-3);
  EXPECT_LT(deviation.policy, 1e-4);
  const ErrorSpread spread =
      measure_spread(&Deviation::win_rate, positions, actual, expected, *codec);
  EXPECT_EQ(spread.percentile_99, deviation.win_rate);
  EXPECT_NEAR(spread.mean, deviation.win_rate / 3, 1e-5);
}

// Searches are repeatable, and the cache is exact, only if this holds.
TEST_F(CpuAgreement, AnAnswerDoesNotDependOnTheRestOfItsBatch) {
  const net::Graph graph = katago_style_graph();
  const go::BoardSize size{5, 4};
  const std::vector<RawInput> inputs = random_inputs(graph, size, 5);
  const auto threaded = make_backend({.kind = BackendKind::kCpu, .cpu_threads = 2});
  const OutputRows together = run(*threaded, graph, size, inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    EXPECT_EQ(run(*threaded, graph, size, {inputs[i]}).front(), together[i]);
  }
}

}  // namespace
}  // namespace kiai::test
