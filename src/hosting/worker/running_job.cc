#include "hosting/worker/running_job.h"

#include "base/threads/pacing.h"
#include "hosting/protocol/job_settings.h"

namespace kiai::hosting {

RunningJob::RunningJob(backend::Backend& backend, const Job& job, const UploadLabel& label,
                       const selfplay::SelfPlayer& player, const WorkLimits& limits,
                       UploadSpool& spool)
    : job_(job.id), codec_(player.codec->name()), net_(player.digest) {
  const selfplay::SelfPlayParams params = params_of(job.terms);
  selfplay::SelfPlayLayout layout = selfplay::SelfPlayLayout::suited_to(
      backend.info(), params.largest_played_size(), player.simulations, limits.threads);
  layout.duty = limits.duty;
  games_in_flight_ = layout.games_in_flight() * static_cast<int>(params.sizes().size());
  selfplay_.emplace(backend, params, layout, player, job.seed, games_);
  spooler_.start([this, label, limits, &spool](const std::stop_token& stop) {
    try {
      while (const std::optional<data::GameRecord> game = games_.pop()) {
        if (game->row_count() == 0) continue;  // It ended in its opening.
        spool.add(label, *game);
        ++games_spooled_;
        while (spool.bytes() > limits.spool_bytes && !is_ending_) pause_for(0.05, stop);
      }
    } catch (...) {
      games_.close();  // Otherwise self-play would wait for room for ever.
      throw;
    }
  });
}

void RunningJob::end() {
  is_ending_ = true;
  selfplay_->stop();
  spooler_.join();
}

void RunningJob::set_player(const selfplay::SelfPlayer& player) {
  // A new net restarts every search, so a slow machine that took each would finish none.
  constexpr int kTurnsANet = 10;
  if (evaluations() - switched_at_ <
      std::int64_t{kTurnsANet} * games_in_flight_ * player.simulations)
    return;
  if (std::exchange(net_, player.digest) != player.digest) switched_at_ = evaluations();
  selfplay_->set_player(player);
}

void RunningJob::check() const {
  selfplay_->check();
  spooler_.check();
}

}  // namespace kiai::hosting
