// The search, as a resumable machine that never waits:
//
//   search.begin(visits, seed);
//   while (!search.is_done()) {
//     search.gather(evaluator, room);   // walk to leaves and enqueue them
//     ...                               // the caller runs the batch, shared with other searches
//     search.apply(evaluator);          // read the results and back them up
//   }
//
// Once its buffers have grown, a simulation allocates nothing. One thread at a time uses a search.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/random.h"
#include "search/gumbel.h"
#include "search/search_result.h"
#include "search/tree.h"

namespace kiai {

template <SearchGame Game>
class Search {
 public:
  Search(const Game& game, const SearchParams& params)
      : params_(params), game_(game), walker_(game) {}

  const Game& game() const { return game_; }
  const Tree& tree() const { return tree_; }

  // These two are for between searches.
  void reset(const Game& game) {
    game_ = game;
    tree_.clear();
    root_ready_ = false;
  }
  // Plays `action` and keeps the part of the tree below it.
  void advance(Action action) {
    game_.play(action);
    spare_.copy_subtree(tree_, action);
    std::swap(tree_, spare_);
    root_ready_ = false;
  }

  // A PUCT root searches until it has `visits`, its own evaluation and reused visits included. A
  // Gumbel root runs `visits` - 1 new simulations. Neither plays an `excluded` action if it has
  // another; it leaves the tree for good. The root is searched even if the game is over.
  void begin(int visits, std::uint64_t seed, std::span<const Action> excluded = {}) {
    visits_ = std::max(visits, 1);
    seed_ = seed;
    excluded_.assign(excluded.begin(), excluded.end());
    root_ready_ = false;
    if (!tree_.empty()) prepare_root();
  }

  // Enqueues up to `room` leaves, which may be none if the simulations ended in finished games.
  template <Evaluator<Game> E>
  void gather(E& evaluator, int room) {
    if (tree_.empty() && room > 0) return enqueue(evaluator, game_, kNone, 0);
    while (root_ready_ && std::ssize(leaves_) < room && std::ssize(collisions_) < room) {
      const LinkId link = next_root_link();
      if (link == kNone) break;
      simulate(evaluator, link);
    }
  }

  bool has_pending() const { return !leaves_.empty(); }

  template <Evaluator<Game> E>
  void apply(E& evaluator) {
    std::array<Action, Game::kMaxActions> action_buffer;
    std::array<float, Game::kMaxActions> logit_buffer;
    for (const Leaf& leaf : leaves_) {
      const std::span<const Edge> edges = tree_.untried(leaf.node);
      std::ranges::transform(edges, action_buffer.begin(), &Edge::action);
      const std::span<const Action> actions(action_buffer.data(), edges.size());
      const std::span<float> logits(logit_buffer.data(), edges.size());
      tree_.set_evaluation(leaf.node, evaluator.read(leaf.ticket, actions, logits), logits);
      tree_.back_up(links_of(leaf.path));
    }
    for (const Path collision : collisions_) tree_.withdraw(links_of(collision));
    leaves_.clear();
    collisions_.clear();
    links_.clear();
    if (!root_ready_ && !tree_.empty()) prepare_root();
  }

  bool is_done() const {
    if (!root_ready_ || has_pending()) return false;
    return is_gumbel() ? halving_.is_spent() : root_visits() >= visits_;
  }

  // Needs an evaluated root and nothing pending, so a search may be cut short.
  void report(SearchResult& result) const {
    tree_.list_root_moves(result.moves);
    result.raw = tree_.node(Tree::kRoot).raw;
    result.visits = root_visits();
    if (is_gumbel()) {
      result.value = improve_policy(result.moves, result.raw, params_, utility_, result.policy);
      result.choice = halving_.choice(tree_, utility_);
    } else {
      choose_by_visits(result, utility_);
    }
  }

 private:
  // A range of `links_`.
  struct Path {
    std::size_t begin;
    std::size_t end;
  };
  struct Leaf {
    NodeId node;
    int ticket;
    Path path;
  };

  bool is_gumbel() const { return params_.root == RootRule::kGumbel; }
  int root_visits() const { return static_cast<int>(tree_.node(Tree::kRoot).visits); }
  std::span<const LinkId> links_of(Path path) const {
    return {links_.data() + path.begin, path.end - path.begin};
  }

  void prepare_root() {
    for (const Action action : excluded_) tree_.remove_root_action(action);
    utility_ = {params_.score_weight, params_.score_scale, tree_.node(Tree::kRoot).mean().score};
    if (is_gumbel()) {
      Random random(seed_);
      tree_.list_root_moves(root_moves_);
      halving_.start(tree_, root_moves_, visits_ - 1, params_, random);
    }
    root_ready_ = true;
  }

  LinkId next_root_link() {
    if (is_gumbel()) return halving_.next(tree_, utility_, has_pending());
    if (root_visits() + std::ssize(leaves_) >= visits_) return kNone;
    return tree_.select(Tree::kRoot, params_, utility_);
  }

  template <class E>
  void simulate(E& evaluator, LinkId link) {
    const std::size_t begin = links_.size();
    walker_ = game_;
    NodeId node = kNone;
    for (Utility utility = -utility_;; utility = -utility) {
      tree_.enter(link);
      links_.push_back(link);
      walker_.play(tree_.link(link).edge.action);
      node = tree_.link(link).child;
      if (node == kNone || tree_.node(node).state != Node::State::kEvaluated) break;
      link = tree_.select(node, params_, utility);
    }

    const Path path{begin, links_.size()};
    if (node == kNone) {
      const std::optional<Evaluation> outcome = walker_.outcome();
      if (!outcome) return enqueue(evaluator, walker_, link, begin);
      tree_.add_terminal(link, *outcome);
    } else if (tree_.node(node).state == Node::State::kAwaited) {
      // Its in-flight marks stay until the batch returns, and steer later simulations elsewhere.
      collisions_.push_back(path);
      return;
    }
    tree_.back_up(links_of(path));
    links_.resize(begin);
  }

  template <class E>
  void enqueue(E& evaluator, const Game& game, LinkId parent, std::size_t path_begin) {
    std::array<Action, Game::kMaxActions> buffer;
    const std::span<const Action> actions = game.legal_actions(buffer);
    // Transpositions get the same variant, so that a cache can answer them.
    const int ticket = evaluator.enqueue(game, actions, scramble(seed_ ^ game.key()));
    leaves_.push_back({tree_.add_awaited(parent, actions), ticket, {path_begin, links_.size()}});
  }

  SearchParams params_;
  Game game_;
  Game walker_;
  Tree tree_;
  Tree spare_;

  int visits_ = 0;
  std::uint64_t seed_ = 0;
  std::vector<Action> excluded_;
  bool root_ready_ = false;
  Utility utility_;
  SequentialHalving halving_;
  std::vector<RootMove> root_moves_;

  std::vector<LinkId> links_;
  std::vector<Leaf> leaves_;
  std::vector<Path> collisions_;
};

}  // namespace kiai
