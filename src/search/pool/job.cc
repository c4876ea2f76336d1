#include "search/pool/job.h"

#include <cmath>
#include <utility>

namespace kiai::search {
namespace {

// Ownership is averaged over a search's own evaluations, so it needs a few.
constexpr int kPlayoutsForOwnership = 16;
// With a larger share of its visits in flight, a search would mostly be guessing.
constexpr int kVisitsPerLeafInFlight = 8;

int as_visit_count(std::int64_t limit) {
  return static_cast<int>(std::clamp<std::int64_t>(limit, 0, mcts::SearchState::kMostVisits));
}

}  // namespace

void AnalysisJob::begin(const go::Position& position, const net::NetTraits& net,
                        const AnalysisSettings& settings, const SearchLimits& limits) {
  clock_ = {};
  seconds_taken_ = kRunning;
  most_seconds_ = limits.seconds;

  const AnalysisSetup earlier = std::exchange(setup_, AnalysisSetup::of(net, settings, position));
  // The setup may have judged dead stones. Only a player on the clock pays for that.
  if (std::isinf(settings.judge_seconds)) clock_ = {};
  AnalysisGame root(position, setup_);
  const mcts::SearchParams params = setup_.params_for(position.size());
  const int visits = as_visit_count(limits.visits);
  const std::optional<int> moves_on = follow(root, earlier);
  const bool keeps_notes = moves_on == 0 && earlier.settings.tracks_ownership;
  const bool lacks_ownership = settings.tracks_ownership && !keeps_notes;
  if (!keeps_notes) notes_.clear();
  if (moves_on && !(lacks_ownership && progress().visits + kPlayoutsForOwnership > visits)) {
    search_->replace_root(root, params);
  } else {
    search_.emplace(root, params);
  }
  search_->begin(visits, settings.seed, {}, as_visit_count(limits.playouts));
  const mcts::SearchProgress start = progress();
  visits_ = start.visits;
  has_root_ = start.is_root_ready;
  is_done_ = start.is_done;
}

// Moves the tree on to `root`, if what it found under `earlier` holds there, and says how far.
std::optional<int> AnalysisJob::follow(AnalysisGame& root, const AnalysisSetup& earlier) {
  const std::optional<std::vector<go::Move>> moves =
      search_ ? search_->game().way_to(root) : std::nullopt;
  if (!moves || !setup_.can_continue(earlier, static_cast<int>(moves->size()))) return std::nullopt;
  for (const go::Move move : *moves) search_->advance(move);
  // A pass that ended the game further down may not do so at the root, or be counted otherwise.
  // One that is counted now may have been followed by more play.
  if (!moves->empty() && (setup_.settings.conservative_pass || setup_.black_lead_after_pass)) {
    search_->forget_outcomes(setup_.black_lead_after_pass ? std::optional<mcts::Action>(go::kPass)
                                                          : std::nullopt);
  }
  root.take_keys_from(search_->game());
  return static_cast<int>(moves->size());
}

mcts::SearchProgress AnalysisJob::progress() const {
  return search_->inspect([](const mcts::SearchState& state) { return state.progress(); });
}

void AnalysisJob::clear() {
  search_.reset();
  notes_.clear();
  seconds_taken_ = 0;
}

AnalysisReport AnalysisJob::report(const ReportOptions& options) const {
  AnalysisReport report;
  if (!search_) return report;
  report.to_move = root().position().to_move();
  search_->inspect([&](const mcts::SearchState& state) { describe_tree(state, options, report); });
  if (report.root.visits > 0) notes_.complete(report, options);
  const double taken = seconds_taken_;
  report.seconds = taken == kRunning ? clock_.seconds() : taken;
  return report;
}

bool AnalysisJob::has_met_limits() const {
  return is_done_ || (clock_.seconds() >= most_seconds_ && has_root());
}

AnalysisEvaluator AnalysisJob::evaluator_for(backend::Batch& batch, const net::Codec& codec) {
  return {BatchEvaluator(batch, codec), root(), setup_.settings, notes_};
}

void AnalysisJob::gather(Walker& walker, backend::Batch& batch, const net::Codec& codec,
                         int threads) {
  const int room = std::clamp(visits_ / (kVisitsPerLeafInFlight * threads), 1, batch.room());
  AnalysisEvaluator evaluator = evaluator_for(batch, codec);
  search_->gather(walker, evaluator, room);
}

void AnalysisJob::apply(Walker& walker, backend::Batch& batch, const net::Codec& codec) {
  AnalysisEvaluator evaluator = evaluator_for(batch, codec);
  const mcts::SearchProgress now = search_->apply(walker, evaluator);
  visits_ = now.visits;
  // Another thread may have set these after `now` was read, so they are never cleared here.
  if (now.is_root_ready) has_root_ = true;
  if (now.is_done) is_done_ = true;
}

}  // namespace kiai::search
