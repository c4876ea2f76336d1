// The search tree, for any game; with transpositions, a graph without cycles. Its arenas are linked
// by index and freed in bulk:
//
//   Node --first_edge--> [Edge Edge Edge ...]    moves not yet tried, 4 bytes each
//        --first_link--> Link -> Link -> ...     moves tried: their visits, and the child
//   Detail                                       beside each Node: what a descent does not read
//
// Most nodes are never visited twice, so a new node need only store its logits. The softmax can
// wait for a second visit, and only the best few untried moves are kept in order.
// A tree belongs to one thread at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.h"
#include "mcts/edges.h"
#include "mcts/key_table.h"
#include "mcts/params.h"

namespace kiai::mcts {

using NodeId = std::uint32_t;
using LinkId = std::uint32_t;
inline constexpr std::uint32_t kNone = ~0U;

struct Link {
  Edge edge;
  float prior = 0;
  std::uint32_t visits = 0;     // The child has more if other moves lead to it too.
  std::uint32_t in_flight = 0;  // Simulations through here that await an evaluation.
  NodeId child = kNone;         // Set from the first visit on.
  LinkId next = kNone;
};

// A weighted average of evaluations.
struct Tally {
  Evaluation mean;
  float weight = 0;
  float weight_square = 0;  // The sum of the squares, from which the effective count follows.
  float utility_variance = 0;

  static Tally of(const Evaluation& evaluation, float weight) {
    return {evaluation, weight, weight * weight};
  }
};

// Evaluations are from the view of the node's player to move.
struct Node {
  enum class State : std::uint8_t {
    kOpen,
    kTerminal,
    kFolded,  // Pruning left it its tally but no moves.
  };

  Tally tally;
  float utility = 0;  // Of its mean. Descents read it for every child, so it is kept.
  std::uint32_t visits = 0;
  std::uint32_t first_edge = 0;
  LinkId first_link = kNone;
  float prior_scale = 0;  // A share times this is a prior; 0 until the node is prepared.
  std::uint16_t edge_count = 0;
  std::uint8_t ranked_edges = 0;  // The first so many are the best, in order.
  State state = State::kOpen;
  bool is_stale = false;  // Its tally lags behind its visits.
  bool is_odd_ply = false;
};
static_assert(sizeof(Node) == 64, "a cache line");

// The net's error in similar positions: the weighted sum of what searching them changed.
struct Bias {
  double error = 0;
  double weight = 0;
};

struct Detail {
  Tally own;             // The net's evaluation, or for a node once folded, all that it had found.
  float bias_error = 0;  // Its part of the Bias under `bias_key`.
  float bias_weight = 0;
  std::uint64_t bias_key = 0;
  std::uint64_t key = 0;  // 0 if no transposition may lead here.
};

// One of the root's moves, from the view of the root's player.
struct RootMove {
  Action action = 0;
  float logit = 0;
  int visits = 0;
  Evaluation mean;  // Meaningless without visits.
};

class Tree {
 public:
  static constexpr NodeId kRoot = 0;

  bool empty() const { return nodes_.empty(); }
  std::size_t node_count() const { return nodes_.size(); }
  std::size_t bytes() const;
  void clear();

  Node& node(NodeId id) { return nodes_[id]; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  Detail& detail(NodeId id) { return details_[id]; }
  const Detail& detail(NodeId id) const { return details_[id]; }
  Link& link(LinkId id) { return links_[id]; }
  const Link& link(LinkId id) const { return links_[id]; }
  Bias& bias(std::uint64_t key) { return biases_[key]; }
  std::span<const Edge> untried(NodeId id) const {
    return {edges_.data() + nodes_[id].first_edge, nodes_[id].edge_count};
  }

  // Calls `visit(LinkId, const Link&)` for each of the node's links.
  template <class Visit>
  void for_each_link(NodeId id, Visit visit) const {
    for (LinkId at = nodes_[id].first_link; at != kNone; at = links_[at].next)
      visit(at, links_[at]);
  }

  // The share of its child's weight that arrived by a visited link.
  float weight_of(const Link& link) const {
    const Node& child = nodes_[link.child];
    if (link.visits == child.visits) return child.tally.weight;
    return child.tally.weight * static_cast<float>(link.visits) / static_cast<float>(child.visits);
  }

  // Adds a node without visits or moves. The first is the root.
  NodeId add(Node::State state, const Detail& detail);
  // kNone if no node has this key.
  NodeId find(std::uint64_t key) const;
  // Makes these the node's moves. Those that it had tried already keep their visits. A caller
  // that has ranked them gives their total share, which spares `prepare` that work.
  void set_moves(NodeId id, std::span<const Edge> moves, float total = 0);

  // Sets the priors of the node's links, and puts its best untried move first.
  void prepare(NodeId id);
  // Makes a link of that move.
  LinkId try_next_move(NodeId id);
  // The link for one of the node's actions, made if it is new.
  LinkId link_for(NodeId id, Action action);
  LinkId find_link(NodeId id, Action action) const;

  // Does nothing if it is the root's only move. The root's tally is then out of date.
  void remove_root_action(Action action);
  void list_root_moves(std::vector<RootMove>& moves) const;

  // Becomes a copy of what lies below `top` in `source`, in which nothing is in flight. Nodes with
  // fewer than `least_visits` are folded.
  void copy(const Tree& source, NodeId top, std::uint32_t least_visits = 0);
  // The `least_visits` for a copy of about `bytes` or less.
  std::uint32_t least_visits_to_fit(std::size_t bytes) const;

 private:
  std::span<Edge> edges_of(const Node& node) {
    return {edges_.data() + node.first_edge, node.edge_count};
  }
  LinkId promote(Node& node, Edge& edge);
  void drop_edge(Node& node, Edge& edge);
  void rank(Node& node);
  NodeId copy_node(const Tree& source, NodeId id, bool fold);

  Arena<Node> nodes_;
  Arena<Detail> details_;
  Arena<Link> links_;
  Arena<Edge> edges_;
  KeyTable<NodeId> ids_;
  KeyTable<Bias> biases_;
};

}  // namespace kiai::mcts
