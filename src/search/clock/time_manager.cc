#include "search/clock/time_manager.h"

#include <fmt/format.h>

#include "base/stopwatch.h"
#include "go/notation.h"

namespace kiai::search {
namespace {

constexpr double kPollSeconds = 0.005;

int expected_own_moves(const go::Board& board) {
  int empty = 0;
  for (go::Point point = 0; point < board.area(); ++point) {
    empty += static_cast<int>(board.at(point) == go::Color::kEmpty);
  }
  return empty / 2;
}

// One move's search. It runs in slices, so that a log's lines fall on exact counts of playouts.
struct MoveSearch {
  // False if the move's search is over.
  bool run_slice(std::int64_t playouts) {
    playouts_before = playouts_done;
    const double end = std::min(limits.seconds, keeper.deadline());
    const std::int64_t slice = std::min(playouts, limits.playouts - playouts_before);
    analysis.start(position, settings,
                   {limits.visits, slice, std::max(end - stopwatch.seconds(), 0.0)});
    bool is_cut_short = false;
    while (!is_cut_short && !analysis.wait_for(kPollSeconds)) is_cut_short = should_stop();
    const double stopped = std::min(stopwatch.seconds(), end);
    analysis.stop();
    keeper.note_overrun(stopwatch.seconds() - stopped);

    const AnalysisReport now = report({.variation_length = 1});
    playouts_done = now.playouts;
    return !is_cut_short && playouts_done - playouts_before >= playouts && playouts_left(now) > 0 &&
           now.seconds < end && !should_stop();
  }

  bool should_stop() {
    if (watcher.on_report && stopwatch.seconds() >= last_report + watcher.interval) {
      last_report = stopwatch.seconds();
      watcher.on_report(report(watcher.options));
    }
    if (watcher.should_stop && watcher.should_stop()) return true;
    if (!keeper.is_needed()) return false;
    const AnalysisReport now = report({.variation_length = 1});
    return keeper.should_stop(sample_of(now), static_cast<double>(playouts_left(now)));
  }

  AnalysisReport report(const ReportOptions& options) const {
    AnalysisReport whole = analysis.report(options);
    whole.playouts += playouts_before;
    whole.seconds = stopwatch.seconds();
    return whole;
  }

  RootSample sample_of(const AnalysisReport& now) const {
    RootSample sample{now.playouts, now.seconds, {}};
    for (const MoveReport& move : now.moves) {
      sample.moves.push_back(
          {go::format_move(move.move, position.size()), move.edge_visits, move.stats.win_rate});
    }
    return sample;
  }

  std::int64_t playouts_left(const AnalysisReport& now) const {
    return std::min(limits.visits - now.root.visits, limits.playouts - now.playouts);
  }

  Analysis& analysis;
  const go::Position& position;
  const AnalysisSettings& settings;
  const SearchLimits& limits;
  const SearchWatcher& watcher;
  TimeKeeper& keeper;
  Stopwatch stopwatch{};
  double last_report = 0;
  std::int64_t playouts_before = 0;  // Before this slice.
  std::int64_t playouts_done = 0;
};

}  // namespace

TimeManager::TimeManager(const TimeSettings& settings)
    : settings_(settings),
      keeper_(settings, settings.predictor_file.empty()
                            ? TimePredictor::built_in()
                            : TimePredictor::read(settings.predictor_file)) {
  if (!settings.visit_log.empty()) log_.emplace(settings.visit_log);
}

AnalysisReport TimeManager::search_for_move(Analysis& analysis, const go::Position& position,
                                            const AnalysisSettings& settings,
                                            const SearchLimits& limits, const Clock& clock,
                                            const SearchWatcher& watcher) {
  keeper_.begin_move(clock, expected_own_moves(position.board()), limits.seconds);
  MoveSearch search{analysis, position, settings, limits, watcher, keeper_};
  if (!log_) {
    search.run_slice(SearchLimits::kUnlimited);
    return search.report(watcher.options);
  }
  SearchTrace trace;
  for (bool goes_on = true; goes_on;) {
    goes_on = search.run_slice(settings_.visit_log_interval);
    if (search.playouts_done == search.playouts_before) break;
    trace.push_back(search.sample_of(search.report({.variation_length = 1})));
  }
  log_->add(fmt::format("{} move {} {}", go::format_board_size(position.size()),
                        position.move_count() + 1, go::color_name(position.to_move())),
            trace);
  return search.report(watcher.options);
}

}  // namespace kiai::search
