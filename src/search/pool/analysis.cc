#include "search/pool/analysis.h"

#include <limits>
#include <utility>

#include "search/pool/workers.h"

namespace kiai::search {
namespace {

constexpr double kUntilEnded = std::numeric_limits<double>::infinity();

// A failure that nobody asked about is dropped, with the tree that it spoilt.
void abandon(AnalysisWorkers& workers, AnalysisJob& job) {
  workers.end(job, true);
  try {
    workers.wait_for(job, kUntilEnded);
  } catch (const std::exception&) {
    job.clear();
  }
}

}  // namespace

AnalysisPool::AnalysisPool(backend::Model model, PoolLayout layout)
    : workers_(std::make_unique<AnalysisWorkers>(std::move(model), layout)) {}

AnalysisPool::~AnalysisPool() = default;

const backend::Model& AnalysisPool::model() const { return workers_->model(); }
PoolLayout AnalysisPool::layout() const { return workers_->layout(); }
void AnalysisPool::set_layout(PoolLayout layout) { workers_->set_layout(layout); }

std::int64_t AnalysisPool::evaluations() const { return workers_->evaluations(); }

int AnalysisPool::useful_concurrency() const {
  // A search of a few hundred visits has about this many leaves in flight.
  constexpr int kLeavesPerSearch = 4;
  const PoolLayout now = layout();
  return now.threads * std::max(1, now.batch / kLeavesPerSearch);
}

Analysis::Analysis(AnalysisPool& pool)
    : workers_(*pool.workers_), job_(std::make_unique<AnalysisJob>()) {}

Analysis::~Analysis() { abandon(workers_, *job_); }

void Analysis::start(const go::Position& position, const AnalysisSettings& settings,
                     const SearchLimits& limits, std::function<void()> on_done) {
  abandon(workers_, *job_);
  workers_.model().require_size(position.size());
  job_->begin(position, workers_.model().codec->traits(), settings, limits);
  workers_.run(*job_, std::move(on_done));
}

bool Analysis::wait_for(double seconds) { return workers_.wait_for(*job_, seconds); }

void Analysis::wait() { wait_for(kUntilEnded); }

void Analysis::stop() {
  workers_.end(*job_, false);
  wait();
}

void Analysis::clear() {
  abandon(workers_, *job_);
  job_->clear();
}

AnalysisReport Analysis::report(const ReportOptions& options) const {
  return job_->report(options);
}

}  // namespace kiai::search
