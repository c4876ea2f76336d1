// Every architecture that kiai trains, on every fast back end.
#include <gtest/gtest.h>

#include "backend/factory.h"
#include "backend/raw_io.h"
#include "net/model/lowering.h"
#include "support/shapes.h"

namespace kiai::test {
namespace {

using namespace backend;

void expect_every_architecture_agrees(const BackendConfig& config) {
  constexpr go::BoardSize kBoard{4, 4};
  std::string why_not;
  const auto backend = open_if_present(config, why_not);
  if (!backend) GTEST_SKIP() << why_not;
  const auto reference = make_backend({.kind = BackendKind::kReference});
  for (const auto& [name, shape] : every_architecture()) {
    const net::Graph graph = net::random_net(shape, 1, kBoard);
    const std::vector<RawInput> inputs = random_inputs(graph, kBoard, 2);
    EXPECT_TRUE(rows_agree(run(*backend, graph, kBoard, inputs),
                           run(*reference, graph, kBoard, inputs),
                           backend->info().is_fp16 ? 1e-2 : 1e-4))
        << name;
  }
}

TEST(Architectures, AgreeOn_cpu) { expect_every_architecture_agrees({.kind = BackendKind::kCpu}); }

TEST(Architectures, AgreeOn_cuda_on_chip) {
  expect_every_architecture_agrees({BackendKind::kCuda, CudaKernels::kOnChip});
}

TEST(Architectures, AgreeOn_cuda_mma) {
  expect_every_architecture_agrees({BackendKind::kCuda, CudaKernels::kMma});
}

}  // namespace
}  // namespace kiai::test
