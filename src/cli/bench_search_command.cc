#include "backend/sample_positions.h"
#include "base/stopwatch.h"
#include "cli/bench_command.h"
#include "go/life.h"
#include "search/go_search.h"

namespace kiai {
namespace {

class BenchSearchCommand final : public BenchCommand {
 public:
  BenchSearchCommand() : BenchCommand(3) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.add("visits", visits_, {1, 1'000'000}, "Visits in each search");
    options.add("leaves", leaves_, {0, 4096}, "Leaves in flight; 0 suits the back end");
    params_.declare(options);
  }

 private:
  // Each search starts from an empty tree, and there is no cache.
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<Backend> backend = open_backend(threads());
    const NetHandle net = backend->load(open_net().graph);
    if (leaves_ == 0) leaves_ = leaves_in_flight(backend->info(), threads(), visits_);
    const auto batch = backend->make_batch({size(), net->io(), leaves_});
    const std::vector<Position> positions = sample_positions(*backend, net, size(), 32, 1);

    GoSearch search(positions.front(), params_);
    SearchResult result;
    std::int64_t visits = 0;
    std::int64_t evaluations = 0;
    const Stopwatch clock;
    for (std::size_t i = 0; i == 0 || clock.seconds() < seconds(); ++i) {
      search.reset({positions[i % positions.size()]});
      search.begin_turn(visits_, i, pass_alive_area(search.position()));
      search.run(*batch, net, [&] {
        evaluations += batch->size();
        return clock.seconds() >= seconds();
      });
      search.report(result);
      visits += result.visits;
    }
    report("leaves", leaves_);
    report("visits_per_second", static_cast<double>(visits) / clock.seconds());
    report("evals_per_second", static_cast<double>(evaluations) / clock.seconds());
  }

  int visits_ = 1600;
  int leaves_ = 0;
  SearchParams params_;
};

}  // namespace

std::unique_ptr<Command> make_bench_search_command() {
  return std::make_unique<BenchSearchCommand>();
}

}  // namespace kiai
