// A worker's games for one self-play job, on their way into the spool.
#pragma once

#include "hosting/worker/upload_spool.h"
#include "selfplay/selfplay.h"

namespace kiai::hosting {

// How much of the machine a worker may take.
struct WorkLimits {
  int threads = 1;
  double duty = 1;
  std::int64_t spool_bytes = 0;  // Play waits while the spool holds more.
};

class RunningJob {
 public:
  // Starts at once. Throws if the job's terms are out of bounds.
  RunningJob(backend::Backend& backend, const Job& job, const UploadLabel& label,
             const selfplay::SelfPlayer& player, const WorkLimits& limits, UploadSpool& spool);
  ~RunningJob() { is_ending_ = true; }

  // Drops the games that are under way, and spools those that have ended.
  void end();

  // Whether that net has the inputs and outputs of the first, for which the batches were made.
  bool takes(const selfplay::SelfPlayer& player) const { return player.codec->name() == codec_; }
  // For one that it takes. Ignores the call if the last change was too recent.
  void set_player(const selfplay::SelfPlayer& player);

  std::int64_t job() const { return job_; }
  std::int64_t evaluations() const { return selfplay_->evaluations(); }
  std::int64_t games() const { return games_spooled_; }
  selfplay::ResignSummary resignations() const { return selfplay_->resignations(); }
  // Throws if a thread has failed.
  void check() const;

 private:
  std::int64_t job_;
  std::string codec_;
  Digest net_;
  std::int64_t switched_at_ = 0;  // In evaluations.
  int games_in_flight_ = 0;
  Channel<data::GameRecord> games_{64};
  std::atomic<std::int64_t> games_spooled_ = 0;
  std::atomic<bool> is_ending_ = false;
  ThreadGroup spooler_;
  // Last, because destroying it closes the channel, which ends the spooler.
  std::optional<selfplay::SelfPlay> selfplay_;
};

}  // namespace kiai::hosting
