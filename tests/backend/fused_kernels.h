// A fixture that checks graphs on one family of the fused kernels against the reference.
#pragma once

#include "backend/calibration.h"
#include "backend/cuda/fused/schedule.h"
#include "backend/cuda/fused/tiles.h"
#include "backend/random_graph.h"
#include "backend/raw_io.h"

namespace kiai::test {

namespace fused = cuda::fused;

template <class Kind>
std::ptrdiff_t count_stages(const fused::Schedule& schedule) {
  return std::ranges::count_if(schedule.stages, [](const fused::Stage& stage) {
    return std::holds_alternative<Kind>(stage);
  });
}

class FusedKernels : public testing::Test {
 protected:
  void open(fused::Family family, BackendConfig config = {}) {
    config.kind = BackendKind::kCuda;
    config.kernels = family == fused::Family::kMma ? CudaKernels::kMma : CudaKernels::kWgmma;
    std::string why_not;
    backend = open_if_present(config, why_not);
    if (!backend) GTEST_SKIP() << why_not;
  }

  NetHandle load_in_int8(const Graph& graph, BoardSize size, const std::vector<RawInput>& inputs) {
    RangeFinder finder(*backend, graph);
    const auto batch =
        backend->make_batch({size, finder.probe()->io(), static_cast<int>(inputs.size())});
    run(*batch, finder.probe(), inputs);
    finder.include(*batch);
    return backend->load_int8(graph, finder.ranges());
  }

  // A real card takes a batch that gives every multiprocessor several tiles, too.
  void check(const Graph& graph, BoardSize size, int distinct, bool in_int8 = false) {
    const std::vector<RawInput> inputs = random_inputs(graph, size, distinct);
    const OutputRows expected =
        run(*make_backend({.kind = BackendKind::kReference}), graph, size, inputs);
    const OutputRows on_cpu = run(*make_backend({.kind = BackendKind::kCpu}), graph, size, inputs);
    const NetHandle net = in_int8 ? load_in_int8(graph, size, inputs) : backend->load(graph);
    ASSERT_EQ(net->is_int8(), in_int8);
    for (const int count : {distinct, 1001}) {
      if (count > distinct && is_emulated(*backend)) break;
      const auto batch = backend->make_batch({size, net->io(), count});
      SCOPED_TRACE(fmt::format("board {}x{}, batch {}", size.width, size.height, count));
      const OutputRows actual = run(*batch, net, repeat_shuffled(inputs, count));
      ASSERT_TRUE(rows_agree(actual, repeat_shuffled(expected, count), in_int8 ? 3e-2 : 1e-2));
      // The CPU redoes a position whose answer is no number, which would hide the kernel's fault.
      ASSERT_TRUE(std::ranges::find_first_of(actual, on_cpu) == actual.end());
    }
  }

  std::unique_ptr<Backend> backend;
};

}  // namespace kiai::test
