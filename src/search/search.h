// The search, as a resumable machine that never waits:
//
//   search.begin(visits, seed);
//   while (!search.is_done()) {
//     search.gather(evaluator, room);   // walk to leaves and enqueue them
//     ...                               // the caller runs the batch, shared with other searches
//     search.apply(evaluator);          // read the results and back them up
//   }
//
// Once its buffers have grown, a simulation allocates nothing. Given a real `Mutex`, several
// threads may gather and apply at once, each with a Walker of its own. They hold the lock only to
// touch the tree: the game is replayed, encoded and decoded outside it.
#pragma once

#include <array>
#include <mutex>

#include "search/search_state.h"

namespace kiai {

struct NoMutex {
  void lock() {}
  void unlock() {}
};

template <SearchGame Game>
struct Walker {
  Game game;
  Flight flight;
};

template <SearchGame Game, class Mutex = NoMutex>
class Search {
 public:
  Search(const Game& game, const SearchParams& params)
      : game_(game), state_(params), walker_{game} {}

  const Game& game() const { return game_; }
  // Not while other threads search.
  const Tree& tree() const { return state_.tree(); }

  // Returns `look(const SearchState&)`, called under the lock.
  template <class Look>
  auto inspect(Look look) const {
    const std::scoped_lock lock(mutex_);
    return look(state_);
  }

  // These five are for between searches.
  void reset(const Game& game) {
    game_ = game;
    walker_.flight.clear();
    state_.clear();
  }
  // Plays `action` and keeps the part of the tree below it.
  void advance(Action action) {
    game_.play(action);
    state_.advance(action);
  }
  // Makes the root's moves that ended the game unvisited again.
  void forget_outcomes() { state_.forget_outcomes(); }
  // Keeps the tree for `game`, which is the same position but for what holds at the root alone.
  void restate(const Game& game, const SearchParams& params) {
    game_ = game;
    state_.set_params(params);
    state_.doubt_root();
  }
  // A PUCT root searches until it has `visits`, its own evaluation and reused visits included. A
  // Gumbel root runs `visits` - 1 new simulations. Either stops after `playouts` new visits.
  // Neither plays an `excluded` action if it has another; it leaves the tree for good. The root is
  // searched even if the game is over.
  void begin(int visits, std::uint64_t seed, std::span<const Action> excluded = {},
             int playouts = SearchState::kMostVisits) {
    seed_ = seed;
    state_.begin(visits, playouts, seed, excluded);
  }

  // Enqueues up to `room` leaves, which may be none. If other threads share the search, `apply`
  // must follow even then.
  template <Evaluator<Game> E>
  void gather(Walker<Game>& walker, E& evaluator, int room) {
    walker.flight.finished = 0;
    while (locked([&] { return state_.descend(walker.flight, room); })) {
      walker.game = game_;
      for (const Action action : walker.flight.line) walker.game.play(action);
      if (!settle(walker)) enqueue(walker, evaluator);
    }
  }

  template <Evaluator<Game> E>
  void apply(Walker<Game>& walker, E& evaluator) {
    Flight& flight = walker.flight;
    if (flight.logits.size() < flight.actions.size()) flight.logits.resize(flight.actions.size());
    for (Flight::Leaf& leaf : flight.leaves) {
      leaf.opinion =
          evaluator.read(leaf.ticket, leaf.moves.of(flight.actions), leaf.moves.of(flight.logits));
    }
    locked([&] { state_.land(flight); });
  }

  // The same for a search that has one thread.
  template <Evaluator<Game> E>
  void gather(E& evaluator, int room) {
    gather(walker_, evaluator, room);
  }
  template <Evaluator<Game> E>
  void apply(E& evaluator) {
    apply(walker_, evaluator);
  }
  bool has_pending() const { return !walker_.flight.leaves.empty(); }

  bool is_done() const {
    return locked([&] { return state_.is_done(); });
  }
  // Needs an evaluated root, so a search may be cut short.
  void report(SearchResult& result) const {
    locked([&] { state_.report(result); });
  }

 private:
  template <class Work>
  auto locked(Work work) const {
    const std::scoped_lock lock(mutex_);
    return work();
  }

  bool settle(Walker<Game>& walker) {
    Flight& flight = walker.flight;
    if (flight.line.empty()) return false;
    const std::optional<Evaluation> outcome = walker.game.outcome();
    const std::uint64_t key = state_.key_of_leaf(flight, walker.game.key());
    flight.leaves.back().key = key;
    return (outcome || key != 0) && locked([&] { return state_.settle(flight, outcome); });
  }

  template <class E>
  void enqueue(Walker<Game>& walker, E& evaluator) {
    std::array<Action, Game::kMaxActions> buffer;
    const std::span<const Action> actions = walker.game.legal_actions(buffer);
    Flight& flight = walker.flight;
    Flight::Leaf& leaf = flight.leaves.back();
    leaf.moves = {flight.actions.size(), flight.actions.size() + actions.size()};
    flight.actions.insert(flight.actions.end(), actions.begin(), actions.end());
    if (state_.params().subtree_bias > 0) leaf.bias_key = walker.game.bias_key();
    leaf.ticket = evaluator.enqueue(walker.game, actions, seed_);
  }

  Game game_;
  std::uint64_t seed_ = 0;
  [[no_unique_address]] mutable Mutex mutex_;
  SearchState state_;
  Walker<Game> walker_;
};

}  // namespace kiai
