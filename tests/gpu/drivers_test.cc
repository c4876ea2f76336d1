// Old and new drivers. These tests run on both builds of the emulator.
#include <gmock/gmock.h>

#include <cstdlib>

#include "backend/raw_io.h"
#include "emulator/settings.h"
#include "net/lowering.h"

namespace kiai::test {
namespace {

class EmulatedDriver : public testing::Test {
 protected:
  void TearDown() override { machine = {}; }

  emulator::Settings& machine = emulator::settings();
};

TEST_F(EmulatedDriver, RunsEveryKindOfKernelAndOverlapsThemIfItCan) {
  const BoardSize size{3, 3};
  const Graph graph = random_net({1, 16}, 1);
  const std::vector<RawInput> inputs = random_inputs(graph, size, 2);
  const OutputRows expected =
      run(*make_backend({.kind = BackendKind::kReference}), graph, size, inputs);
  for (const CudaKernels kernels : {CudaKernels::kOnChip, CudaKernels::kMma, CudaKernels::kWgmma}) {
    EXPECT_TRUE(
        rows_agree(run(*make_backend({.kernels = kernels}), graph, size, inputs), expected, 1e-2));
  }
  const bool has_edge_data = std::getenv("KIAI_EMULATED_CUDA") == nullptr;
  EXPECT_EQ(emulator::kernels_started_early(0) > 0, has_edge_data);
}

TEST_F(EmulatedDriver, IsNamedIfItCannotCompileCodeForAnUnknownCard) {
  make_backend({.kind = BackendKind::kCuda});  // A process checks the driver's version only once.
  machine.cards = {150};
  machine.driver_version = 12'020;
  EXPECT_THAT([] { make_backend({.kind = BackendKind::kCuda}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(
                  "no machine code for the emulated sm_150, and the NVIDIA driver is too old")));
}

}  // namespace
}  // namespace kiai::test
