// Which back end `auto` takes.
#include <gmock/gmock.h>

#include <thread>

#include "backend/factory.h"
#include "backend/measure/speed.h"
#include "base/stopwatch.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using namespace backend;

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Choice, TheFastestThatWorksWinsAndCopiesCount) {
  for (const int copies : {1, 1'000'000'000}) {
    std::vector<Contender> contenders;
    contenders.push_back({std::make_unique<FakeBackend>([](net::NetInput, std::span<float>) {
                            std::this_thread::sleep_for(Seconds(0.2));
                          }),
                          copies});
    contenders.push_back({std::make_unique<FakeBackend>()});
    contenders.push_back({std::make_unique<FakeBackend>(
        [](net::NetInput, std::span<float>) { throw Error("it broke"); })});
    std::vector<std::string> faults;
    const Backend* expected = contenders[copies == 1 ? 1 : 0].backend.get();
    EXPECT_EQ(fastest_of(std::move(contenders), faults).get(), expected);
    EXPECT_THAT(faults, testing::ElementsAre("it broke"));
  }
}

TEST(Choice, AnOptionRulesOutTheBackEndsThatLackIt) {
  EXPECT_THAT([] { make_backend({.kind = BackendKind::kCpu, .precision = Precision::kFp16}); },
              ThrowsMessage<UsageError>(HasSubstr("--precision fp16 needs the CUDA or OpenCL")));
  EXPECT_THAT([] { make_backend({.kernels = CudaKernels::kMma, .instructions = "scalar"}); },
              ThrowsMessage<UsageError>(HasSubstr("--instructions needs the CPU")));
  EXPECT_THAT([] { make_backend({.instructions = "3DNow"}); },
              ThrowsMessage<UsageError>(HasSubstr("no instruction set '3DNow'; it has ")));
}

}  // namespace
}  // namespace kiai::test
