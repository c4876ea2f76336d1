#include "protocol/analysis/queue.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "protocol/analysis/reply.h"

namespace kiai::protocol {
namespace {

// A search is long once it has run this long, or at once if it may make this many visits.
constexpr double kLongSearchSeconds = 1;
constexpr std::int64_t kLongSearchVisits = 10'000;

constexpr double kLongestPause = 0.25;
// How soon a report is tried again that had no move to show.
constexpr double kReportRetrySeconds = 0.005;

search::ReportOptions report_options_of(const Query& query) {
  const ReplyParts& parts = query.parts;
  return {query.settings.variation_length, parts.ownership || parts.ownership_stdev,
          parts.move_ownership || parts.move_ownership_stdev};
}

search::AnalysisSettings search_settings_of(const Query& query, std::uint64_t fallback_seed) {
  const engine::EngineSettings& engine = query.settings;
  const search::ReportOptions wanted = report_options_of(query);
  search::AnalysisSettings settings = engine.analysis;
  settings.search.wide_root_noise = engine.wide_root_noise;
  settings.profile = net::parse_human_profile(engine.human_profile);
  settings.tracks_ownership = wanted.ownership || wanted.move_ownership;
  settings.seed = engine.seed ? *engine.seed : fallback_seed;
  return settings;
}

}  // namespace

AnalysisQueue::AnalysisQueue(search::AnalysisPool& pool, std::optional<backend::Model> human,
                             int analyses, std::function<void(const std::string&)> reply,
                             std::function<void()> wake)
    : pool_(pool),
      human_(std::move(human)),
      analyses_(analyses),
      reply_(std::move(reply)),
      wake_(std::move(wake)) {}

void AnalysisQueue::add(Query query) {
  if (waiting_.size() + query.turns.size() > kMaxWaitingTurns) {
    reply_(
        format_error(query.id, "analyzeTurns",
                     fmt::format("At most {} turns may wait; send this later", kMaxWaitingTurns)));
    return;
  }
  komi_warning_.check(pool_.model().codec->traits(), query.start.position().rules().komi,
                      query.settings.analysis.komi_correction);
  const auto shared = std::make_shared<const Query>(std::move(query));
  for (const Query::Turn& turn : shared->turns) waiting_.emplace(turn.priority, Turn{turn, shared});
}

void AnalysisQueue::end(const Termination& termination) {
  std::erase_if(waiting_, [&](const auto& entry) {
    const Turn& turn = entry.second;
    if (!termination.covers(*turn.query, turn.number)) return false;
    reply_(format_unsearched_turn(*turn.query, turn.number));
    return true;
  });
  running_.remove_if([&](Search& search) {
    return termination.covers(*search.turn.query, search.turn.number) && report_on(search, true);
  });
}

Seconds AnalysisQueue::advance() {
  running_.remove_if([&](Search& search) { return report_on(search, false); });
  while (!waiting_.empty() && has_room_for(waiting_.begin()->second)) {
    Search& search = running_.emplace_back(waiting_.extract(waiting_.begin()).mapped(), pool_);
    try {
      start(search);
    } catch (const Error& error) {
      fail(search.turn, error);
      running_.pop_back();
    }
  }
  double pause = kLongestPause;
  for (const Search& search : running_) {
    pause = std::min(pause, search.next_report - search.age.seconds());
  }
  return Seconds(std::max(pause, 0.0));
}

bool AnalysisQueue::has_room_for(const Turn& turn) const {
  if (analyses_ == 1) return running_.empty();
  int rivals = 0;
  int short_rivals = 0;
  for (const Search& search : running_) {
    if (search.turn.priority < turn.priority) continue;
    const search::SearchLimits limits = search.turn.query->settings.limits();
    ++rivals;
    short_rivals += static_cast<int>(std::min(limits.visits, limits.playouts) < kLongSearchVisits &&
                                     search.age.seconds() < kLongSearchSeconds);
  }
  const int useful = pool_.useful_concurrency();
  // One more place is kept for a turn that outranks all that run: someone is waiting for it.
  const int places = std::max(analyses_, useful) + (rivals == 0 ? 1 : 0);
  return short_rivals < useful && std::ssize(running_) < places;
}

void AnalysisQueue::start(Search& search) {
  const Query& query = *search.turn.query;
  const go::Position position = query.position_at(search.turn.number);
  const search::AnalysisSettings settings = search_settings_of(query, seed_);
  search.analysis.start(position, settings, query.settings.limits(), wake_);
  if (human_ && settings.profile) {
    backend::RawRequest request;
    request.hints.profile = settings.profile;
    if (settings.ignore_history) request.hints.history_limit = 0;
    search.human = backend::evaluate_raw(*human_, position, request);
  }
}

bool AnalysisQueue::report_on(Search& search, bool terminate) {
  const bool is_due = search.age.seconds() >= search.next_report;
  bool is_over = false;
  try {
    if (terminate) search.analysis.stop();
    is_over = terminate || search.analysis.wait_for(0);
  } catch (const Error& error) {
    fail(search.turn, error);
    return true;
  }
  if (!is_over && !is_due) return false;

  const Query& query = *search.turn.query;
  const search::AnalysisReport report = search.analysis.report(report_options_of(query));
  const bool is_worth_sending = is_over || !report.moves.empty();
  if (is_worth_sending) {
    reply_(format_turn(query, search.turn.number, report, search.human, !is_over));
  }
  search.next_report =
      search.age.seconds() + (is_worth_sending ? query.report_seconds : kReportRetrySeconds);
  return is_over;
}

void AnalysisQueue::fail(const Turn& turn, const std::exception& error) {
  reply_(format_error(turn.query->id, "moves",
                      fmt::format("Turn {} could not be searched: {}", turn.number, error.what())));
}

}  // namespace kiai::protocol
