// Old and new drivers. These tests run on both builds of the emulator.
#include <gmock/gmock.h>

#include <cstdlib>

#include "backend/raw_io.h"
#include "emulator/settings.h"
#include "net/model/lowering.h"

namespace kiai::test {
namespace {

class EmulatedDriver : public testing::Test {
 protected:
  void TearDown() override { machine = {}; }

  emulator::Settings& machine = emulator::settings();
};

TEST_F(EmulatedDriver, RunsEveryKindOfKernelAndOverlapsThemIfItCan) {
  const go::BoardSize size{3, 3};
  const net::Graph graph = net::random_net({1, 16}, 1);
  const std::vector<RawInput> inputs = random_inputs(graph, size, 2);
  const backend::OutputRows expected =
      run(*backend::make_backend({.kind = backend::BackendKind::kReference}), graph, size, inputs);
  for (const backend::CudaKernels kernels :
       {backend::CudaKernels::kOnChip, backend::CudaKernels::kMma, backend::CudaKernels::kWgmma}) {
    EXPECT_TRUE(rows_agree(run(*backend::make_backend({.kernels = kernels}), graph, size, inputs),
                           expected, 1e-2));
  }
  const bool has_edge_data = std::getenv("KIAI_EMULATED_CUDA") == nullptr;
  EXPECT_EQ(emulator::kernels_started_early(0) > 0, has_edge_data);
}

TEST_F(EmulatedDriver, IsNamedIfItCannotCompileCodeForAnUnknownCard) {
  backend::make_backend(
      {.kind = backend::BackendKind::kCuda});  // A process checks the driver's version only once.
  machine.cards = {150};
  machine.driver_version = 12'020;
  EXPECT_THAT([] { backend::make_backend({.kind = backend::BackendKind::kCuda}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(
                  "no machine code for the emulated sm_150, and the NVIDIA driver is too old")));
}

}  // namespace
}  // namespace kiai::test
