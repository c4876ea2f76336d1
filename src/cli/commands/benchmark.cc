#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/engine_setup.h"
#include "engine/play_settings.h"
#include "go/records/sgf/reader.h"

namespace kiai::cli {
namespace {

struct SearchTally {
  std::int64_t visits = 0;
  std::int64_t nodes = 0;
  double seconds = 0;

  double speed() const { return static_cast<double>(visits) / seconds; }
};

std::vector<int> parse_thread_counts(std::string_view text) {
  if (to_lower(text) == "auto") return {0};
  const std::optional<std::vector<int>> counts = parse_counts(text);
  if (counts && std::ranges::max(*counts) <= 4096) return *counts;
  throw UsageError("threads must be auto, or counts up to 4096, as in 1,2,4");
}

class BenchmarkCommand : public Command {
 public:
  BenchmarkCommand() { setup_.cache_megabytes = 0; }  // Or a search would speed up the next.

  void declare(Options& options) override {
    options.add_text("threads", threads_, "N,N,...",
                     "Thread counts to try; auto suits the machine");
    options.add("visits", visits_, {2, 1'000'000'000}, "Visits a search");
    options.add("positions", positions_, {1, 1000}, "Searches for each thread count");
    go::declare_board_size(options, size_);
    options.add_text("sgf", sgf_, "FILE", "Take the positions from this game");
    engine::declare_dialect(options, dialect_);
    setup_.declare_net_and_device(options);
    setup_.declare_config(options);
  }

  void run(const Invocation& invocation) override {
    if (dialect_ == engine::Dialect::kLeelaZero) {
      if (!invocation.given.contains("visits")) visits_ = 3200;
      if (!invocation.given.contains("threads")) threads_ = "1";
      positions_ = 1;
    }
    const std::vector<int> thread_counts = parse_thread_counts(threads_);
    engine::PlaySettings settings = engine::PlaySettings::of(dialect_);
    Options options;
    settings.declare(options);
    setup_.configure(options, {});
    LoadedEngine engine(setup_, settings.engine.layout);
    const std::vector<go::Position> positions =
        sgf_.empty() ? opening_positions(engine.pool().model(), settings.rules)
                     : recorded_positions(settings.rules);

    for (const int threads : thread_counts) {
      engine.pool().set_layout({.threads = threads});
      log_line(engine.description());
      const SearchTally tally = search(engine.pool(), settings.engine.analysis, positions);
      print(tally, engine.pool().layout().threads);
    }
  }

 private:
  // Spread over a game of the net's first choices, up to a third of the board.
  std::vector<go::Position> opening_positions(const backend::Model& model,
                                              const go::Rules& rules) const {
    std::vector<go::Position> positions;
    go::Game game(size_, rules);
    for (int i = 0; i < positions_; ++i) {
      while (std::ssize(game.steps()) < i * size_.area() / (3 * positions_)) {
        const std::vector<float> policy = backend::evaluate_raw(model, game.position()).policy;
        const auto best = std::ranges::max_element(policy) - policy.begin();
        game.play(game.position().to_move(), best == size_.area() ? go::kPass : best);
      }
      positions.push_back(game.position());
    }
    return positions;
  }

  std::vector<go::Position> recorded_positions(const go::Rules& rules) const {
    const std::string text = read_file(sgf_, go::kMaxSgfBytes);
    const auto steps = static_cast<int>(go::read_sgf(text, rules).steps().size());
    std::vector<go::Position> positions;
    positions.reserve(positions_);
    for (int i = 0; i < positions_; ++i) {
      positions.push_back(go::read_sgf(text, rules, 1 + i * steps / positions_).position());
    }
    return positions;
  }

  SearchTally search(search::AnalysisPool& pool, const search::AnalysisSettings& settings,
                     const std::vector<go::Position>& positions) const {
    SearchTally tally;
    for (const go::Position& position : positions) {
      search::Analysis analysis(pool);
      analysis.start(position, settings, {.visits = visits_});
      analysis.wait();
      const search::AnalysisReport report = analysis.report();
      tally.visits += report.root.visits;
      tally.nodes += report.nodes;
      tally.seconds += report.seconds;
    }
    return tally;
  }

  // In each engine's format and on its stream, which its users' scripts read.
  void print(const SearchTally& tally, int threads) const {
    if (dialect_ == engine::Dialect::kLeelaZero) {
      log_line(fmt::format("{0} visits, {1} nodes, {0} playouts, {2:.0f} n/s", tally.visits,
                           tally.nodes, tally.speed()));
    } else {
      fmt::print(
          "numSearchThreads = {0:2}: {1} / {1} positions, visits/s = {2:.2f} ({3:.1f} secs)\n",
          threads, positions_, tally.speed(), tally.seconds);
    }
  }

  EngineSetup setup_;
  engine::Dialect dialect_ = engine::Dialect::kKiai;
  std::string threads_ = "auto";
  int visits_ = 200;
  int positions_ = 10;
  go::BoardSize size_{19, 19};
  std::string sgf_;
};

}  // namespace

std::unique_ptr<Command> make_benchmark_command() { return std::make_unique<BenchmarkCommand>(); }

}  // namespace kiai::cli
