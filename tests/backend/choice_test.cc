// The table of back ends, the options that it feeds, and which back end `auto` takes.
#include <gmock/gmock.h>

#include <thread>

#include "backend/factory.h"
#include "backend/measure/speed.h"
#include "base/options/options.h"
#include "base/stopwatch.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace backend;

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Choice, TheFastestThatWorksWinsAndCopiesCount) {
  constexpr int kManyCopies = 1'000'000'000;
  std::vector<TimedBackend> candidates;
  candidates.push_back({std::make_unique<FakeBackend>([](net::NetInput, std::span<float>) {
                          std::this_thread::sleep_for(Seconds(0.2));
                        }),
                        kManyCopies});
  candidates.push_back({std::make_unique<FakeBackend>(), 1});
  candidates.push_back({std::make_unique<FakeBackend>(), kManyCopies});
  candidates.push_back({std::make_unique<FakeBackend>(
      [](net::NetInput, std::span<float>) { throw Error("it broke"); })});
  std::vector<std::string> faults;
  const Backend* expected = candidates[2].backend.get();
  EXPECT_EQ(fastest_of(std::move(candidates), faults).get(), expected);
  EXPECT_THAT(faults, testing::ElementsAre("it broke"));
}

TEST(Choice, TheOptionOffersEveryBackEndOfTheTable) {
  BackendConfig config;
  Options options;
  config.declare(options);
  for (const BackendEntry& entry : backend_table()) {
    options.set("backend", entry.name);
    EXPECT_EQ(config.kind, entry.kind);
    EXPECT_EQ(entry_of(config.kind).name, entry.name);
  }
  options.set("backend", "auto");
  EXPECT_EQ(config.kind, BackendKind::kAuto);
}

TEST(Choice, AnEntryListsOnlyOptionsThatExist) {
  BackendConfig config;
  Options options;
  config.declare(options);
  config.declare_limits(options);
  for (const BackendEntry& entry : backend_table()) {
    for (const std::string_view name : entry.options) EXPECT_NO_THROW(options.find(name)) << name;
  }
}

TEST(Choice, CardZeroIsNotAuto) {
  BackendConfig config{.kind = BackendKind::kCpu};
  Options options;
  config.declare_gpus(options);
  EXPECT_EQ(options.find("gpus").show(), "auto");
  options.set("gpus", "0");
  EXPECT_EQ(config.named_gpus, std::vector{0});
  EXPECT_NO_THROW(make_backend(config)) << "every back end has a device 0";
  options.set("gpus", "auto");
  EXPECT_THAT(config.named_gpus, testing::IsEmpty());
}

TEST(Choice, AnOptionRulesOutTheBackEndsThatLackIt) {
  EXPECT_THAT([] { make_backend({.kind = BackendKind::kCpu, .precision = Precision::kFp16}); },
              ThrowsMessage<UsageError>(HasSubstr("--precision fp16 needs the CUDA")));
  EXPECT_THAT([] { make_backend({.kernels = CudaKernels::kMma, .instructions = "scalar"}); },
              ThrowsMessage<UsageError>(HasSubstr("--instructions needs the CPU")));
  EXPECT_THAT([] { make_backend({.instructions = "3DNow"}); },
              ThrowsMessage<UsageError>(HasSubstr("no instruction set '3DNow'; it has ")));
}

}  // namespace
}  // namespace kiai::test
