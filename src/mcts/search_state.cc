#include "mcts/search_state.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "mcts/back_up.h"
#include "mcts/root/forced_playouts.h"

namespace kiai::mcts {
namespace {

// In a solved tree no simulation needs the net, so a gather has to end after some number.
constexpr int kMostFinishedAtOnce = 256;
// Lets a thread with a small batch get past the leaves that other threads hold.
constexpr int kLeastCollisions = 16;

// The edges may be in another core's cache.
void prefetch(std::span<const Edge> edges) {
  constexpr std::size_t kEdgesPerLine = 64 / sizeof(Edge);
  for (std::size_t i = 0; i < edges.size(); i += kEdgesPerLine) __builtin_prefetch(&edges[i]);
}

}  // namespace

void SearchState::clear() {
  if (params_.max_bytes > 0) tree_ = {};
  tree_.clear();
  root_ = Root::kWanted;
  leaves_out_ = collisions_out_ = 0;
}

void SearchState::advance(Action action) {
  ++ply_;
  const LinkId link = tree_.empty() ? kNone : tree_.find_link(Tree::kRoot, action);
  const NodeId child = link == kNone ? kNone : tree_.link(link).child;
  if (child == kNone || tree_.node(child).state != Node::State::kOpen) return clear();
  keep_only(child, 0);
  root_ = Root::kWanted;
  is_root_noised_ = false;
  root_tempered_by_ = 1;
}

void SearchState::forget_outcomes(std::optional<Action> now_ends) {
  if (tree_.empty()) return;
  const LinkId ending = now_ends ? tree_.find_link(Tree::kRoot, *now_ends) : kNone;
  tree_.for_each_link(Tree::kRoot, [&](LinkId id, const Link& link) {
    if (link.child == kNone) return;
    if (id != ending && tree_.node(link.child).state != Node::State::kTerminal) return;
    tree_.node(Tree::kRoot).visits -= std::exchange(tree_.link(id).visits, 0);
    tree_.link(id).child = kNone;
  });
}

void SearchState::keep_only(NodeId top, std::uint32_t least_visits) {
  spare_.copy(tree_, top, least_visits);
  std::swap(tree_, spare_);
  if (params_.max_bytes > 0) spare_ = {};
}

// Growing an arena or copying the tree needs as much again for a moment. Gumbel candidates hold
// links, so their tree cannot be rebuilt.
bool SearchState::is_full() const {
  return params_.max_bytes > 0 && !is_gumbel() && tree_.bytes() > params_.max_bytes / 2;
}

void SearchState::begin(int visits, int playouts, std::uint64_t seed,
                        std::span<const Action> excluded) {
  most_visits_ = std::clamp(visits, 1, kMostVisits);
  most_playouts_ = playouts;
  playouts_ = 0;
  random_ = Random(seed);
  excluded_.assign(excluded.begin(), excluded.end());
  root_ = Root::kWanted;
  if (is_root_noised_ || root_tempered_by_ != root_temperature()) reevaluate_root();
  if (!tree_.empty() && !is_root_stale_) prepare_root();
}

void SearchState::prepare_root() {
  for (const Action action : excluded_) tree_.remove_root_action(action);
  utility_ = Utility::of(params_, tree_.node(Tree::kRoot).tally.mean.score);
  for (NodeId id = 0; id < tree_.node_count(); ++id) {
    Node& node = tree_.node(id);
    node.utility = utility_at(ply_ + (node.is_odd_ply ? 1 : 0))(node.tally.mean);
  }
  update_tally(tree_, Tree::kRoot, params_, utility_);
  if (is_gumbel()) {
    tree_.list_root_moves(root_moves_);
    const int simulations = std::min(most_visits_ - 1, most_playouts_ - playouts_);
    halving_.start(tree_, root_moves_, std::max(simulations, 0), params_, random_);
  }
  is_root_noised_ = !is_gumbel() && params_.root_noise > 0;
  if (is_root_noised_) noise_.add_to(tree_, params_, random_);
  tree_.prepare(Tree::kRoot);
  is_root_stale_ = false;
  root_ = Root::kReady;
}

bool SearchState::is_done() const {
  if (!is_root_ready() || leaves_out_ > 0) return false;
  return is_gumbel() ? halving_.is_spent()
                     : visits() >= most_visits_ || playouts_ >= most_playouts_;
}

void SearchState::report(SearchResult& result) const {
  tree_.list_root_moves(result.moves);
  result.raw = tree_.detail(Tree::kRoot).own.mean;
  result.visits = visits();
  if (is_gumbel()) {
    const Evaluation expected =
        improve_policy(result.moves, result.raw, params_, utility_, result.policy);
    result.value = expected.value;
    result.score = expected.score;
    result.choice = halving_.choice(tree_, utility_);
    return;
  }
  if (params_.forced_playouts > 0 && params_.target_pruning) {
    prune_forced_visits(result.moves, params_.forced_playouts,
                        root_exploration(tree_, params_, utility_), utility_);
  }
  choose_by_visits(result, utility());
  if (params_.lcb_stdevs == 0) return;
  const std::vector<RankedMove> ranked = rank_moves(tree_, params_, utility());
  if (!ranked.empty()) result.choice = ranked.front().link.edge.action;
}

LinkId SearchState::select(NodeId id, std::size_t depth, int room) {
  return room > 1 ? selector_.select(tree_, id, params_, utility_at(depth), random_)
                  : select_by_puct(tree_, id, params_, utility_at(depth), random_);
}

LinkId SearchState::next_root_link(int room) {
  if (is_gumbel()) return halving_.next(tree_, utility_, leaves_out_ > 0);
  if (visits() + leaves_out_ >= most_visits_ || playouts_ + leaves_out_ >= most_playouts_) {
    return kNone;
  }
  // A full tree is pruned once no simulation is pending, so none may start until then.
  if (leaves_out_ + collisions_out_ > 0 && is_full()) return kNone;
  if (params_.forced_playouts > 0) [[unlikely]] {
    if (const LinkId owed = link_owed_a_playout(tree_, params_.forced_playouts); owed != kNone) {
      return owed;
    }
  }
  return select(Tree::kRoot, 0, room);
}

bool SearchState::descend(Pending& pending, int room) {
  const auto claim_leaf = [&](Pending::Range path) {
    pending.leaves.push_back({.path = path});
    ++leaves_out_;
    return true;
  };
  if (root_ == Root::kWanted && room > 0) {
    root_ = Root::kAwaited;
    return claim_leaf({});
  }
  while (is_root_ready() && std::ssize(pending.leaves) < room &&
         std::ssize(pending.collisions) < std::max(room, kLeastCollisions) &&
         pending.finished < kMostFinishedAtOnce) {
    LinkId at = next_root_link(room);
    if (at == kNone) break;
    const std::size_t begin = pending.links.size();
    for (;;) {
      Link& link = tree_.link(at);
      const std::uint32_t others = link.in_flight++;
      pending.links.push_back(at);
      pending.lines.push_back(link.edge.action);
      const Pending::Range path{begin, pending.links.size()};
      const Node* child = link.child == kNone ? nullptr : &tree_.node(link.child);
      // A child that other moves have searched further has results to pass up already.
      if (child && (child->state == Node::State::kTerminal || link.visits < child->visits)) {
        finish_at_once(pending, path);
        break;
      }
      if (!child || child->state == Node::State::kFolded) {
        if (others == 0) return claim_leaf(path);
        pending.collisions.push_back(path);
        ++collisions_out_;
        break;
      }
      at = select(link.child, path.size(), room);
    }
  }
  return false;
}

std::uint64_t SearchState::key_of_leaf(const Pending::Leaf& leaf, std::uint64_t game_key) const {
  return params_.transpositions ? derive_seed(game_key, ply_ + leaf.path.size()) : 0;
}

// True for a finished game or a transposition, whose node then becomes the child of the last link.
bool SearchState::needs_no_evaluation(const Pending& pending, const Pending::Leaf& leaf) {
  if (!leaf.outcome && leaf.key == 0) return false;
  Link& link = tree_.link(leaf.path.of(pending.links).back());
  if (link.child != kNone) return false;
  link.child = leaf.outcome
                   ? tree_.add(Node::State::kTerminal, {Tally::of(*leaf.outcome, certain_weight_)})
                   : tree_.find(leaf.key);
  return link.child != kNone;
}

void SearchState::back_up_known(Pending& pending, std::size_t first) {
  selector_.forget();
  std::size_t kept = first;
  for (Pending::Leaf& leaf : std::span(pending.leaves).subspan(first)) {
    if (needs_no_evaluation(pending, leaf)) {
      --leaves_out_;
      ++pending.finished;
      count_visit(leaf.path.of(pending.links));
    } else if (Pending::Leaf& place = pending.leaves[kept++]; &place != &leaf) {
      std::swap(place, leaf);
    }
  }
  update_tallies(pending, std::span(pending.leaves).subspan(kept));
  pending.leaves.resize(kept);
}

void SearchState::finish_at_once(Pending& pending, Pending::Range path) {
  const Pending::Leaf leaf{.path = path};
  count_visit(path.of(pending.links));
  update_tallies(pending, {&leaf, 1});
  ++pending.finished;
}

void SearchState::attach(Pending& pending, const Pending::Leaf& leaf) {
  const Evaluation& evaluation = leaf.evaluated.evaluation;
  if (!std::isfinite(evaluation.value + evaluation.score + evaluation.score_variance +
                     leaf.evaluated.value_error + leaf.evaluated.score_error)) {
    throw Error("the net gave a value that is not a number; check it with `kiai bench net`");
  }
  const std::span<const LinkId> path = leaf.path.of(pending.links);
  const Utility utility =
      path.empty() ? Utility::of(params_, evaluation.score) : utility_at(path.size());
  const Tally own = Tally::of(evaluation, weight_of_leaf(leaf.evaluated, params_, utility));

  if (path.empty()) {
    if (tree_.empty()) {
      tree_.add(Node::State::kOpen, {own});
      count_visit(path);
    }
    // A root that was once folded holds the summary of its old subtree here, which is worth more.
    if (Tally& old = tree_.detail(Tree::kRoot).own; old.utility_variance == 0) old = own;
    const bool knows_errors = leaf.evaluated.value_error >= 0;
    certain_weight_ = knows_errors ? weight_of_leaf({{}, 0, 0}, params_, utility) : 1;
    tree_.set_moves(Tree::kRoot, leaf.moves.of(pending.edges));
    root_tempered_by_ = root_temperature();
    return prepare_root();
  }

  // Another leaf may have brought the same position in the meantime.
  NodeId& child = tree_.link(path.back()).child;
  if (child == kNone) child = tree_.find(leaf.key);
  if (child == kNone) {
    child =
        tree_.add(Node::State::kFolded, {.own = own, .bias_key = leaf.bias_key, .key = leaf.key});
  }
  if (tree_.node(child).state == Node::State::kFolded) {
    tree_.set_moves(child, leaf.moves.of(pending.edges), leaf.total_share);
  }
  count_visit(path);
}

void SearchState::count_visit(std::span<const LinkId> path) {
  ++playouts_;
  ++tree_.node(Tree::kRoot).visits;
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    Link& link = tree_.link(path[depth]);
    Node& child = tree_.node(link.child);
    --link.in_flight;
    ++link.visits;
    // Where a link only catches up with its child, the child has learnt nothing.
    if (depth + 1 == path.size() && link.visits <= child.visits) break;
    ++child.visits;
    child.is_stale = true;
    child.is_odd_ply = (ply_ + depth) % 2 == 0;
  }
}

// Deepest first, and each node once however many of the paths cross it.
void SearchState::update_tallies(const Pending& pending, std::span<const Pending::Leaf> leaves) {
  std::size_t deepest = 0;
  for (const Pending::Leaf& leaf : leaves) {
    deepest = std::max(deepest, leaf.path.size());
  }
  if (deepest == 0) return;
  for (std::size_t depth = deepest; depth > 0; --depth) {
    for (const Pending::Leaf& leaf : leaves) {
      const std::span<const LinkId> path = leaf.path.of(pending.links);
      if (path.size() < depth) continue;
      const NodeId id = tree_.link(path[depth - 1]).child;
      if (tree_.node(id).is_stale) update_tally(tree_, id, params_, utility_at(depth));
    }
  }
  update_tally(tree_, Tree::kRoot, params_, utility_);
}

void SearchState::back_up(Pending& pending) {
  for (const Pending::Leaf& leaf : pending.leaves) {
    if (&leaf != &pending.leaves.back()) prefetch((&leaf + 1)->moves.of(pending.edges));
    attach(pending, leaf);
  }
  update_tallies(pending, pending.leaves);
  for (const Pending::Range collision : pending.collisions) {
    for (const LinkId id : collision.of(pending.links)) --tree_.link(id).in_flight;
  }
  leaves_out_ -= static_cast<int>(pending.leaves.size());
  collisions_out_ -= static_cast<int>(pending.collisions.size());
  pending.clear();
  if (leaves_out_ + collisions_out_ == 0 && is_full()) {
    keep_only(Tree::kRoot, tree_.least_visits_to_fit(params_.max_bytes / 4));
  }
}

}  // namespace kiai::mcts
