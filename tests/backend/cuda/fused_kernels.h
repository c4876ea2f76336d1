// A fixture that checks graphs on one family of the fused kernels against the reference.
#pragma once

#include "backend/cuda/fused/schedule.h"
#include "backend/cuda/fused/tiles.h"
#include "backend/measure/calibration.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"

namespace kiai::test {

namespace fused = backend::cuda::fused;

template <class Kind>
std::ptrdiff_t count_stages(const fused::Schedule& schedule) {
  return std::ranges::count_if(schedule.stages, [](const fused::Stage& stage) {
    return std::holds_alternative<Kind>(stage);
  });
}

// Each family, with each precision of its sums.
inline auto every_kind_of_kernel() {
  using enum backend::CudaKernels;
  return testing::Values(kMmaFp32, kMmaFp16, kWgmma);
}

inline std::string kind_name(const testing::TestParamInfo<backend::CudaKernels>& info) {
  return std::array{"mma", "mma_fp16", "wgmma"}[info.index];
}

class FusedKernels : public testing::Test {
 protected:
  void open(backend::CudaKernels kernels, backend::BackendConfig config = {}) {
    config.kind = backend::BackendKind::kCuda;
    config.kernels = kernels;
    std::string why_not;
    backend = open_if_present(config, why_not);
    if (!backend) GTEST_SKIP() << why_not;
  }

  backend::NetHandle load_in_int8(const net::Graph& graph, go::BoardSize size,
                                  const std::vector<RawInput>& inputs) {
    backend::RangeFinder finder(*backend, graph);
    const auto batch =
        backend->make_batch({size, finder.probe()->io(), static_cast<int>(inputs.size())});
    run(*batch, finder.probe(), inputs);
    finder.include(*batch);
    return backend->load_int8(graph, finder.fit());
  }

  // A real card takes a batch that gives every multiprocessor several tiles, too.
  void check(const net::Graph& graph, go::BoardSize size, int distinct, bool in_int8 = false) {
    const std::vector<RawInput> inputs = random_inputs(graph, size, distinct);
    const backend::OutputRows expected = run(
        *backend::make_backend({.kind = backend::BackendKind::kReference}), graph, size, inputs);
    const backend::NetHandle net =
        in_int8 ? load_in_int8(graph, size, inputs) : backend->load(graph);
    ASSERT_EQ(net->is_int8(), in_int8);
    for (const int count :
         is_emulated(*backend) ? std::vector{distinct} : std::vector{distinct, 1001}) {
      const auto batch = backend->make_batch({size, net->io(), count, concurrency});
      SCOPED_TRACE(fmt::format("board {}x{}, batch {}", size.width, size.height, count));
      const backend::OutputRows actual = run(*batch, net, repeat_shuffled(inputs, count));
      ASSERT_TRUE(rows_agree(actual, repeat_shuffled(expected, count), in_int8 ? 3e-2 : 1e-2));
    }
  }

  std::unique_ptr<backend::Backend> backend;
  int concurrency = 1;
};

}  // namespace kiai::test
