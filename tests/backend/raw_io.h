// Runs graphs on inputs that need not come from a Go position.
#pragma once

#include <vector>

#include "backend/accuracy.h"
#include "base/random.h"

namespace kiai::test {

struct RawInput {
  std::vector<std::uint32_t> points;
  std::vector<float> globals;
};

inline std::vector<RawInput> random_inputs(const Graph& graph, BoardSize size, int count) {
  Random random(size.area());
  std::vector<RawInput> inputs(count);
  for (RawInput& input : inputs) {
    for (int point = 0; point < size.area(); ++point) {
      input.points.push_back(random.next() >> (64 - graph.shape(kPlanesTensor).channels));
    }
    for (int i = 0; i < graph.io_shape().globals; ++i) input.globals.push_back(random.normal());
  }
  return inputs;
}

inline OutputRows run(Batch& batch, const NetHandle& net, std::vector<RawInput> inputs) {
  batch.clear();
  for (RawInput& input : inputs) copy_input({input.points, input.globals}, batch.add());
  batch.submit(net);
  batch.wait();
  OutputRows rows;
  for (int i = 0; i < batch.size(); ++i) {
    rows.emplace_back(batch.output(i).begin(), batch.output(i).end());
  }
  return rows;
}

inline OutputRows run(Backend& backend, const Graph& graph, BoardSize size,
                      const std::vector<RawInput>& inputs) {
  const auto batch = backend.make_batch({size, graph.io_shape(), static_cast<int>(inputs.size())});
  return run(*batch, backend.load(graph), inputs);
}

}  // namespace kiai::test
