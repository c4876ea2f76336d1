#include "play/selfplay.h"

#include <deque>
#include <utility>

#include "base/system.h"

namespace kiai {
namespace {

// One batch and the games that fill it.
class Lane {
 public:
  Lane(Backend& backend, IoShape io, const SelfPlayParams& params, const SelfPlayLayout& layout,
       std::uint64_t seed)
      : batch_(backend.make_batch({params.size, io, layout.batch, layout.threads})) {
    games_.reserve(layout.games_per_lane);
    for (int i = 0; i < layout.games_per_lane; ++i)
      games_.emplace_back(params, derive_seed(seed, i));
  }

  // Collects the batch in flight and submits the next. Returns the size of the one collected.
  int cycle(const SelfPlayer& player, std::vector<GameRecord>& finished) {
    batch_->wait();
    const int evaluated = batch_->size();
    batch_->clear();
    // The first game that finds no room goes first next time.
    const std::size_t first = next_first_;
    for (std::size_t i = 0; i < games_.size(); ++i) {
      const std::size_t game = (first + i) % games_.size();
      if (batch_->room() > 0) next_first_ = game + 1;
      games_[game].advance(*batch_, player, finished);
    }
    batch_->submit(player.net);
    return evaluated;
  }

 private:
  std::unique_ptr<Batch> batch_;
  std::vector<SelfPlayGame> games_;
  std::size_t next_first_ = 0;
};

}  // namespace

SelfPlayLayout SelfPlayLayout::suited_to(const BackendInfo& backend, BoardSize size, int threads) {
  // The CPU gains nothing from a batch, and few games in flight keep the data fresh.
  if (!backend.is_gpu) return {.threads = threads, .lanes = 1, .games_per_lane = 2, .batch = 16};
  // Enough to cover a launch's cost, while a lane's trees still fit the second-level cache.
  const int batch = size.area() <= 100 ? 384 : 192;
  return {.threads = threads, .lanes = 2, .games_per_lane = batch / 8, .batch = batch};
}

SelfPlay::SelfPlay(Backend& backend, const SelfPlayParams& params, const SelfPlayLayout& layout,
                   SelfPlayer player, std::uint64_t seed, Channel<GameRecord>& games)
    : backend_(backend),
      params_(params),
      layout_(layout),
      games_(games),
      player_(std::move(player)) {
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
  for (int i = 0; i < layout_.lanes; ++i) {
    lanes.emplace_back(backend_, player().net->io(), params_, layout_, derive_seed(seed, i));
  }
  std::vector<GameRecord> finished;
  while (!stop.stop_requested()) {
    for (Lane& lane : lanes) evaluations_ += lane.cycle(player(), finished);
    for (GameRecord& game : finished) {
      if (!games_.push(std::move(game))) return;
    }
    finished.clear();
  }
}

}  // namespace kiai
