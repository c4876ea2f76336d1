#include "review/reviewer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/random.h"

namespace kiai::review {
namespace {

constexpr std::int64_t kCpuReviewVisits = 32;
constexpr std::int64_t kGpuReviewVisits = 1000;
constexpr int kSecondLookDepth = 4;                 // A multiple of the visits.
constexpr std::ptrdiff_t kMostLooksPerListed = 10;  // Turns; about three are usual.

constexpr Seconds kStopCheckPause{0.02};

// Players pass with dead stones on the board. Told of the pass, a search would count on ending the
// game with those stones alive.
go::Position without_last_pass(go::Position position) {
  if (position.recent_move(0) == go::kPass) position.restart(position.board(), position.to_move());
  return position;
}

}  // namespace

Reviewer::Reviewer(search::AnalysisPool& pool, const ReviewSettings& settings)
    : pool_(pool), settings_(settings) {
  if (settings_.visits == 0) {
    settings_.visits = pool.model().backend->info().is_gpu ? kGpuReviewVisits : kCpuReviewVisits;
  }
  search_.tracks_ownership = pool.model().codec->traits().has_ownership;
  // One seed gives a position one symmetry, so each search finds much of its tree in the cache.
  search_.seed = settings.seed != 0 ? settings.seed : fresh_seed();
  // One to spare, so that no thread idles while an ended search is taken in.
  for (int slot = 0; slot <= pool.useful_concurrency(); ++slot) slots_.emplace_back(pool);
}

const Review& Reviewer::add(go::Game game, Listener listener) {
  pool_.model().require_size(game.position().size());
  const auto added = games_.insert(
      games_.end(), {Review(std::move(game), pool_.model(), settings_), std::move(listener)});
  added->open_searches = added->review.move_count() + 1;
  for (int turn = 0; turn < added->open_searches; ++turn) {
    waiting_.push_back({added, turn, settings_.visits});
  }
  return added->review;
}

double Reviewer::games_left() const {
  double left = 0;
  for (const OpenGame& game : games_) {
    const int turns = game.review.move_count() + 1;
    const bool is_first_pass = game.deep_turns.empty();
    const int second_looks = std::min(settings_.listed, settings_.second_looks);
    const int shallow = is_first_pass ? game.open_searches : 0;
    const int deep = is_first_pass ? std::min(turns, 2 * second_looks) : game.open_searches;
    const double visits = static_cast<double>(shallow + kSecondLookDepth * deep) * settings_.visits;
    left += visits / (visits + game.spent_visits);
  }
  return left;
}

void Reviewer::advance(Seconds patience) {
  for (Slot& slot : slots_) {
    if (!slot.task && !waiting_.empty()) start(slot);
  }
  if (const std::optional<Slot*> ended = ended_.pop_within(patience)) finish(**ended);
}

void Reviewer::start(Slot& slot) {
  const Task task = waiting_.front();
  waiting_.pop_front();
  slot.task = task;
  // Which tree a slot has is chance, and must not change the result.
  slot.analysis.clear();
  slot.analysis.start(without_last_pass(task.game->review.position(task.turn)), search_,
                      {.visits = task.visits}, [this, &slot] { ended_.push(&slot); });
}

void Reviewer::finish(Slot& slot) {
  const Task task = *std::exchange(slot.task, std::nullopt);
  slot.analysis.wait();
  const search::AnalysisReport report =
      slot.analysis.report({.variation_length = settings_.line_length, .ownership = true});
  OpenGame& game = *task.game;
  game.spent_visits += task.visits;
  game.review.set(task.turn, position_review_of(report, settings_.candidates));
  if (game.listener.on_turn) game.listener.on_turn(game.review, task.turn);

  if (--game.open_searches == 0) queue_second_look(task.game);
  if (game.open_searches > 0) return;
  const OpenGame done = std::move(game);
  games_.erase(task.game);
  if (done.listener.on_done) done.listener.on_done(done.review);
}

// A second look may clear a move and bring another into the list, so this is called until it finds
// nothing to do. It goes ahead of later games, so that each game's results come as early as they
// can.
void Reviewer::queue_second_look(std::list<OpenGame>::iterator game) {
  std::vector<Verdict> worst = game->review.mistakes();
  worst.resize(std::min<std::size_t>(worst.size(), settings_.second_looks));
  std::set<int, std::greater<>> turns;
  const auto take = [&](int turn) {
    if (game->deep_turns.insert(turn).second) turns.insert(turn);
  };
  for (const Verdict& mistake : worst) {
    take(mistake.number - 1);
    take(mistake.number);
  }
  // Where depth changes every verdict, each look only makes a mistake of the next move. One last
  // round over all turns then costs less than a round for each.
  if (!turns.empty() && std::ssize(game->deep_turns) > kMostLooksPerListed * settings_.listed) {
    for (int turn = 0; turn <= game->review.move_count(); ++turn) take(turn);
  }
  for (const int turn : turns) {
    waiting_.push_front({game, turn, kSecondLookDepth * settings_.visits});
  }
  game->open_searches = static_cast<int>(turns.size());
}

Review review_game(search::AnalysisPool& pool, const go::Game& game, const ReviewSettings& settings,
                   const TurnListener& on_turn, const std::stop_token& stop) {
  Review so_far(game, pool.model(), settings);
  Reviewer reviewer(pool, settings);
  reviewer.add(game, {.on_turn = [&](const Review& review, int turn) {
                 so_far.set(turn, *review.at(turn));
                 if (on_turn) on_turn(so_far, turn);
               }});
  while (!reviewer.is_done() && !stop.stop_requested()) reviewer.advance(kStopCheckPause);
  return so_far;
}

}  // namespace kiai::review
