#include "search/pool/workers.h"

#include <algorithm>
#include <utility>

#include "base/os/system.h"
#include "base/os/threading.h"

namespace kiai::search {
namespace {

// A heavy net keeps a few threads waiting, and runs best in few, large batches.
int threads_for_gpu(const backend::Model& model, int cores) {
  constexpr double kHeavyFlops = 8e9;
  constexpr int kThreadsForHeavyNet = 4;
  constexpr int kMostThreads = 14;
  const backend::BackendInfo backend = model.backend->info();
  const int devices = backend.devices;
  if (backend.search_threads) return *backend.search_threads * devices;
  const int useful =
      model.net->flops() > kHeavyFlops ? kThreadsForHeavyNet * devices : kMostThreads;
  return std::max(std::min({cores * 7 / 8, useful, kMostThreads}), 2 * devices);
}

// On a GPU the threads share out as many positions as keep it busy. On a CPU each core evaluates on
// its own, one position at a time, so that every simulation sees as many results as it can.
PoolLayout suited_to(const backend::Model& model, PoolLayout wanted) {
  constexpr int kGpuLeaves = 256;
  const backend::BackendInfo backend = model.backend->info();
  const int cores = usable_cores();
  if (wanted.threads == 0) wanted.threads = backend.is_gpu ? threads_for_gpu(model, cores) : cores;
  if (wanted.most_threads > 0) wanted.threads = std::min(wanted.threads, wanted.most_threads);
  wanted.threads = std::min(wanted.threads, can_start_threads() ? 2 * cores : 1);
  if (wanted.batch == 0) {
    wanted.batch = backend.is_gpu ? std::max(kGpuLeaves * backend.devices / wanted.threads, 1) : 1;
  }
  return wanted;
}

// A tree is the limit only if many threads share it and the net is fast.
bool wants_delegation(const backend::BackendInfo& backend, int threads) {
  constexpr int kLeastThreads = 6;
  return backend.is_gpu && threads >= kLeastThreads && threads < usable_cores();
}

}  // namespace

// One thread's buffers and its round: gather from as many jobs as fit, evaluate, apply.
class AnalysisWorkers::Worker {
 public:
  Worker(AnalysisWorkers& pool, PoolLayout layout, DelegationThread::Mailbox* mailbox)
      : pool_(pool), layout_(layout), mailbox_(mailbox) {}

  // Waits for a job, and does one round. False if it was stopped first.
  bool work_once(const std::stop_token& stop) {
    const std::optional<Assignment> first = pool_.take(stop, {});
    if (!first) return false;
    assignments_.assign(1, *first);
    std::exception_ptr failure;
    try {
      backend::Batch& batch = batch_for(first->entry->job->root().position().size());
      gather(stop, batch);
      batch.submit(pool_.model_.net);
      batch.wait();
      pool_.evaluations_ += batch.size();
      for (std::size_t i = 0; i < assignments_.size(); ++i) {
        assignments_[i].entry->job->apply(walkers_[i], batch, *pool_.model_.codec);
      }
    } catch (...) {
      failure = std::current_exception();
      walkers_.clear();
      batches_.clear();
    }
    pool_.give_back(assignments_, failure);
    return true;
  }

 private:
  // A new batch costs a GPU some milliseconds, so those of the latest few boards are kept.
  backend::Batch& batch_for(go::BoardSize size) {
    constexpr std::size_t kMostBatches = 4;
    const auto kept =
        std::ranges::find(batches_, size, [](const auto& batch) { return batch->shape().size; });
    if (kept != batches_.end()) return **kept;
    if (batches_.size() == kMostBatches) batches_.erase(batches_.begin());
    return *batches_.emplace_back(pool_.model_.make_batch(size, layout_.batch, layout_.threads));
  }

  void gather(const std::stop_token& stop, backend::Batch& batch) {
    batch.clear();
    for (std::size_t i = 0;; ++i) {
      AnalysisJob& job = *assignments_[i].entry->job;
      if (i == walkers_.size()) walkers_.emplace_back();
      walkers_[i].mailbox = assignments_[i].is_only_job ? mailbox_ : nullptr;
      job.gather(walkers_[i], batch, *pool_.model_.codec, layout_.threads);
      assignments_[i].has_advanced = walkers_[i].pending.has_advanced();
      const std::optional<Assignment> next =
          batch.room() > 0 ? pool_.take(stop, assignments_) : std::nullopt;
      if (!next) return;
      assignments_.push_back(*next);
    }
  }

  AnalysisWorkers& pool_;
  PoolLayout layout_;
  DelegationThread::Mailbox* mailbox_;
  std::vector<std::unique_ptr<backend::Batch>> batches_;
  std::vector<Assignment> assignments_;
  std::vector<AnalysisJob::Walker> walkers_;  // One for each assignment.
};

AnalysisWorkers::AnalysisWorkers(backend::Model model, PoolLayout layout)
    : model_(std::move(model)) {
  set_layout(layout);
}

AnalysisWorkers::~AnalysisWorkers() { threads_.clear(); }

PoolLayout AnalysisWorkers::layout() const {
  const std::scoped_lock lock(layout_mutex_);
  return layout_;
}

void AnalysisWorkers::set_layout(PoolLayout layout) {
  layout = suited_to(model_, layout);
  const std::scoped_lock lock(layout_mutex_);
  if (layout.threads == layout_.threads && layout.batch == layout_.batch) return;
  layout_ = layout;
  threads_.clear();
  delegate_.reset();
  if (!can_start_threads()) {
    callers_worker_ = std::make_unique<Worker>(*this, layout, nullptr);
    return;
  }
  if (wants_delegation(model_.backend->info(), layout.threads)) delegate_.emplace(layout.threads);
  for (int i = 0; i < layout.threads; ++i) {
    DelegationThread::Mailbox* mailbox = delegate_ ? &delegate_->mailbox(i) : nullptr;
    threads_.emplace_back([this, layout, mailbox](const std::stop_token& stop) {
      Worker worker(*this, layout, mailbox);
      while (worker.work_once(stop)) continue;
    });
  }
}

AnalysisWorkers::Queue::iterator AnalysisWorkers::find(Queue& queue, const AnalysisJob& job) {
  return std::ranges::find(queue, &job, &Entry::job);
}

void AnalysisWorkers::run(AnalysisJob& job, std::function<void()> on_done) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back({&job, std::move(on_done)});
  has_work_.notify_all();
}

bool AnalysisWorkers::is_running(const AnalysisJob& job) {
  const std::scoped_lock lock(mutex_);
  return find(queue_, job) != queue_.end();
}

// It does a round even with no time to spend, so that a caller who only polls gets on too. No other
// thread holds a job, so none is stalled and a round never waits.
void AnalysisWorkers::work_on_this_thread(const AnalysisJob& job, double seconds) {
  for (const Stopwatch clock; is_running(job);) {
    callers_worker_->work_once({});
    if (clock.seconds() >= seconds) return;
  }
}

bool AnalysisWorkers::wait_for(AnalysisJob& job, double seconds) {
  constexpr double kLongestWait = 1e8;  // Any longer overflows the clock's count.
  if (callers_worker_) work_on_this_thread(job, std::exchange(seconds, 0));
  std::unique_lock lock(mutex_);
  if (!has_ended_.wait_for(lock, Seconds(std::clamp(seconds, 0.0, kLongestWait)),
                           [&] { return find(queue_, job) == queue_.end(); })) {
    return false;
  }
  const auto failed = find(failed_, job);
  if (failed == failed_.end()) return true;
  const std::exception_ptr failure = failed->failure;
  failed_.erase(failed);
  job.clear();
  std::rethrow_exception(failure);
}

void AnalysisWorkers::end(AnalysisJob& job, bool at_once) {
  const std::scoped_lock lock(mutex_);
  const auto entry = find(queue_, job);
  if (entry == queue_.end()) return;
  entry->on_done = {};
  entry->wants_end = true;
  entry->is_closing |= at_once;
  close_if_ended(entry);
}

std::optional<AnalysisWorkers::Assignment> AnalysisWorkers::take(
    const std::stop_token& stop, std::span<const Assignment> others) {
  const auto size_of = [](const Entry& entry) { return entry.job->root().position().size(); };
  const auto is_ready = [&](const Entry& entry) {
    return !entry.is_stalled && !entry.is_closing &&
           (others.empty() || size_of(entry) == size_of(*others.front().entry));
  };
  std::unique_lock lock(mutex_);
  if (others.empty())
    has_work_.wait(lock, stop, [&] { return std::ranges::any_of(queue_, is_ready); });
  const auto entry = std::ranges::find_if(queue_, is_ready);
  // Jobs go to the back when taken, so meeting one again means that all have had their turn.
  if (stop.stop_requested() || entry == queue_.end() ||
      std::ranges::find(others, entry, &Assignment::entry) != others.end()) {
    return std::nullopt;
  }
  ++entry->workers;
  queue_.splice(queue_.end(), queue_, entry);
  return Assignment{entry, entry->rounds, queue_.size() == 1};
}

void AnalysisWorkers::give_back(std::span<const Assignment> assignments,
                                const std::exception_ptr& failure) {
  const std::scoped_lock lock(mutex_);
  for (const Assignment& assignment : assignments) {
    Entry& entry = *assignment.entry;
    --entry.workers;
    if (assignment.has_advanced) ++entry.rounds;
    const bool was_stalled = entry.is_stalled;
    entry.is_stalled = entry.workers > 0 && entry.rounds == assignment.rounds_before;
    if (was_stalled && !entry.is_stalled) has_work_.notify_all();
    if (failure && !entry.failure) entry.failure = failure;
    close_if_ended(assignment.entry);
  }
}

void AnalysisWorkers::close_if_ended(Queue::iterator entry) {
  AnalysisJob& job = *entry->job;
  entry->is_closing = entry->is_closing || entry->failure || job.has_met_limits() ||
                      (entry->wants_end && job.has_root());
  if (!entry->is_closing || entry->workers > 0) return;
  job.mark_end();
  // Under the lock, so that the owner cannot go away in the middle of the call.
  if (entry->on_done) entry->on_done();
  if (entry->failure) {
    failed_.splice(failed_.end(), queue_, entry);
  } else {
    queue_.erase(entry);
  }
  has_ended_.notify_all();
}

}  // namespace kiai::search
