// Machines that cannot be had on demand: old, faulty, full, or with several cards.
#include <gmock/gmock.h>

#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "base/stopwatch.h"
#include "emulator/settings.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class EmulatedMachine : public testing::Test {
 protected:
  void TearDown() override {
    machine = {};
    emulator::is_faulty() = false;
  }

  static std::unique_ptr<backend::Backend> open(backend::BackendConfig config = {}) {
    config.kind = backend::BackendKind::kCuda;
    return backend::make_backend(config);
  }

  static void expect_the_cpu_because(const std::string& cause) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(backend::make_backend({})->info().name, "cpu");
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(cause));
    EXPECT_THAT([] { open(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }

  emulator::Settings& machine = emulator::settings();
  const go::BoardSize size{3, 3};
  const net::Graph graph = net::random_net({1, 16}, 1);
  const std::vector<RawInput> inputs = random_inputs(graph, size, 3);
  const backend::OutputRows expected =
      run(*backend::make_backend({.kind = backend::BackendKind::kReference}), graph, size, inputs);
};

TEST_F(EmulatedMachine, AnOldCardIsNamed) {
  machine.cards = {61};
  expect_the_cpu_because("emulated sm_61 is too old; kiai needs a Turing card");
}

// A process opens the driver once.
TEST_F(EmulatedMachine, AnOldDriverIsNamed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  machine.driver_version = 11'080;
  EXPECT_EXIT(std::exit(backend::make_backend({})->info().name == "cpu" ? 0 : 1),
              testing::ExitedWithCode(0), "supports CUDA 11.8.*update the driver to 5");
}

TEST_F(EmulatedMachine, SumsAreInFp16WhereThatIsFasterUnlessTheUserChooses) {
  using enum backend::CudaKernels;
  machine.cards = {86};
  const auto chosen = [&](backend::CudaKernels kernels) {
    const auto backend = open({.kernels = kernels});
    return std::string(backend->load(graph)->kernels(size, 1));
  };
  EXPECT_EQ(chosen(kAuto), "mma");
  EXPECT_EQ(chosen(kMmaFp16), "mma-fp16");
  machine.fp32_sum_clocks = 2;
  EXPECT_EQ(chosen(kAuto), "mma-fp16");
  EXPECT_EQ(chosen(kMmaFp32), "mma");
}

TEST_F(EmulatedMachine, GeForceCardsRunThePortableKernelsAndRefuseHoppers) {
  for (const int capability : {75, 86, 120}) {
    machine.cards = {capability};
    for (const backend::CudaKernels kernels :
         {backend::CudaKernels::kAuto, backend::CudaKernels::kMma}) {
      EXPECT_TRUE(
          rows_agree(run(*open({.kernels = kernels}), graph, size, inputs), expected, 1e-2));
    }
    EXPECT_THAT([] { backend::make_backend({.kernels = backend::CudaKernels::kWgmma}); },
                ThrowsMessage<Error>(HasSubstr("need a Hopper card")));
  }
}

// The emulator is too slow to race, so its card is too small for the race's net and drops out.
TEST_F(EmulatedMachine, OnlyCardsWithoutTensorCoresMustRace) {
  machine.memory_bytes = 1'000'000;
  for (const auto& [brand, capability, must_race] :
       {std::tuple{"NVIDIA GeForce GTX 1660 Ti", 75, true},
        {"NVIDIA GeForce MX450", 75, true},
        {"NVIDIA T400", 75, true},
        {"NVIDIA GeForce RTX 2060", 75, false},
        {"Tesla T4", 75, false},
        {"NVIDIA A10", 86, false}}) {
    machine.brand = brand;
    machine.cards = {capability};
    testing::internal::CaptureStderr();
    EXPECT_EQ(backend::make_backend({})->info().name != "cuda", must_race) << brand;
    EXPECT_EQ(testing::internal::GetCapturedStderr().find("lacks") != std::string::npos, must_race);
  }
  machine.brand = "NVIDIA GeForce GTX 1650";
  machine.cards = {75};
  EXPECT_EQ(open()->info().name, "cuda");
}

TEST_F(EmulatedMachine, OnlyAHopperRunsSmallNetsOnChip) {
  machine.cards = {90, 89};
  machine.multiprocessors = 132;
  const auto hopper = open();
  const backend::NetHandle narrow = hopper->load(net::random_net({3, 64}, 1));
  EXPECT_EQ(narrow->kernels({13, 13}, 384), "on-chip");
  EXPECT_EQ(narrow->kernels({19, 19}, 384), "tower");
  EXPECT_EQ(narrow->kernels({19, 19}, 64), "wgmma");
  EXPECT_EQ(hopper->load(net::random_net({1, 32}, 1))->kernels({19, 19}, 384), "wgmma");
  EXPECT_EQ(hopper->load(net::random_net({1, 96}, 1))->kernels({9, 9}, 384), "tower");
  const backend::NetHandle wide = hopper->load(net::random_net({1, 128}, 1));
  EXPECT_EQ(wide->kernels({9, 9}, 384), "on-chip");
  EXPECT_EQ(wide->kernels({9, 9}, 4), "wgmma");
  EXPECT_EQ(hopper->load(net::random_net({1, 144}, 1))->kernels({9, 9}, 384), "wgmma");
  EXPECT_EQ(open({.named_gpus = {1}})->load(graph)->kernels({9, 9}, 384), "mma");
}

TEST_F(EmulatedMachine, ACardThatIsFaultyAtStartIsNamedAndNotUsed) {
  emulator::is_faulty() = true;
  expect_the_cpu_because("emulated sm_90 gives wrong answers");
}

TEST_F(EmulatedMachine, ACardThatFailsLaterIsNamedAndNeverTrustedAgain) {
  const auto backend = open();
  const backend::NetHandle net = backend->load(graph);
  const auto batch = backend->make_batch({size, net->io(), 3});
  emulator::is_faulty() = true;
  const auto run_for_a_minute = [&] {
    for (const Stopwatch clock; clock.seconds() < 60;) run(*batch, net, inputs);
  };
  EXPECT_THAT(run_for_a_minute,
              ThrowsMessage<Error>(HasSubstr("emulated sm_90 gives wrong answers")));
  emulator::is_faulty() = false;
  EXPECT_THROW(run(*backend, graph, size, inputs), Error);
}

TEST_F(EmulatedMachine, Int8ThatGoesWrongLaterGivesWayToFp16) {
  // The large activations in the middle are far beyond the range that INT8 is given.
  net::Graph loud(1, 0);
  const net::TensorId middle = loud.add(net::Conv{.input = net::kPlanesTensor,
                                                  .weights = std::vector<float>(64),
                                                  .bias = std::vector<float>(64, 100),
                                                  .activation = net::Activation::kRelu});
  const net::TensorId last = loud.add(
      net::Conv{middle, 3, std::vector<float>(9 * 64 * 64, 1e-3F), std::vector<float>(64)});
  loud.add_output(loud.add(net::Conv{last, 1, std::vector<float>(64, 0.1F), {0}}));
  const std::vector<RawInput> input = random_inputs(loud, size, 1);
  const auto backend = open({.precision = backend::Precision::kInt8});
  const backend::NetHandle net =
      backend->load_int8(loud, {.ranges = {{middle, std::vector<float>(64, 1)}}});
  const auto batch = backend->make_batch({size, net->io(), 1});
  ASSERT_TRUE(net->is_int8());
  testing::internal::CaptureStderr();
  backend::OutputRows rows;
  for (const Stopwatch clock; net->is_int8() && clock.seconds() < 60;)
    rows = run(*batch, net, input);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("Using fp16 from now on"));
  EXPECT_TRUE(rows_agree(rows, run(*open(), loud, size, input), 1e-3));
}

TEST_F(EmulatedMachine, NamedKernelsNeverFallBackToTheCpu) {
  EXPECT_THROW(backend::make_backend({.tile = "none"}), UsageError);
  EXPECT_THROW(backend::make_backend({.kind = backend::BackendKind::kCpu, .named_gpus = {1}}),
               UsageError);
  EXPECT_THROW(
      backend::make_backend({.kernels = backend::CudaKernels::kMma, .tile = "wgmma_64x32"}),
      UsageError);
  emulator::is_faulty() = true;
  EXPECT_THROW(backend::make_backend({.kernels = backend::CudaKernels::kMma}), Error);
}

// Its first output is 1,000.
net::Graph graph_that_overflows_fp16() {
  net::Graph loud(1, 0);
  const net::TensorId large =
      loud.add(net::Conv{.input = net::kPlanesTensor, .weights = {0}, .bias = {1e6F}});
  loud.add_output(loud.add(net::Conv{.input = large, .weights = {1e-3F}, .bias = {0}}));
  loud.add_output(loud.add(net::Conv{.input = net::kPlanesTensor, .weights = {0}, .bias = {1}}));
  return loud;
}

TEST_F(EmulatedMachine, ANetThatOverflowsInAnyOutputFallsBackToFp32) {
  const net::Graph loud = graph_that_overflows_fp16();
  for (const backend::CudaKernels kernels :
       {backend::CudaKernels::kOnChip, backend::CudaKernels::kMma}) {
    testing::internal::CaptureStderr();
    const backend::OutputRows rows =
        run(*open({.kernels = kernels}), loud, size, random_inputs(loud, size, 2));
    const std::string notice = testing::internal::GetCapturedStderr();
    EXPECT_THAT(notice, HasSubstr("overflows fp16"));
    EXPECT_THAT(notice, HasSubstr("in fp32 on the same device"));
    EXPECT_THAT(notice, testing::Not(HasSubstr("on the CPU")));
    EXPECT_NEAR(rows.back().front(), 1000, 0.01);
    const auto unchecked = backend::make_unchecked_backend({backend::BackendKind::kCuda, kernels});
    EXPECT_FALSE(std::isfinite(run(*unchecked, loud, size, random_inputs(loud, size, 1))[0][0]));
  }
}

TEST_F(EmulatedMachine, TheCpuRedoesOverflowsIfTheCardLacksTheMemory) {
  const net::Graph loud = graph_that_overflows_fp16();
  const auto backend = open({.kernels = backend::CudaKernels::kMma});
  machine.memory_bytes = 200'000;
  testing::internal::CaptureStderr();
  EXPECT_NEAR(run(*backend, loud, size, random_inputs(loud, size, 2)).back().front(), 1000, 0.01);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("cannot be redone on the same device, because the emulated sm_90 lacks"));
}

TEST_F(EmulatedMachine, ABatchInFp32RunsInRounds) {
  const auto backend = backend::entry_of(backend::BackendKind::kCuda).open_in_fp32({}, 0);
  const backend::NetHandle net = backend->load(graph);
  machine.memory_bytes = 1'000'000;
  // Each batch's share of the memory goes from many boards to less than one.
  for (int concurrency = 1; concurrency < 1000; concurrency = 3 * concurrency / 2 + 1) {
    const auto batch = backend->make_batch({size, net->io(), 7, concurrency});
    EXPECT_TRUE(rows_agree(run(*batch, net, repeat_shuffled(inputs, 7)),
                           repeat_shuffled(expected, 7), 1e-4));
  }
}

TEST_F(EmulatedMachine, ANetInFp32GivesItsMemoryBack) {
  const auto usual =
      backend::make_unchecked_backend({backend::BackendKind::kCuda, backend::CudaKernels::kOnChip});
  const auto wide = backend::entry_of(backend::BackendKind::kCuda).open_in_fp32({}, 0);
  const net::Graph large = net::random_net({3, 96}, 1);
  machine.memory_bytes = 3'000'000;
  backend::NetHandle net = wide->load(large);
  EXPECT_THROW(usual->load(large), Error);
  net = nullptr;
  EXPECT_NO_THROW(usual->load(large));
}

TEST_F(EmulatedMachine, ManyBatchesShareScarceMemory) {
  constexpr int kBatches = 12;
  const auto backend = open({.kernels = backend::CudaKernels::kWgmma});
  const backend::NetHandle net = backend->load(graph);
  machine.memory_bytes = 500'000;
  std::vector<std::unique_ptr<backend::Batch>> batches;
  while (batches.size() < kBatches) {
    batches.push_back(backend->make_batch({size, net->io(), 45, kBatches}));
    EXPECT_TRUE(rows_agree(run(*batches.back(), net, inputs), expected, 1e-2));
  }
}

TEST_F(EmulatedMachine, ABatchTooLargeForTheCardRunsInRounds) {
  const auto backend = open({.kernels = backend::CudaKernels::kWgmma});
  const backend::NetHandle net = backend->load(graph);
  const auto batch = backend->make_batch({size, net->io(), 45});
  machine.memory_bytes = 200'000;
  testing::internal::CaptureStderr();
  const backend::OutputRows rows = run(*batch, net, repeat_shuffled(inputs, 45));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("is short of memory"));
  EXPECT_TRUE(rows_agree(rows, repeat_shuffled(expected, 45), 1e-2));

  EXPECT_THAT([&] { backend->load(net::random_net({3, 96}, 1)); },
              ThrowsMessage<Error>(HasSubstr("lacks 2 MB of memory")));
}

TEST_F(EmulatedMachine, CardsOfTwoKindsShareTheBatches) {
  machine.cards = {90, 75, 86};
  const auto backend = open({.kernels = backend::CudaKernels::kMma, .named_gpus = {2, 0}});
  EXPECT_EQ(backend->info().device, "emulated sm_86, emulated sm_90");
  const backend::NetHandle net = backend->load(graph);
  std::vector<std::unique_ptr<backend::Batch>> batches;
  const auto card_of_a_new_batch = [&] {
    const std::int64_t before = emulator::kernels_launched(0);
    batches.push_back(backend->make_batch({size, net->io(), 5}));
    EXPECT_TRUE(rows_agree(run(*batches.back(), net, inputs), expected, 1e-2));
    return emulator::kernels_launched(0) > before ? 0 : 2;
  };
  for (const int card : {2, 0, 2, 0}) EXPECT_EQ(card_of_a_new_batch(), card);
  batches.pop_back();
  EXPECT_EQ(card_of_a_new_batch(), 0);
  EXPECT_TRUE(rows_agree(run(*batches.front(), net, inputs), expected, 1e-2));
}

TEST_F(EmulatedMachine, ACardThatIsNotThereIsRefused) {
  EXPECT_THAT([] { backend::make_backend({.named_gpus = {0, 2}}); },
              ThrowsMessage<Error>(HasSubstr("there is no GPU 2")));
}

}  // namespace
}  // namespace kiai::test
