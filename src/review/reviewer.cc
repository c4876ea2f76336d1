#include "review/reviewer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/os/threading.h"
#include "base/random.h"

namespace kiai::review {
namespace {

constexpr int kSearchesPerLook = 3;          // Before the move, after it, and after the better one.
constexpr int kMostRounds = 20;              // Of second looks at a few turns each.
constexpr double kUsualSuspectShare = 0.25;  // Of the moves, in games between club players.

constexpr Seconds kStopCheckPause{0.02};

// Whether a review with these visits would search no more for the verdict on that move.
bool is_settled(const std::optional<PositionReview>& before, const Review& review, int number,
                std::int64_t visits) {
  const PlayedMove* played = before ? before->find_played(review.move(number).move) : nullptr;
  if (played == nullptr || before->visits < visits) return false;
  const Verdict verdict = judge_move(*before, *played, review.has_score());
  return verdict.grade < Grade::kInaccuracy ||
         (verdict.better.checked && before->visits >= kSecondLookDepth * visits);
}

}  // namespace

std::int64_t usual_visits(const backend::Model& model) {
  return model.backend->info().is_gpu ? 1000 : 16;
}

Reviewer::Reviewer(search::AnalysisPool& pool, const ReviewSettings& settings)
    : pool_(pool), settings_(settings) {
  if (settings_.visits == 0) settings_.visits = usual_visits(pool.model());
  search_.tracks_ownership = pool.model().codec->traits().has_ownership;
  // One seed gives a position one symmetry, so each search finds much of its tree in the cache.
  search_.seed = settings.seed != 0 ? settings.seed : fresh_seed();
  // One to spare, so that no thread idles while an ended search is taken in.
  for (int slot = 0; slot <= pool.useful_concurrency(); ++slot) slots_.emplace_back(pool);
}

const Review& Reviewer::add(const go::Game& game, Listener listener, Plan plan) {
  pool_.model().require_size(game.position().size());
  const auto added =
      games_.insert(games_.end(), {Review(game, pool_.model(), settings_), std::move(listener),
                                   plan.visits > 0 ? plan.visits : settings_.visits});
  Review& review = added->review;
  plan.known.resize(review.move_count());
  std::vector<Task> searches;
  for (int turn = 0; turn <= review.move_count(); ++turn) {
    if (turn < review.move_count() &&
        is_settled(plan.known[turn], review, turn + 1, added->visits)) {
      if (plan.known[turn]->visits >= kSecondLookDepth * added->visits)
        added->deep_turns.insert(turn);
      review.set(turn, std::move(*plan.known[turn]));
    } else {
      searches.push_back({added, turn, added->visits});
    }
  }
  const auto queue = [&](const Task& task) {
    waiting_.push_back(task);
    ++added->open_searches;
  };
  for (const Task& task : searches) {
    if (added->listener.on_sketch) queue({added, task.turn, /*visits=*/1, {}, /*is_sketch=*/true});
  }
  std::ranges::for_each(searches, queue);
  return review;
}

void Reviewer::prefer(const Review& review) {
  std::ranges::stable_partition(waiting_,
                                [&](const Task& task) { return &task.game->review == &review; });
}

void Reviewer::drop(const Review& review) {
  const auto is_its = [&](const Task& task) { return &task.game->review == &review; };
  std::erase_if(waiting_, is_its);
  for (Slot& slot : slots_) {
    if (slot.task && !slot.is_dropped && is_its(*slot.task)) slot.is_dropped = true;
  }
  games_.remove_if([&](const OpenGame& game) { return &game.review == &review; });
}

double Reviewer::games_left() const {
  double left = 0;
  for (const OpenGame& game : games_) left += game.share_left;
  return left;
}

double Reviewer::guess_share_left(const OpenGame& game) const {
  const double turns = game.review.move_count() + 1;
  const double looks = std::min<double>(kUsualSuspectShare * turns, settings_.second_looks);
  // Later rounds add up to about as many searches as the one that is under way.
  const double searches = game.rounds == 0
                              ? game.open_searches + kSecondLookDepth * kSearchesPerLook * looks
                              : 2.0 * kSecondLookDepth * game.open_searches;
  const double visits = searches * static_cast<double>(game.visits);
  return visits / (visits + static_cast<double>(game.spent_visits));
}

void Reviewer::advance(Seconds patience) {
  for (Slot& slot : slots_) {
    if (!slot.task && !waiting_.empty()) start(slot);
  }
  // Without threads, the pool works only while one of its searches is waited for.
  if (!can_start_threads()) {
    const auto busy = std::ranges::find_if(slots_, [](const Slot& slot) { return !!slot.task; });
    if (busy != slots_.end()) busy->analysis.wait_for(patience.count());
    patience = {};
  }
  if (const std::optional<Slot*> ended = ended_.pop_within(patience)) finish(**ended);
}

void Reviewer::start(Slot& slot) {
  const Task task = waiting_.front();
  waiting_.pop_front();
  slot.task = task;
  go::Position position = without_last_pass(task.game->review.position(task.turn));
  if (task.candidate) {
    position.play(*task.candidate);
    position = without_last_pass(std::move(position));
  }
  // Which tree a slot has is chance, and must not change the result.
  slot.analysis.clear();
  slot.analysis.start(position, search_, {.visits = task.visits},
                      [this, &slot] { ended_.push(&slot); });
}

void Reviewer::finish(Slot& slot) {
  const Task task = *std::exchange(slot.task, std::nullopt);
  slot.analysis.wait();
  if (std::exchange(slot.is_dropped, false)) return;
  const search::AnalysisReport report =
      slot.analysis.report({.variation_length = settings_.line_length, .ownership = true});
  OpenGame& game = *task.game;
  game.spent_visits += task.visits;
  PositionReview found = position_review_of(report, settings_.candidates);
  if (task.candidate) {
    const Outlook checked{found.win_rate, found.lead};
    found = *game.review.at(task.turn);
    std::ranges::find(found.candidates, *task.candidate, &Candidate::move)->checked = checked;
  }
  if (task.is_sketch) {
    game.listener.on_sketch(task.turn, {found.win_rate, found.lead});
  } else {
    game.review.set(task.turn, std::move(found));
    if (game.listener.on_turn) game.listener.on_turn(game.review, task.turn);
  }

  if (--game.open_searches == 0) queue_second_looks(task.game);
  // A guess may rise as mistakes turn up, but progress never goes back.
  game.share_left = std::min(game.share_left, guess_share_left(game));
  if (game.open_searches > 0) return;
  const OpenGame done = std::move(game);
  games_.erase(task.game);
  if (done.listener.on_done) done.listener.on_done(done.review);
}

// A second look first searches the turns before and after a move. If the move still seems bad, the
// next round searches the position after the better move. That one and the search after the game's
// move have the same player to move, so what the net misjudges in both does not count as a loss.
//
// A look may clear one move and blame another, so this is called until it finds nothing to do. It
// goes ahead of later games, so that each game's results come as early as they can.
void Reviewer::queue_second_looks(std::list<OpenGame>::iterator game) {
  const auto queue = [&](int turn, std::optional<go::Move> candidate) {
    waiting_.push_front({game, turn, kSecondLookDepth * game->visits, candidate});
    ++game->open_searches;
  };
  std::vector<int> suspects = game->review.suspects();
  suspects.resize(std::min<std::size_t>(suspects.size(), settings_.second_looks));
  std::ranges::sort(suspects, std::greater());
  std::set<int, std::greater<>> shallow_turns;
  const auto deepen = [&](int turn) {
    if (!game->deep_turns.contains(turn)) shallow_turns.insert(turn);
  };
  for (const int number : suspects) {
    deepen(number - 1);
    deepen(number);
    if (shallow_turns.contains(number - 1) || shallow_turns.contains(number)) continue;
    const Candidate better = game->review.verdict(number)->better;
    if (!better.checked) queue(number - 1, better.move);
  }
  // Where depth changes every verdict, each look only makes a mistake of the next move. One round
  // over all turns then costs less than a round for each.
  if (++game->rounds > kMostRounds && !shallow_turns.empty()) {
    for (int turn = 0; turn <= game->review.move_count(); ++turn) deepen(turn);
  }
  for (const int turn : shallow_turns) queue(turn, std::nullopt);
  game->deep_turns.insert(shallow_turns.begin(), shallow_turns.end());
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
