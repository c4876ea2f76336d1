#include "backend/accuracy.h"
#include "backend/reference/reference_backend.h"
#include "backend/sample_positions.h"
#include "base/stopwatch.h"
#include "cli/bench_command.h"

namespace kiai {
namespace {

class BenchNetCommand final : public BenchCommand {
 public:
  BenchNetCommand() : BenchCommand(2) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("batch", batch_, {0, 16'384}, "Positions in a batch; 0 suits the back end");
    options.add("in-flight", in_flight_, {1, 16}, "Batches submitted before the first is awaited");
    options.add("check", checked_, {1, 16'384},
                "Most distinct positions, each compared with the reference back end");
  }

 private:
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<Backend> backend = open_backend(threads());
    const Graph graph = open_net().graph;
    const NetHandle net = backend->load(graph);
    if (batch_ == 0) batch_ = backend->info().is_gpu ? 1584 : 16 * threads();
    report("kernels", std::string(net->kernels(size())));
    report("batch", batch_);

    const std::vector<Position> distinct = sample_positions(*backend, net, size(), checked_, 1);
    const std::unique_ptr<Backend> reference = make_reference_backend();
    const OutputRows truth = evaluate_positions(*reference, reference->load(graph), distinct);
    // Whole batches of the size asked for, until every distinct position has been in one.
    std::vector<Position> positions;
    OutputRows expected;
    OutputRows actual;
    while (positions.size() < distinct.size()) {
      for (int i = 0; i < batch_; ++i) {
        expected.push_back(truth[positions.size() % distinct.size()]);
        positions.push_back(distinct[positions.size() % distinct.size()]);
      }
      const OutputRows rows = evaluate_positions(*backend, net, std::span(positions).last(batch_));
      actual.insert(actual.end(), rows.begin(), rows.end());
    }

    const double rate = time(*backend, net, std::span(positions).first(batch_));
    report("evals_per_second", rate);
    report("tflops", rate * graph.flops(size()) / 1e12);
    const Deviation deviation = measure_deviation(positions, actual, expected);
    report("policy_error", deviation.policy);
    report("win_rate_error", deviation.win_rate);
    report("score_error", deviation.score);
    report("ownership_error", deviation.ownership);
    if (!deviation.is_acceptable(backend->info())) {
      fail("this back end's answers are too far from the reference; do not trust this device");
    }
  }

  // From the host's memory to the host's memory.
  double time(Backend& backend, const NetHandle& net, std::span<const Position> positions) const {
    std::vector<std::unique_ptr<Batch>> batches;
    for (int i = 0; i < in_flight_; ++i) {
      Batch& batch = *batches.emplace_back(backend.make_batch({size(), net->io(), batch_}));
      for (const Position& position : positions) add_position(batch, position);
      batch.submit(net);
      batch.wait();
    }
    const Stopwatch clock;
    double evaluations = 0;
    do {
      for (const auto& batch : batches) {
        batch->wait();
        batch->submit(net);
        evaluations += batch_;
      }
    } while (clock.seconds() < seconds());
    for (const auto& batch : batches) batch->wait();
    return evaluations / clock.seconds();
  }

  int batch_ = 0;
  int in_flight_ = 2;
  int checked_ = 32;
};

}  // namespace

std::unique_ptr<Command> make_bench_net_command() { return std::make_unique<BenchNetCommand>(); }

}  // namespace kiai
