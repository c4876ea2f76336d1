#include "base/active_stopwatch.h"
#include "cli/bench/bench.h"
#include "search/pool/analysis.h"

namespace kiai::cli {
namespace {

class BenchSearchCommand final : public BenchCommand {
 public:
  BenchSearchCommand() : BenchCommand(3) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    declare_games(options);
    options.add("visits", visits_, {1, 1'000'000}, "Visits in each search");
    options.add_or_auto("batch", batch_, 4096, "Positions in a thread's batch");
    options.begin_group("Search");
    settings_.declare(options);
  }

 private:
  // Each search starts from an empty tree, and there is no cache.
  void measure(const Invocation& /*invocation*/) override {
    const std::unique_ptr<backend::Backend> backend = open_backend(1);
    search::AnalysisPool pool(backend::Model::load(*backend, open_net()),
                              {threads_asked_for(), batch_});
    const std::vector<go::Position> positions = sample(32);

    search::Analysis analysis(pool);
    std::int64_t visits = 0;
    const ActiveStopwatch clock;
    for (std::size_t i = 0; i == 0 || clock.seconds() < seconds(); ++i) {
      analysis.clear();
      analysis.start(positions[i % positions.size()], settings_,
                     {.visits = visits_, .seconds = seconds() - clock.seconds()});
      analysis.wait();
      visits += analysis.report().root.visits;
    }
    const double elapsed = clock.seconds();
    report("threads", pool.layout().threads);
    report("batch", pool.layout().batch);
    report("visits_per_second", static_cast<double>(visits) / elapsed);
    report("evals_per_second", static_cast<double>(pool.evaluations()) / elapsed);
  }

  int visits_ = 1600;
  int batch_ = 0;
  search::AnalysisSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_bench_search_command() {
  return std::make_unique<BenchSearchCommand>();
}

}  // namespace kiai::cli
