#include "cli/bench/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "backend/measure/accuracy.h"
#include "backend/measure/sample_positions.h"
#include "base/active_stopwatch.h"
#include "base/error.h"
#include "go/notation.h"

namespace kiai::cli {
namespace {

constexpr const char* kMeasurementGroup = "What is measured";

}  // namespace

void BenchCommand::declare(Options& options) {
  options.begin_group(kMeasurementGroup);
  net::declare_net(options, net_);
  go::declare_board_size(options, size_);
  options.add("seconds", seconds_, {0.001, 86'400}, "How long to measure, after setting up");
  options.add_flag("json", json_, "Print JSON");
  options.begin_group("Device");
  backend_.declare(options);
  options.add_or_auto("threads", threads_, 1024, "CPU threads");
  if (times_backend()) {
    backend_.declare_precision(options);
    backend_.declare_limits(options);
  } else {
    options.remove("kernels");
  }
  options.begin_group(kMeasurementGroup);
}

void BenchCommand::declare_games(Options& options) {
  options.add_text("games", games_, "DIR", "Take the positions from the SGF files in this folder");
}

void BenchCommand::run(const Invocation& invocation) {
  report("size", go::format_board_size(size_));
  report("threads", threads());
  measure(invocation);
  print();
  if (!failure_.empty()) throw Error(failure_);
}

std::unique_ptr<backend::Backend> BenchCommand::open_backend(int cpu_threads) {
  backend_.cpu_threads = cpu_threads;
  std::unique_ptr<backend::Backend> backend = backend::make_backend(backend_);
  report("backend", backend->info().name);
  report("device", backend->info().device);
  return backend;
}

net::Net BenchCommand::open_net() {
  net::Net net = net::load_named_net(net_);
  if (const go::BoardSize only = net.codec->traits().only_size.value_or(size_); only != size_) {
    throw UsageError(
        fmt::format("this net plays only on {0}; add --size {0}", go::format_board_size(only)));
  }
  report("net", net_);
  report("parameters", net.graph.parameter_count());
  return net;
}

std::vector<go::Position> BenchCommand::sample(int count) const {
  if (!games_.empty()) return backend::recorded_positions(games_, size_, count, 1);
  const std::unique_ptr<backend::Backend> cpu =
      backend::make_backend({.kind = backend::BackendKind::kCpu});
  return backend::sample_positions(
      *cpu, cpu->load(net::load_named_net(net::kNetForAllBoards).graph), size_, count, 1);
}

std::unique_ptr<backend::Batch> BenchCommand::warm_batch(const backend::Model& model,
                                                         std::span<const go::Position> positions,
                                                         int batch_size, int in_flight) const {
  std::unique_ptr<backend::Batch> batch = model.make_batch(size_, batch_size, in_flight);
  while (batch->room() > 0) {
    backend::add_position(*batch, positions[batch->size() % positions.size()], *model.codec);
  }
  batch->submit(model.net);
  batch->wait();
  return batch;
}

double BenchCommand::evaluations_a_second(const backend::Model& model,
                                          std::span<const go::Position> positions, int batch_size,
                                          int in_flight) const {
  std::vector<std::unique_ptr<backend::Batch>> batches;
  while (std::ssize(batches) < in_flight) {
    batches.push_back(warm_batch(model, positions, batch_size, in_flight));
  }
  const ActiveStopwatch clock;
  double evaluations = 0;
  do {
    for (const auto& batch : batches) {
      batch->wait();
      batch->submit(model.net);
      evaluations += batch_size;
    }
  } while (clock.seconds() < seconds_);
  for (const auto& batch : batches) batch->wait();
  return evaluations / clock.seconds();
}

double BenchCommand::device_evaluations_a_second(const backend::Model& model,
                                                 std::span<const go::Position> positions,
                                                 int batch_size) const {
  const std::unique_ptr<backend::Batch> batch = warm_batch(model, positions, batch_size, 1);
  const auto seconds_each = [&](int runs) {
    const ActiveStopwatch clock;
    batch->submit(model.net);
    for (int run = 1; run < runs; ++run) batch->repeat();
    batch->wait();
    return clock.seconds() / runs;
  };
  return batch_size /
         seconds_each(static_cast<int>(std::clamp(seconds_ / seconds_each(2), 2.0, 1e9)));
}

void BenchCommand::report(std::string name, Figure figure) {
  std::erase_if(figures_, [&](const auto& earlier) { return earlier.first == name; });
  figures_.emplace_back(std::move(name), std::move(figure));
}

void BenchCommand::print() const {
  if (json_) {
    nlohmann::ordered_json object;
    for (const auto& entry : figures_) {
      std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
    }
    fmt::print("{}\n", object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    return;
  }
  for (auto [name, figure] : figures_) {
    std::ranges::replace(name, '_', ' ');
    if (const auto* real = std::get_if<double>(&figure)) {
      figure = *real < 1000 ? fmt::format("{:.3g}", *real) : fmt::format("{:.0f}", *real);
    }
    fmt::print("{:<24}{}\n", name,
               std::visit([](const auto& value) { return fmt::format("{}", value); }, figure));
  }
}

}  // namespace kiai::cli
