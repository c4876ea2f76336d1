#include "download/machine_speed.h"

#include <algorithm>
#include <numeric>

#include "backend/factory.h"
#include "backend/measure/speed.h"
#include "base/os/system.h"
#include "base/threads/thread_group.h"
#include "net/model/lowering.h"

namespace kiai::download {
namespace {

// What gzip leaves of trained weights, as floats and as decimal text.
constexpr double kBinaryBytesAWeight = 3.7;
constexpr double kTextBytesAWeight = 4.8;

// A move takes at most 15 s by default, which at the first speed is enough for a CPU's 800 visits.
// On a GPU, moves and reviews take many more.
constexpr double kUsefulCpuVisits = 50;
constexpr double kUsefulGpuVisits = 300;

// As wide as the layers of middling published nets, so that the device is about as well filled.
net::Graph sample_net(std::string_view block_kind) {
  return net::random_net(
      {.blocks = 4, .channels = 192, .block_kinds = {*net::find_block_kind(block_kind)}}, 1);
}

// With as many batches in flight as a search would have.
double weights_a_second(backend::Backend& backend, const net::Graph& graph) {
  constexpr double kSeconds = 0.3;
  constexpr int kGpuBatch = 32;
  const bool is_gpu = backend.info().is_gpu;
  const backend::NetHandle net = backend.load(graph);
  std::vector<double> speeds(is_gpu ? 2 : usable_cores());
  ThreadGroup threads;
  for (double& speed : speeds) {
    threads.start([&](const std::stop_token& /*stop*/) {
      speed = backend::evaluations_a_second(backend, net, net::kFullBoard, is_gpu ? kGpuBatch : 1,
                                            kSeconds);
    });
  }
  threads.join();
  return std::reduce(speeds.begin(), speeds.end()) * static_cast<double>(graph.parameter_count());
}

}  // namespace

MachineSpeed MachineSpeed::measure(const backend::BackendConfig& config) {
  const net::Graph convolutions = sample_net("residual");
  const net::Graph transformer = sample_net("transformer");
  const std::unique_ptr<backend::Backend> backend =
      backend::make_backend(config, {&convolutions, &transformer});
  return {.convolution_rate = weights_a_second(*backend, convolutions),
          .transformer_rate = weights_a_second(*backend, transformer),
          .is_gpu = backend->info().is_gpu};
}

double MachineSpeed::visits_a_second(const PublishedNet& net) const {
  const double weights =
      static_cast<double>(net.bytes) / (net.is_text ? kTextBytesAWeight : kBinaryBytesAWeight);
  return (net.is_transformer ? transformer_rate : convolution_rate) / weights;
}

double MachineSpeed::useful_visits_a_second() const {
  return is_gpu ? kUsefulGpuVisits : kUsefulCpuVisits;
}

std::vector<PublishedNet> in_order_of_preference(std::vector<PublishedNet> nets,
                                                 const MachineSpeed& speed) {
  std::ranges::stable_sort(nets, std::greater(), [&](const PublishedNet& net) {
    return std::min(speed.visits_a_second(net), speed.useful_visits_a_second());
  });
  return nets;
}

}  // namespace kiai::download
