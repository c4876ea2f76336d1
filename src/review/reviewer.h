// Reviews many games at once. Their positions are searched side by side on one pool, and so share
// its batches. One thread drives a reviewer, and all listeners are called on it.
#pragma once

#include <deque>
#include <list>
#include <set>

#include "base/threads/channel.h"
#include "review/review.h"

namespace kiai::review {

// A second look has this many times the visits.
inline constexpr int kSecondLookDepth = 4;

// The visits for each position that suit the model's device.
std::int64_t usual_visits(const backend::Model& model);

class Reviewer {
 public:
  struct Listener {
    TurnListener on_turn;
    std::function<void(const Review& review)> on_done;
    // If set, it first gets the net's own view of each turn that will be searched. That costs
    // little, as the searches then find it in the cache.
    std::function<void(int turn, Outlook outlook)> on_sketch;
  };

  // What sets one game apart from the others.
  struct Plan {
    std::int64_t visits = 0;  // 0 for the reviewer's.
    // By turn, what earlier searches found. A turn whose move they have settled is not searched.
    std::vector<std::optional<PositionReview>> known;
  };

  // `pool` outlives the reviewer.
  Reviewer(search::AnalysisPool& pool, const ReviewSettings& settings);

  std::int64_t visits() const { return settings_.visits; }

  // The game's review, which lasts until it is done. Throws if the net cannot play on the board.
  const Review& add(const go::Game& game, Listener listener, Plan plan);
  const Review& add(const go::Game& game, Listener listener) {
    return add(game, std::move(listener), {});
  }
  // These take such a review. The first puts its searches ahead of the others, and the second
  // gives it up without calling its listener.
  void prefer(const Review& review);
  void drop(const Review& review);

  // Whether the pool would run short without another game.
  bool wants_game() const { return waiting_.size() < slots_.size(); }
  bool is_done() const { return games_.empty(); }
  // A game that is half done counts as a half.
  double games_left() const;

  // Starts searches, and takes in one if it ends within `patience`. Throws if the back end failed.
  void advance(Seconds patience);

 private:
  struct OpenGame {
    Review review;
    Listener listener;
    std::int64_t visits = 0;
    int open_searches = 0;
    std::int64_t spent_visits = 0;
    double share_left = 1;
    int rounds = 0;            // Of second looks.
    std::set<int> deep_turns;  // Those that have had a second look, or wait for one.
  };

  struct Task {
    std::list<OpenGame>::iterator game;
    int turn = 0;
    std::int64_t visits = 0;
    std::optional<go::Move> candidate;  // Then the position after it is searched.
    bool is_sketch = false;
  };

  struct Slot {
    explicit Slot(search::AnalysisPool& pool) : analysis(pool) {}

    search::Analysis analysis;
    std::optional<Task> task;
    bool is_dropped = false;  // The task's game is gone.
  };

  double guess_share_left(const OpenGame& game) const;
  void start(Slot& slot);
  void finish(Slot& slot);
  void queue_second_looks(std::list<OpenGame>::iterator game);

  search::AnalysisPool& pool_;
  ReviewSettings settings_;
  search::AnalysisSettings search_;
  std::list<OpenGame> games_;
  std::deque<Task> waiting_;
  Channel<Slot*> ended_{SIZE_MAX};  // Outlives the searches that push to it.
  std::list<Slot> slots_;
};

}  // namespace kiai::review
