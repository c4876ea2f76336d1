// The half of a search that does not depend on the game: the tree, the root's rule and the budget.
// It belongs to one thread at a time, but several threads may have simulations pending.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mcts/pending.h"
#include "mcts/puct.h"
#include "mcts/root/gumbel.h"
#include "mcts/root/noise.h"
#include "mcts/search_result.h"

namespace kiai::mcts {

struct SearchProgress {
  int visits = 0;
  bool is_root_ready = false;
  bool is_done = false;
};

class SearchState {
 public:
  // Visits are counted in 32 bits, so no search goes further.
  static constexpr int kMostVisits = 1 << 30;

  explicit SearchState(const SearchParams& params) : params_(params) {}

  const SearchParams& params() const { return params_; }
  const Tree& tree() const { return tree_; }
  float temperature_of(const Pending::Leaf& leaf) const {
    return leaf.path.size() > 0 ? 1 : root_temperature();
  }
  // These two need is_root_ready().
  Utility utility() const {
    return utility_.choosing_at(tree_.node(Tree::kRoot).tally.mean, params_);
  }
  void report(SearchResult& result) const;

  bool is_root_ready() const { return root_ == Root::kReady; }
  int visits() const {
    return tree_.empty() ? 0 : static_cast<int>(tree_.node(Tree::kRoot).visits);
  }
  // Visits since begin().
  int playouts() const { return playouts_; }
  bool is_done() const;
  SearchProgress progress() const { return {visits(), is_root_ready(), is_done()}; }

  // Between searches.
  void set_params(const SearchParams& params) { params_ = params; }
  void clear();
  void advance(Action action);
  void forget_outcomes(std::optional<Action> now_ends);
  // The next search asks again for the root's evaluation and moves, and keeps what lies below them.
  void reevaluate_root() { is_root_stale_ = true; }
  void begin(int visits, int playouts, std::uint64_t seed, std::span<const Action> excluded);

  // Runs simulations until one reaches a position that the tree lacks. If so, it returns true, with
  // that leaf last in `pending.leaves`.
  bool descend(Pending& pending, int room);
  // The leaf's key in the tree. It includes the ply, so that no line leads back to itself.
  std::uint64_t key_of_leaf(const Pending::Leaf& leaf, std::uint64_t game_key) const;
  // Of the leaves from `first` on, backs up and removes those that end the game or are
  // transpositions. A thread calls this first each time that it takes the lock.
  void back_up_known(Pending& pending, std::size_t first);
  // Backs up all the leaves, whose evaluations and edges are set.
  void back_up(Pending& pending);

 private:
  enum class Root : std::uint8_t { kWanted, kAwaited, kReady };

  bool is_gumbel() const { return params_.root == RootRule::kGumbel; }
  float root_temperature() const { return is_gumbel() ? 1 : params_.root_temperature; }
  bool is_full() const;
  Utility utility_at(std::size_t depth) const { return depth % 2 == 0 ? utility_ : -utility_; }

  void prepare_root();
  LinkId select(NodeId id, std::size_t depth, int room);
  LinkId next_root_link(int room);
  bool needs_no_evaluation(const Pending& pending, const Pending::Leaf& leaf);
  void finish_at_once(Pending& pending, Pending::Range path);
  void attach(Pending& pending, const Pending::Leaf& leaf);
  void count_visit(std::span<const LinkId> path);
  void update_tallies(const Pending& pending, std::span<const Pending::Leaf> leaves);
  void keep_only(NodeId top, std::uint32_t least_visits);

  // Threads read these two without the lock, so they share no cache line with the rest.
  SearchParams params_;
  std::uint64_t ply_ = 0;

  alignas(64) Tree tree_;
  Tree spare_;
  bool is_root_stale_ = false;
  // What has been done to the root's priors. Only evaluating it again undoes that.
  bool is_root_noised_ = false;
  float root_tempered_by_ = 1;
  float certain_weight_ = 1;  // The weight of a finished game's result.

  Root root_ = Root::kWanted;
  int most_visits_ = 0;
  int most_playouts_ = 0;
  int playouts_ = 0;
  int leaves_out_ = 0;
  int collisions_out_ = 0;
  Random random_{0};
  std::vector<Action> excluded_;
  Utility utility_;
  BatchSelector selector_;
  SequentialHalving halving_;
  std::vector<RootMove> root_moves_;
  RootNoise noise_;
};

}  // namespace kiai::mcts
