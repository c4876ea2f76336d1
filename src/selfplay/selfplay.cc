#include "selfplay/selfplay.h"

#include <deque>
#include <utility>

#include "base/os/system.h"
#include "base/threads/pacing.h"
#include "selfplay/lane.h"

namespace kiai::selfplay {

SelfPlayLayout SelfPlayLayout::suited_to(const backend::BackendInfo& backend, go::BoardSize size,
                                         int threads) {
  // The CPU gains nothing from a batch, and few games in flight keep the data fresh.
  if (!backend.is_gpu) return {.threads = threads, .batches = 1, .games_per_batch = 2, .batch = 16};
  // Enough to cover a launch's cost, while a lane's trees still fit the second-level cache.
  const int batch = size.area() <= 100 ? 384 : 192;
  return {.threads = threads, .batches = 2, .games_per_batch = batch / 8, .batch = batch};
}

SelfPlay::SelfPlay(backend::Backend& backend, const SelfPlayParams& params,
                   const SelfPlayLayout& layout, SelfPlayer player, std::uint64_t seed,
                   Channel<data::GameRecord>& games)
    : backend_(backend),
      params_(params),
      layout_(layout),
      games_(games),
      player_(std::move(player)),
      resign_threshold_(params.resign),
      next_seed_(seed) {
  params.check();
  const backend::Model model{&backend, player_.net, player_.codec};
  for (const go::BoardSize size : params.sizes()) {
    model.require_size(size);
    Venue& venue = venues_.emplace_back(Venue{size, &resign_threshold_});
    if (params.is_audited) venue.next_seed = &next_seed_;
    if (!params.start.book.is_used()) continue;
    venue.book = &books_.emplace_back(params.start.book, model, size, params.rules,
                                      derive_seed(~seed, books_.size()));
  }
  for (int thread = 0; thread < layout.threads; ++thread) {
    threads_.start([this, seed = derive_seed(seed, thread)](const std::stop_token& stop) {
      work(seed, stop);
    });
  }
}

SelfPlay::~SelfPlay() { games_.close(); }

void SelfPlay::set_player(SelfPlayer player) {
  const std::scoped_lock lock(mutex_);
  player_ = std::move(player);
}

SelfPlayer SelfPlay::player() const {
  const std::scoped_lock lock(mutex_);
  return player_;
}

void SelfPlay::stop() {
  threads_.request_stop();
  threads_.join();
  games_.close();
}

void SelfPlay::work(std::uint64_t seed, const std::stop_token& stop) {
  lower_thread_priority();
  std::deque<Lane> lanes;
  const backend::BatchShape shape{params_.size, player().net->io(), layout_.batch, layout_.threads};
  for (int i = 0; i < layout_.batches; ++i) {
    lanes.emplace_back(backend_, params_, venues_, shape, layout_.games_per_batch,
                       derive_seed(seed, i));
  }
  std::vector<data::GameRecord> finished;
  for (DutyCycle duty(layout_.duty); !stop.stop_requested(); duty.rest_if_due(stop)) {
    for (Lane& lane : lanes) evaluations_ += lane.cycle(player(), finished);
    if (finished.empty()) continue;
    for (OpeningBook& book : books_) book.refresh(player().net);
    for (data::GameRecord& game : finished) {
      if (!games_.push(std::move(game))) return;
    }
    finished.clear();
  }
}

}  // namespace kiai::selfplay
