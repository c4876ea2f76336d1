#include <algorithm>
#include <iterator>

#include "backend/cpu/cpu_backend.h"
#include "backend/measure/accuracy.h"
#include "backend/model.h"
#include "cli/bench/bench.h"

namespace kiai::cli {
namespace {

class BenchNetCommand final : public BenchCommand {
 public:
  BenchNetCommand() : BenchCommand(2) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    declare_games(options);
    options.add_or_auto("batch", batch_, 16'384, "Positions in a batch");
    options.add("in-flight", in_flight_, {1, 16}, "Batches submitted before the first is awaited");
    options.add_or_auto("check", checked_, 16'384,
                        "Distinct positions to compare with the reference back end");
    options.add_flag("against-cpu", against_cpu_,
                     "Compare with the cpu back end instead, which is far quicker");
  }

 private:
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<backend::Backend> backend = open_backend(threads());
    const net::Net net = open_net();
    const backend::Model model = backend::Model::load(*backend, net);
    const double flops = net.graph.flops(size());
    if (batch_ == 0) batch_ = backend->info().is_gpu ? 1584 : affordable(flops, 16) * threads();
    if (checked_ == 0) checked_ = affordable(flops, 32);
    report("kernels", std::string(model.net->kernels(size(), batch_)));
    report("batch", batch_);

    // Whole batches of the size asked for, until every distinct position has been in one.
    std::vector<go::Position> positions = sample(checked_);
    const std::unique_ptr<backend::Backend> reference = backend::make_backend(
        {.kind = against_cpu_ ? backend::BackendKind::kCpu : backend::BackendKind::kReference,
         .cpu_threads = threads()});
    backend::OutputRows expected =
        backend::evaluate_positions(*reference, reference->load(net.graph), positions, *net.codec);
    for (int i = 0; std::ssize(positions) % batch_ != 0; ++i) {
      positions.push_back(positions[i]);
      expected.push_back(expected[i]);
    }
    backend::OutputRows actual;
    while (actual.size() < positions.size()) {
      const auto next = std::span(positions).subspan(actual.size(), batch_);
      std::ranges::move(backend::evaluate_positions(*backend, model.net, next, *net.codec),
                        std::back_inserter(actual));
    }

    const double rate = evaluations_a_second(model, positions, batch_, in_flight_);
    report("evals_per_second", rate);
    report("tflops", rate * flops / 1e12);
    if (backend->info().name == "cpu") {
      report("fp32_peak_tflops", threads() * backend::measure_cpu_peak(backend_config()) / 1e12);
    }
    const backend::Deviation deviation =
        backend::measure_deviation(positions, actual, expected, *net.codec);
    report("policy_error", deviation.policy);
    report("win_rate_error", deviation.win_rate);
    const double limit = model.net->is_int8() ? 0.2 : backend->info().is_fp16 ? 0.02 : 1e-4;
    for (const auto& [name, kind] : {std::pair{"policy", &backend::Deviation::policy},
                                     {"win_rate", &backend::Deviation::win_rate}}) {
      const backend::ErrorSpread spread = backend::measure_spread(
          kind, std::span(positions).first(checked_), actual, expected, *net.codec);
      report(std::string(name) + "_error_mean", spread.mean);
      report(std::string(name) + "_error_p99", spread.percentile_99);
      // Among thousands of positions a few are always touchy.
      if (spread.percentile_99 >= limit || deviation.*kind >= 5 * limit) {
        fail("this back end's answers are too far from the reference; do not trust this device");
      }
    }
    report("score_error", deviation.score);
    report("ownership_error", deviation.ownership);
  }

  // As many evaluations, up to `most`, as take the reference back end a few seconds.
  static int affordable(double flops, int most) {
    return static_cast<int>(std::clamp<double>(1e10 / flops, 1, most));
  }

  int batch_ = 0;
  int in_flight_ = 2;
  int checked_ = 0;
  bool against_cpu_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bench_net_command() { return std::make_unique<BenchNetCommand>(); }

}  // namespace kiai::cli
