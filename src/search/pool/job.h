// One deep search, as its owner and a pool's threads share it. The owner calls `begin` and `clear`
// only while no thread is working on it.
#pragma once

#include <atomic>
#include <optional>

#include "base/stopwatch.h"
#include "base/threads/spin_lock.h"
#include "search/analysis/evaluator.h"

namespace kiai::search {

class AnalysisJob {
 public:
  using Walker = mcts::Walker<AnalysisGame>;

  void begin(const go::Position& position, const net::NetTraits& net,
             const AnalysisSettings& settings, const SearchLimits& limits);
  void clear();
  AnalysisReport report(const ReportOptions& options) const;

  // The rest need a search that has begun.
  const AnalysisGame& root() const { return search_->game(); }
  bool has_root() const { return has_root_; }
  bool has_met_limits() const;
  // Stops the clock that reports show.
  void mark_end() { seconds_taken_ = clock_.seconds(); }

  // Takes no more of the batch than suits a search of this size that `threads` share.
  void gather(Walker& walker, backend::Batch& batch, const net::Codec& codec, int threads);
  void apply(Walker& walker, backend::Batch& batch, const net::Codec& codec);

 private:
  static constexpr double kRunning = -1;

  std::optional<int> follow(AnalysisGame& root, const AnalysisSetup& earlier);
  mcts::SearchProgress progress() const;
  AnalysisEvaluator evaluator_for(backend::Batch& batch, const net::Codec& codec);

  AnalysisSetup setup_;
  std::optional<mcts::Search<AnalysisGame, SpinLock>> search_;
  // As of the last batch, so that reading them needs no lock.
  std::atomic<int> visits_ = 0;
  std::atomic<bool> has_root_ = false;
  std::atomic<bool> is_done_ = false;
  AnalysisNotes notes_;
  Stopwatch clock_;
  double most_seconds_ = 0;
  std::atomic<double> seconds_taken_ = 0;
};

}  // namespace kiai::search
