#include <fmt/format.h>

#include "backend/measure/speed.h"
#include "backend/opencl/opencl_backend.h"
#include "backend/opencl/tiles.h"
#include "base/log.h"

namespace kiai::backend {
namespace opencl {
namespace {

constexpr int kLargeBatch = 32;
constexpr double kSecondsEach = 0.25;

struct TileTrial {
  Tile tile;
  double alone;  // Evaluations a second.
  double in_batches;
};

// Making the back end checks the tile against the reference.
TileTrial try_tile(BackendConfig config, int number, const Tile& tile, const net::Graph& graph,
                   go::BoardSize size) {
  config.tile = tile.name();
  const std::unique_ptr<Backend> backend = make_opencl_backend(config, number);
  const NetHandle net = backend->load(graph);
  return {tile, evaluations_a_second(*backend, net, size, 1, kSecondsEach),
          evaluations_a_second(*backend, net, size, kLargeBatch, kSecondsEach)};
}

std::string tune_device(const BackendConfig& config, int number, const net::Graph& graph,
                        go::BoardSize size) {
  const Device device = open_device(number, config.precision);
  std::string report = fmt::format("{}, evaluations a second\n{:<14}{:>10}{:>10}\n",
                                   device.properties().name, "tile", "batch 1", "batch 32");
  std::vector<TileTrial> trials;
  for (const Tile& tile : kTiles) {
    if (!tile.suits(device)) continue;
    show_progress("Timing the tile " + tile.name());
    try {
      const TileTrial& trial = trials.emplace_back(try_tile(config, number, tile, graph, size));
      report +=
          fmt::format("{:<14}{:>10.1f}{:>10.1f}\n", tile.name(), trial.alone, trial.in_batches);
    } catch (const Error& error) {
      report += fmt::format("{:<14}left out: {}\n", tile.name(), error.what());
    }
  }
  show_progress("");
  if (trials.empty()) throw Error("no tile works on the " + report);
  const TileChoice best{std::ranges::max(trials, {}, &TileTrial::alone).tile,
                        std::ranges::max(trials, {}, &TileTrial::in_batches).tile};
  return fmt::format("{}Kept {} and {} in {}\n", report, best.small.name(), best.large.name(),
                     remember_tiles(device, best));
}

}  // namespace
}  // namespace opencl

std::string tune_opencl(const BackendConfig& config, const net::Graph& graph, go::BoardSize size) {
  require_opencl_support(graph);
  std::string report;
  for (const int number : config.gpus()) report += opencl::tune_device(config, number, graph, size);
  return report;
}

}  // namespace kiai::backend
