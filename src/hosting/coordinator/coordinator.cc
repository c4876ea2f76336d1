#include "hosting/coordinator/coordinator.h"

#include <deque>

#include "base/threads/pacing.h"
#include "base/threads/thread_group.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/purge.h"
#include "hosting/coordinator/query_handler.h"
#include "hosting/protocol/job_settings.h"

namespace kiai::hosting {
namespace {

constexpr int kLeasedAtOnce = 32;
// Each commit waits for the disk three times.
constexpr double kShortestCommitWait = 0.5;
// Limits on what waits in memory for a commit.
constexpr std::size_t kMostBytesHeld = 16 << 20;
constexpr std::size_t kMostUploadsHeld = 5000;

constexpr double kMatchSeconds = 0.25;
constexpr double kPruneSeconds = 3600;

}  // namespace

Coordinator::Coordinator(const Path& run, Bus& bus, const HostSettings& settings)
    : bus_(bus),
      settings_(settings),
      directory_(run, data::RunDirectory::Part::kGames),
      index_(run, /*create=*/true),
      ledger_(run, /*create=*/true) {
  acceptor_.recover(directory_.totals().games);
  JobStore(ledger_).skip_lost_ids();
}

void Coordinator::run(const std::stop_token& stop) {
  std::deque<QueryHandler> handlers;
  ThreadGroup threads;
  for (const Topic topic :
       {Topic::kIdentity, Topic::kCall, Topic::kJob, Topic::kStatus, Topic::kNet, Topic::kJoin}) {
    threads.start([this, topic, &handler = handlers.emplace_back(directory_.path(), settings_)](
                      const std::stop_token& closing) {
      bus_.answer(
          topic, [&](std::string_view question) { return handler.answer(topic, question); },
          closing);
    });
  }
  for (bool goes_on = true; goes_on; threads.check()) {
    goes_on = !stop.stop_requested();
    if (is_purge_ordered(ledger_)) carry_out_purge(ledger_, directory_);
    const std::optional<Plan> plan = ledger_.plan();
    if (!plan) {
      pause_for(kMatchSeconds, stop);
      continue;
    }
    maintain(*plan);
    if (goes_on) collect(stop);
    if (!uploads_.empty() && (!goes_on || is_commit_due(*plan))) commit(*plan);
  }
}

void Coordinator::collect(const std::stop_token& stop) {
  try {
    for (Delivery& delivery : bus_.lease(Queue::kChecked, kLeasedAtOnce)) {
      if (uploads_.empty()) oldest_ = {};
      const Envelope envelope = Envelope::open(delivery.body);
      CheckedUpload& checked =
          uploads_.emplace_back(CheckedUpload{from_message<UploadReport>(envelope.label)});
      if (checked.report.fault.empty()) checked.upload = unpack_upload(envelope.content);
      for (const data::GameRecord& game : checked.upload.games) {
        rows_ += game.row_count();
        bytes_ += sizeof game + std::span(game.turns).size_bytes() +
                  std::span(game.policies).size_bytes() + std::span(game.nets).size_bytes();
      }
      acknowledgements_.push_back(std::move(delivery.finish));
    }
  } catch (const http::Unavailable&) {
    pause_for(kMatchSeconds, stop);
  }
}

bool Coordinator::is_commit_due(const Plan& plan) const {
  return oldest_.seconds() >= settings_.lease.longest_commit_wait() ||
         (oldest_.seconds() >= kShortestCommitWait && rows_ >= plan.round_rows) ||
         bytes_ >= kMostBytesHeld || uploads_.size() >= kMostUploadsHeld;
}

void Coordinator::commit(const Plan& plan) {
  if (chunk_terms_ != plan.terms) {
    chunk_settings_ = all_settings(plan.terms);
    chunk_terms_ = plan.terms;
  }
  directory_.commit_games(acceptor_.admit(uploads_, directory_.totals().games, plan),
                          chunk_settings_);
  for (const std::function<void()>& acknowledge : acknowledgements_) acknowledge();
  uploads_.clear();
  acknowledgements_.clear();
  rows_ = 0;
  bytes_ = 0;
}

void Coordinator::maintain(const Plan& plan) {
  if (since_matches_.seconds() < std::min(kMatchSeconds, settings_.lease.call_interval())) return;
  since_matches_ = {};
  ledger_.transaction([&] { MatchScheduler(ledger_).advance(index_, plan, settings_); });

  if (since_pruning_.seconds() < kPruneSeconds) return;
  since_pruning_ = {};
  const std::vector<data::ChunkEntry> oldest = index_.chunks_from(0, 1);
  ledger_.transaction([&] {
    acceptor_.prune(oldest.empty() ? 0 : oldest.front().first_game);
    JobStore(ledger_).prune();
  });
}

}  // namespace kiai::hosting
