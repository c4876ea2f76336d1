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
#include <type_traits>
#include <vector>

#include "base/threads/delegation.h"
#include "mcts/search_state.h"

namespace kiai::mcts {

struct NoMutex {
  void lock() {}
  void unlock() {}
};

// One thread's part of a search.
template <SearchGame Game>
struct Walker {
  std::vector<Game> games;  // At the leaves that were claimed together.
  Pending pending;
  DelegationThread::Mailbox* mailbox = nullptr;  // If set, its turns at the tree are taken there.
};

template <SearchGame Game, class Mutex = NoMutex>
class Search {
 public:
  Search(const Game& game, const SearchParams& params) : game_(game), state_(params) {}

  const Game& game() const { return game_; }
  // Not while other threads search.
  const Tree& tree() const { return state_.tree(); }

  // Returns `look(const SearchState&)`, called under the lock.
  template <class Look>
  auto inspect(Look look) const {
    const std::scoped_lock lock(mutex_);
    return look(state_);
  }

  // These are for between searches.
  void reset(const Game& game) {
    game_ = game;
    walker_.pending.clear();
    state_.clear();
  }
  // Plays `action` and keeps the part of the tree below it.
  void advance(Action action) {
    game_.play(action);
    state_.advance(action);
  }
  // Makes the root's moves that ended the game unvisited again, and one that `now_ends` it.
  void forget_outcomes(std::optional<Action> now_ends) { state_.forget_outcomes(now_ends); }
  // Keeps the tree, so `params` should differ only in how the root explores.
  void set_params(const SearchParams& params) { state_.set_params(params); }
  // Keeps the tree for `game`, which has the same position and differs only in settings that apply
  // at the root. The root is evaluated again.
  void replace_root(const Game& game, const SearchParams& params) {
    game_ = game;
    state_.set_params(params);
    state_.reevaluate_root();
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
    Pending& pending = walker.pending;
    pending.finished = 0;
    // Each pass takes the lock once. It backs up those of the last pass's leaves that need no net,
    // and claims more: all that fit if other threads share the lock, and otherwise one.
    for (std::size_t first = pending.leaves.size();;) {
      std::size_t kept = first;
      with_tree(walker, [&] {
        state_.back_up_known(pending, first);
        kept = pending.leaves.size();
        // Filling the last quarter of the room is not worth taking the lock twice more.
        if (kIsShared && 4 * std::ssize(pending.leaves) > 3 * room) return;
        while ((kIsShared || pending.leaves.size() == kept) && state_.descend(pending, room)) {
        }
      });
      for (std::size_t i = first; i < kept; ++i) {
        enqueue(pending, pending.leaves[i], walker.games[pending.leaves[i].game], evaluator);
      }
      first = kept;
      if (first == pending.leaves.size()) return;
      replay(walker, first);
    }
  }

  template <Evaluator<Game> E>
  SearchProgress apply(Walker<Game>& walker, E& evaluator) {
    Pending& pending = walker.pending;
    if (pending.edges.size() < pending.actions.size()) pending.edges.resize(pending.actions.size());
    for (Pending::Leaf& leaf : pending.leaves) read(pending, leaf, evaluator);
    SearchProgress progress;
    with_tree(walker, [&] {
      state_.back_up(pending);
      progress = state_.progress();
    });
    return progress;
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
  bool has_pending() const { return !walker_.pending.leaves.empty(); }

  bool is_done() const {
    return locked([&] { return state_.is_done(); });
  }
  // Needs an evaluated root, so a search may be cut short.
  void report(SearchResult& result) const {
    locked([&] { state_.report(result); });
  }

 private:
  static constexpr bool kIsShared = !std::is_same_v<Mutex, NoMutex>;

  template <class Work>
  auto locked(Work work) const {
    const std::scoped_lock lock(mutex_);
    return work();
  }

  template <class Work>
  void with_tree(Walker<Game>& walker, Work work) {
    if (kIsShared && walker.mailbox != nullptr) return walker.mailbox->run([&] { locked(work); });
    locked(work);
  }

  void replay(Walker<Game>& walker, std::size_t first) const {
    for (std::size_t i = 0; first + i < walker.pending.leaves.size(); ++i) {
      Pending::Leaf& leaf = walker.pending.leaves[first + i];
      if (i == walker.games.size()) walker.games.push_back(game_);
      Game& game = walker.games[i] = game_;
      leaf.game = i;
      if (leaf.path.size() == 0) continue;
      for (const Action action : leaf.path.of(walker.pending.lines)) game.play(action);
      leaf.outcome = game.outcome();
      leaf.key = state_.key_of_leaf(leaf, game.key());
    }
  }

  template <class E>
  void enqueue(Pending& pending, Pending::Leaf& leaf, const Game& game, E& evaluator) const {
    std::array<Action, Game::kMaxActions> buffer;
    const std::span<const Action> actions = game.legal_actions(buffer);
    leaf.moves = {pending.actions.size(), pending.actions.size() + actions.size()};
    pending.actions.insert(pending.actions.end(), actions.begin(), actions.end());
    if (state_.params().subtree_bias > 0) leaf.bias_key = game.bias_key();
    leaf.ticket = evaluator.enqueue(game, actions, seed_);
  }

  template <class E>
  void read(Pending& pending, Pending::Leaf& leaf, E& evaluator) const {
    std::array<float, Game::kMaxActions> buffer;
    const std::span<float> logits(buffer.data(), leaf.moves.size());
    const std::span<Edge> edges = leaf.moves.of(pending.edges);
    leaf.evaluated = evaluator.read(leaf.ticket, leaf.moves.of(pending.actions), logits);
    if (const float temperature = state_.temperature_of(leaf); temperature != 1) {
      for (float& logit : logits) logit /= temperature;
    }
    make_edges(leaf.moves.of(pending.actions), logits, edges);
    // A search on one thread leaves this until a node's second visit, which many never get. With
    // several threads it is better done here, outside the lock.
    if constexpr (kIsShared) {
      rank_edges(edges);
      leaf.total_share = total_share(edges);
    }
  }

  Game game_;
  std::uint64_t seed_ = 0;
  [[no_unique_address]] mutable Mutex mutex_;
  SearchState state_;
  Walker<Game> walker_;
};

}  // namespace kiai::mcts
