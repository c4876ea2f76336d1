#include "backend/measure/speed.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "net/model/lowering.h"

namespace kiai::backend {

double evaluations_a_second(Backend& backend, const NetHandle& net, go::BoardSize size,
                            int batch_size, double seconds) {
  const std::unique_ptr<Batch> batch = backend.make_batch({size, net->io(), batch_size});
  while (batch->room() > 0) {
    const net::NetInput input = batch->add();
    std::ranges::fill(input.points, 1);
    std::ranges::fill(input.globals, 0);
  }
  const auto run = [&] {
    batch->submit(net);
    batch->wait();
  };
  run();
  const Stopwatch clock;
  double evaluations = 0;
  do {
    run();
    evaluations += batch_size;
  } while (clock.seconds() < seconds);
  return evaluations / clock.seconds();
}

std::unique_ptr<Backend> fastest_of(std::vector<TimedBackend> candidates,
                                    std::vector<std::string>& faults) {
  constexpr int kGpuBatch = 32;
  constexpr double kSecondsEach = 0.03;
  if (candidates.size() == 1) return std::move(candidates.front().backend);
  const net::Graph graph = net::random_net({2, 128}, 1);
  std::unique_ptr<Backend> fastest;
  double best_speed = 0;
  for (auto& [backend, copies] : candidates) {
    try {
      const int batch = backend->info().is_gpu ? kGpuBatch : 1;
      const double speed = copies * evaluations_a_second(*backend, backend->load(graph), {19, 19},
                                                         batch, kSecondsEach);
      if (speed <= best_speed) continue;
      best_speed = speed;
      fastest = std::move(backend);
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  return fastest;
}

}  // namespace kiai::backend
