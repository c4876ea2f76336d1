// Deep searches that run in the background. A pool's threads take turns over its running analyses,
// and fill each batch from as many of them as it takes. An Analysis is driven by one thread at a
// time, and must die before its pool.
#pragma once

#include <functional>
#include <memory>

#include "backend/model.h"
#include "search/analysis/report.h"
#include "search/analysis/settings.h"

namespace kiai::search {

class AnalysisJob;
class AnalysisWorkers;

// Zeros suit the back end and the machine.
struct PoolLayout {
  int threads = 0;
  int batch = 0;
  int most_threads = 0;  // 0 for no limit.

  bool operator==(const PoolLayout&) const = default;
};

class AnalysisPool {
 public:
  // Each thread waits for its own batches, so a CPU back end should have no threads of its own.
  explicit AnalysisPool(backend::Model model, PoolLayout layout = {});
  ~AnalysisPool();

  const backend::Model& model() const;
  PoolLayout layout() const;
  // Allowed while analyses run.
  void set_layout(PoolLayout layout);
  // How many short analyses at once keep the back end busy.
  int useful_concurrency() const;
  // Positions given to the back end so far.
  std::int64_t evaluations() const;

 private:
  friend class Analysis;

  std::unique_ptr<AnalysisWorkers> workers_;
};

class Analysis {
 public:
  explicit Analysis(AnalysisPool& pool);
  ~Analysis();

  // Stops any search, then starts one. It returns at once, unless a pass would end the game, which
  // it must then judge. Whatever earlier searches found below `position` is kept, if it still
  // holds. Throws if the net cannot play on the board. A pool thread calls `on_done` when the
  // search ends by itself; it may only signal another thread, and not under a lock that is held
  // round any call to an Analysis.
  void start(const go::Position& position, const AnalysisSettings& settings,
             const SearchLimits& limits, std::function<void()> on_done = {});

  // Whether the search has ended. Throws if the back end failed.
  bool wait_for(double seconds);
  void wait();
  // Returns once nothing is in flight and the root is evaluated. Throws if the back end failed.
  void stop();
  // Stops, and forgets everything.
  void clear();

  // Allowed while the search runs.
  AnalysisReport report(const ReportOptions& options = {}) const;

 private:
  AnalysisWorkers& workers_;
  std::unique_ptr<AnalysisJob> job_;
};

}  // namespace kiai::search
