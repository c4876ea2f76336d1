// The checks for faults, around a device that goes wrong in whichever way a test asks for.
#include "backend/wrappers/fault_checks.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "backend/random_graph.h"
#include "backend/raw_io.h"
#include "backend/reference/reference_backend.h"
#include "backend/wrappers/spot_check.h"
#include "base/stopwatch.h"

namespace kiai::test {
namespace {

using namespace backend;

// What a FlakyDevice does, and what it was asked to do.
struct Flaws {
  // It may change each row of right answers.
  std::function<void(net::NetInput input, std::span<float> row, bool is_int8)> spoil;
  bool lacks_memory = false;

  int times_opened = 0;
  int nets_loaded = 0;
  std::vector<int> batch_sizes;
  const float* last_outputs = nullptr;
};

class FlakyDevice final : public Backend {
 public:
  explicit FlakyDevice(Flaws& flaws) : flaws_(flaws) { ++flaws.times_opened; }

  BackendInfo info() const override {
    return {.name = "flaky", .device = "flaky card", .is_fp16 = true, .wants_int8 = true};
  }
  NetHandle load(const net::Graph& graph) override { return load_int8(graph, {}); }
  NetHandle load_int8(const net::Graph& graph, const Int8Fit& fit) override {
    if (flaws_.lacks_memory) throw Error("it lacks memory");
    ++flaws_.nets_loaded;
    return std::make_shared<FlakyNet>(graph, !fit.ranges.empty());
  }
  std::unique_ptr<Batch> make_batch(const BatchShape& shape) override {
    return std::make_unique<FlakyBatch>(shape, flaws_);
  }

 private:
  struct FlakyNet final : LoadedNet {
    FlakyNet(const net::Graph& graph, bool in_int8) : LoadedNet(graph), ops(graph), int8(in_int8) {}
    bool is_int8() const override { return int8; }

    net::Graph ops;
    bool int8;
  };

  class FlakyBatch final : public HostBatch {
   public:
    FlakyBatch(const BatchShape& shape, Flaws& flaws) : HostBatch(shape), flaws_(flaws) {}

   private:
    void start(const NetHandle& handle) override {
      const auto& net = dynamic_cast<const FlakyNet&>(*handle);
      flaws_.batch_sizes.push_back(size());
      flaws_.last_outputs = outputs().data();
      for (int i = 0; i < size(); ++i) {
        std::ranges::copy(*evaluate_reference(net.ops, shape().size, input(i)),
                          output_row(i).begin());
        if (flaws_.spoil) flaws_.spoil(input(i), output_row(i), net.int8);
      }
    }

    Flaws& flaws_;
  };

  Flaws& flaws_;
};

class FaultChecking : public testing::Test {
 protected:
  static constexpr go::BoardSize kSize{3, 2};
  static constexpr int kRows = 6;

  // Each position's one global input is its row number.
  FaultChecking() {
    for (int row = 0; row < kRows; ++row) inputs[row].globals[0] = static_cast<float>(row);
    expected = run(*make_reference_backend(), graph, kSize, inputs);
    testing::internal::CaptureStderr();
  }
  ~FaultChecking() override { notices(); }

  std::string notices() {
    if (!notices_) notices_ = testing::internal::GetCapturedStderr();
    return *notices_;
  }

  static net::Graph small_graph() {
    RandomGraph g(4, 1);
    const net::TensorId bias = g.conv(2, {.input = net::kGlobalsTensor});
    return g.with_outputs({g.conv(2, {.input = net::kPlanesTensor, .board_bias = bias})});
  }

  static void overflow_in_rows(Flaws& flaws, const std::vector<int>& rows, float value = NAN) {
    flaws.spoil = [rows, value](net::NetInput input, std::span<float> row, bool /*is_int8*/) {
      if (std::ranges::count(rows, static_cast<int>(input.globals[0])) > 0) row.back() = value;
    };
  }

  void open(bool compares_with_reference = false, const Int8Ranges& ranges = {}) {
    checked =
        with_fault_checks(std::make_unique<FlakyDevice>(device),
                          {compares_with_reference,
                           {{"same device", [this] { return std::make_unique<FlakyDevice>(wide); }},
                            {"CPU", [this] { return std::make_unique<FlakyDevice>(cpu); }}}});
    net = checked->load_int8(graph, {ranges});
    batch = checked->make_batch({kSize, net->io(), kRows});
  }

  // Spot checks run on another thread, so a test waits for their verdict.
  static void repeat_until(const auto& is_done) {
    for (const Stopwatch clock; !is_done() && clock.seconds() < 60;) {
      std::this_thread::sleep_for(Seconds(0.001));
    }
  }

  const Int8Ranges some_ranges{{net::kPlanesTensor, {1}}};
  const net::Graph graph = small_graph();
  std::vector<RawInput> inputs = random_inputs(graph, kSize, kRows);
  OutputRows expected;
  Flaws device;
  Flaws wide;
  Flaws cpu;
  std::unique_ptr<Backend> checked;
  NetHandle net;
  std::unique_ptr<Batch> batch;

 private:
  std::optional<std::string> notices_;
};

TEST_F(FaultChecking, ASoundBatchIsNotCopiedAndOpensNoFallback) {
  open();
  EXPECT_EQ(run(*batch, net, inputs), expected);
  EXPECT_EQ(batch->outputs().data(), device.last_outputs);
  EXPECT_EQ(wide.times_opened + cpu.times_opened, 0);
  EXPECT_EQ(notices(), "");
}

TEST_F(FaultChecking, BadRowsAreRedoneTogetherOnTheSameDeviceWithOneNotice) {
  open();
  for (const float value : {NAN, INFINITY, -INFINITY, 1e16F}) {
    overflow_in_rows(device, {0, 3, 5}, value);
    EXPECT_EQ(run(*batch, net, inputs), expected);
  }
  EXPECT_THAT(wide.batch_sizes, testing::ElementsAre(3, 3, 3, 3));
  EXPECT_EQ(wide.nets_loaded, 1);
  EXPECT_EQ(cpu.times_opened, 0);
  EXPECT_THAT(notices(), testing::HasSubstr("overflows fp16"));
  EXPECT_EQ(std::ranges::count(notices(), '\n'), 1);
}

TEST_F(FaultChecking, AFallbackRunsTheNetThatOverflowed) {
  open();
  overflow_in_rows(device, {1});
  run(*batch, net, inputs);
  RandomGraph g(4, 1);
  const net::Graph other = g.with_outputs({g.conv(2, {.input = net::kPlanesTensor})});
  EXPECT_EQ(run(*batch, checked->load(other), inputs),
            run(*make_reference_backend(), other, kSize, inputs));
}

TEST_F(FaultChecking, RowsThatStayBadGoOnToTheCpuAndThenAreAnError) {
  open();
  overflow_in_rows(device, {0, 3, 5});
  overflow_in_rows(wide, {3, 5});
  EXPECT_EQ(run(*batch, net, inputs), expected);
  EXPECT_THAT(cpu.batch_sizes, testing::ElementsAre(2));

  overflow_in_rows(cpu, {5});
  EXPECT_THAT([&] { run(*batch, net, inputs); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("outputs overflow")));
}

TEST_F(FaultChecking, TheCpuStandsInForADeviceThatCannotHoldTheNetTwice) {
  open();
  overflow_in_rows(device, {2});
  wide.lacks_memory = true;
  EXPECT_EQ(run(*batch, net, inputs), expected);
  wide.lacks_memory = false;
  EXPECT_EQ(run(*batch, net, inputs), expected);
  EXPECT_EQ(wide.nets_loaded, 0) << "a fallback that failed is not tried for every batch";
  EXPECT_THAT(notices(), testing::HasSubstr("same device, because it lacks memory"));
}

TEST_F(FaultChecking, AnOverflowInInt8EndsInt8ForThatNet) {
  open(/*compares_with_reference=*/false, some_ranges);
  ASSERT_TRUE(net->is_int8());
  device.spoil = [](net::NetInput /*input*/, std::span<float> row, bool is_int8) {
    if (is_int8) row[0] = NAN;
  };
  for (int round = 0; round < 2; ++round) EXPECT_EQ(run(*batch, net, inputs), expected);
  EXPECT_FALSE(net->is_int8());
  EXPECT_EQ(device.batch_sizes.size(), 3U);
  EXPECT_EQ(wide.times_opened, 0);
  EXPECT_TRUE(checked->load_int8(graph, {some_ranges})->is_int8());
  EXPECT_THAT(notices(), testing::HasSubstr("Using fp16 from now on"));
}

TEST_F(FaultChecking, AWrongAnswerInInt8CountsAgainstTheNetAndNotTheDevice) {
  open(/*compares_with_reference=*/false, some_ranges);
  device.spoil = [](net::NetInput /*input*/, std::span<float> row, bool is_int8) {
    if (is_int8) std::ranges::fill(row, 100);
  };
  repeat_until([&] { return run(*batch, net, inputs) == expected; });
  EXPECT_FALSE(net->is_int8());
  EXPECT_EQ(run(*batch, net, inputs), expected);
}

TEST_F(FaultChecking, ADeviceThatIsWrongAtTheStartIsRefused) {
  for (const float value : {100.0F, NAN}) {
    device.spoil = [value](net::NetInput /*input*/, std::span<float> row, bool /*is_int8*/) {
      row[0] = value;
    };
    EXPECT_THAT([&] { open(/*compares_with_reference=*/true); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("flaky card gives wrong")));
  }
}

TEST_F(FaultChecking, ADeviceThatGoesWrongLaterIsNeverTrustedAgain) {
  open(/*compares_with_reference=*/true);
  overflow_in_rows(device, {0, 1, 2, 3, 4, 5}, 100);
  const auto is_right = [&] { return run(*batch, net, inputs) == expected; };
  EXPECT_THAT([&] { repeat_until(is_right); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("flaky card gives wrong")));
  device.spoil = nullptr;
  EXPECT_THROW(is_right(), Error);
}

TEST_F(FaultChecking, SpotChecksGoOnAndPassASoundDevice) {
  open();
  run(*batch, net, inputs);
  const auto shared_graph = std::make_shared<const net::Graph>(graph);
  const auto alarm = std::make_shared<std::atomic<bool>>(false);
  SpotChecker checker;
  repeat_until([&] {
    checker.offer(shared_graph, *batch, /*is_int8=*/false, alarm);
    return checker.samples_checked() >= 2;
  });
  EXPECT_GE(checker.samples_checked(), 2);
  EXPECT_FALSE(*alarm);
}

}  // namespace
}  // namespace kiai::test
