#include <fmt/format.h>

#include "cli/bench/bench.h"

namespace kiai::cli {
namespace {

class BenchSweepCommand final : public BenchCommand {
 public:
  BenchSweepCommand() : BenchCommand(0.2) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("largest-batch", largest_batch_, {1, 16'384}, "Batches are 1, 4, 16... up to this");
    options.add("in-flight", in_flight_, {1, 16}, "Batches submitted before the first is awaited");
    options.add_flag(
        "device-time", is_device_time_,
        "Queue one batch many times over, so that the device never waits for the host");
  }

 private:
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<backend::Backend> backend = open_backend(threads());
    const backend::Model model = backend::Model::load(*backend, open_net());
    report("kernels", std::string(model.net->kernels(size(), largest_batch_)));
    const std::vector<go::Position> positions = sample(32);
    for (int batch = 1; batch <= largest_batch_; batch *= 4) {
      report(fmt::format("evals_per_second_{}", batch),
             is_device_time_ ? device_evaluations_a_second(model, positions, batch)
                             : evaluations_a_second(model, positions, batch, in_flight_));
    }
  }

  int largest_batch_ = 1024;
  int in_flight_ = 1;
  bool is_device_time_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bench_sweep_command() {
  return std::make_unique<BenchSweepCommand>();
}

}  // namespace kiai::cli
