// A session's search for a move, with what it adds in order to imitate people.
#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/session/session.h"

namespace kiai::engine {
namespace {

search::SearchLimits share_of_limits(const search::SearchLimits& limits, double share) {
  if (share >= 1) return limits;
  const auto part = [&](std::int64_t count) {
    if (count == search::SearchLimits::kUnlimited) return count;
    return std::max<std::int64_t>(std::llround(static_cast<double>(count) * share), 1);
  };
  return {part(limits.visits), part(limits.playouts),
          std::isfinite(limits.seconds) ? limits.seconds * share : limits.seconds};
}

}  // namespace

// The search's own ranking is taken first. The rest of the effort then goes on in the same tree,
// with people's policy at the root, so it values their moves without swaying that ranking.
search::AnalysisReport Session::search_for_move(const SearchRequest& request,
                                                const go::Position& position,
                                                search::AnalysisSettings search) {
  const auto run = [&](const search::SearchLimits& limits, const search::Clock& on) {
    return time_manager_.search_for_move(analysis_, position, search, limits, on, request.watcher);
  };
  const search::Clock& own_clock = clock(request.color);
  search::SearchLimits limits = limits_for_move(request.color);
  if (!human_profile() || settings_.human_share == 0 || request.is_cleanup) {
    return run(limits, own_clock);
  }

  backend::RawRequest raw{.symmetry = std::max(search.symmetry, 0)};
  raw.hints.profile = human_profile();
  if (search.ignore_history) raw.hints.history_limit = 0;
  std::vector<float> policy = backend::evaluate_raw(*human_model(), position, raw).policy;

  const double exploring = settings_.human_exploration;
  if (exploring > 0) {
    const search::Allowance time =
        own_clock.allowance(position.board().area() / 2, settings_.time.lag);
    limits.seconds = std::min(limits.seconds, time.usual);
  }
  search::AnalysisReport report = run(share_of_limits(limits, 1 - exploring), own_clock);
  report.human_moves = report.moves;
  if (exploring > 0) {
    const double visits = static_cast<double>(report.root.visits) / std::max(1 - exploring, 1e-3);
    const double cpuct = settings_.human_cpuct + settings_.human_cpuct_growth * std::sqrt(visits);
    search.search.root_cpuct = static_cast<float>(std::max(cpuct, 0.01));
    search.root_policy = policy;
    limits.playouts -= report.playouts;
    limits.seconds -= report.seconds;
    search::AnalysisReport further = run(limits, search::Clock());
    report.human_moves = std::move(further.moves);
    report.playouts += further.playouts;
    report.seconds += further.seconds;
  }
  report.human_policy = std::move(policy);
  return report;
}

}  // namespace kiai::engine
