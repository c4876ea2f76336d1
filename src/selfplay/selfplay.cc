#include "selfplay/selfplay.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/os/system.h"
#include "base/threads/pacing.h"
#include "play/batch_loop.h"

namespace kiai::selfplay {
namespace {

// The games that share one of a thread's places in the device's queue. A batch holds one board
// size, so each size has a batch and games of its own, and the one furthest behind its share runs.
class GameGroup {
 public:
  // `number` counts through all threads' groups. `all_progress` is by board, for all groups.
  GameGroup(const backend::Model& model, const SelfPlayParams& params, const SelfPlayLayout& layout,
            int number, std::span<const BoardContext> contexts,
            std::span<std::atomic<double>> all_progress, std::uint64_t seed)
      : own_progress_(layout.thins_rare_boards ? 0 : contexts.size()) {
    const std::vector<BoardShare> shares = params.mix.with(params.size);
    const std::vector<int> counts = layout.games_of_group(number, shares);
    std::uint64_t stream = 0;
    for (std::size_t i = 0; i < contexts.size(); ++i) {
      if (counts[i] == 0) continue;
      BoardGames& board = boards_.emplace_back();
      board.share = shares[i].share;
      board.total_progress = layout.thins_rare_boards ? &all_progress[i] : &own_progress_[i];
      board.batch = &board.loop.add_batch(model, contexts[i].size, layout.batch, layout.threads);
      board.games.reserve(counts[i]);
      for (int game = 0; game < counts[i]; ++game) {
        board.games.emplace_back(params, contexts[i], derive_seed(seed, stream++));
      }
    }
  }

  // Collects a batch and submits it anew. Returns the number of positions collected.
  int cycle(const SelfPlayer& player, std::vector<data::GameRecord>& finished) {
    BoardGames& board = *std::ranges::min_element(
        boards_, {}, [](const BoardGames& each) { return *each.total_progress / each.share; });
    const int evaluated = board.loop.collect();
    const double earlier = std::exchange(board.progress, 0);
    board.loop.set_net(player.net);
    board.loop.fill_and_submit(board.games, [&](SelfPlayGame& game) {
      game.advance(*board.batch, player, finished);
      board.progress += game.progress();
      return true;
    });
    *board.total_progress += board.progress - earlier;
    return evaluated;
  }

 private:
  struct BoardGames {
    double share = 0;
    double progress = 0;                            // Of all its games.
    std::atomic<double>* total_progress = nullptr;  // Of those that its share is kept among.
    play::BatchLoop loop;
    backend::Batch* batch = nullptr;  // The loop's.
    std::vector<SelfPlayGame> games;
  };

  std::vector<std::atomic<double>> own_progress_;
  std::vector<BoardGames> boards_;
};

backend::Model model_of(backend::Backend& backend, const SelfPlayer& player) {
  return {&backend, player.net, player.codec};
}

}  // namespace

SelfPlayLayout SelfPlayLayout::suited_to(const backend::BackendInfo& backend, go::BoardSize size,
                                         int simulations, int threads) {
  // The CPU gains nothing from a batch, and few games in flight keep the data fresh.
  if (!backend.is_gpu) return {.threads = threads, .batches = 1, .games_per_batch = 2, .batch = 16};
  // Enough to cover a launch's cost, while a batch's trees still fit the second-level cache.
  const int batch = size.area() <= 100 ? 384 : 192;
  // Without a search, a game gives a batch only one position, and with a short one about three.
  const int games = batch / (simulations == 0 ? 2 : simulations < 16 ? 4 : 8);
  return {.threads = threads, .batches = 2, .games_per_batch = games, .batch = batch};
}

std::vector<int> SelfPlayLayout::games_of_group(int number,
                                                std::span<const BoardShare> shares) const {
  const int groups = threads * batches;
  const BoardShare top = std::ranges::max(shares, {}, &BoardShare::share);
  std::vector<int> counts;
  int first_host = 0;  // Rare boards go to different groups.
  for (const BoardShare& board : shares) {
    const double part = thins_rare_boards || board.share == 0 ? board.share / top.share : 1;
    // A few groups could not keep up with longer games than the others play.
    const bool is_everywhere = board.size.area() > top.size.area() && board.share > 0;
    const int hosts = is_everywhere ? groups : static_cast<int>(std::ceil(part * groups));
    const bool is_host = (number + groups - first_host) % groups < hosts;
    counts.push_back(is_host ? static_cast<int>(std::ceil(part * groups / hosts * games_per_batch))
                             : 0);
    first_host = (first_host + hosts) % groups;
  }
  return counts;
}

SelfPlay::SelfPlay(backend::Backend& backend, const SelfPlayParams& params,
                   const SelfPlayLayout& layout, SelfPlayer player, std::uint64_t seed,
                   Channel<data::GameRecord>& games, Teacher* teacher)
    : backend_(backend),
      params_(params),
      layout_(layout),
      games_(games),
      teacher_(teacher),
      player_(std::move(player)),
      resign_threshold_(params.resign),
      progress_(params.sizes().size()),
      next_seed_(seed) {
  params.check();
  const backend::Model model = model_of(backend, player_);
  for (const go::BoardSize size : params.sizes()) {
    model.require_size(size);
    BoardContext& board = boards_.emplace_back(BoardContext{size, &resign_threshold_});
    if (params.is_audited) board.next_seed = &next_seed_;
    if (!params.start.book.is_used()) continue;
    board.book = &books_.emplace_back(params.start.book, model, size, params.rules,
                                      derive_seed(~seed, books_.size()));
  }
  for (int thread = 0; thread < layout.threads; ++thread) {
    threads_.start([this, thread, seed = derive_seed(seed, thread)](const std::stop_token& stop) {
      work(thread, seed, stop);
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

void SelfPlay::work(int thread, std::uint64_t seed, const std::stop_token& stop) {
  lower_thread_priority();
  std::vector<GameGroup> groups;
  groups.reserve(layout_.batches);
  for (int i = 0; i < layout_.batches; ++i) {
    groups.emplace_back(model_of(backend_, player()), params_, layout_,
                        thread * layout_.batches + i, boards_, progress_, derive_seed(seed, i));
  }
  std::vector<data::GameRecord> finished;
  std::optional<LabelQueue> unlabelled;
  if (teacher_ != nullptr) unlabelled.emplace(*teacher_);
  for (DutyCycle duty(layout_.duty); !stop.stop_requested(); duty.rest_if_due(stop)) {
    for (GameGroup& group : groups) evaluations_ += group.cycle(player(), finished);
    if (finished.empty()) continue;
    for (OpeningBook& book : books_) book.refresh(player().net);
    if (unlabelled) finished = unlabelled->exchange(std::move(finished), stop);
    for (data::GameRecord& game : finished) {
      if (game.labels) evaluations_ += game.row_count();
      if (!games_.push(std::move(game))) return;
    }
    finished.clear();
  }
}

}  // namespace kiai::selfplay
