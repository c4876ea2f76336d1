// The search tree, for any game. Three arenas, linked by index and freed in bulk:
//
//   Node --first_edge--> [Edge Edge Edge ...]    moves not yet tried, 4 bytes each
//        --first_link--> Link -> Link -> ...     moves tried: their visits, and the child
//
// Most nodes are never visited twice, so a new node only stores its logits. The softmax waits for
// a second visit, and moves are never sorted: the best untried one is found when it is needed.
// A tree belongs to one thread at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/params.h"

namespace kiai {

using NodeId = std::uint32_t;
using LinkId = std::uint32_t;
inline constexpr std::uint32_t kNone = ~0U;

struct Edge {
  static constexpr float kStepsPerLogit = 1024;

  Action action;
  std::uint16_t shortfall;  // Of its logit from the node's best, in steps.

  float logit() const { return static_cast<float>(shortfall) / -kStepsPerLogit; }
};
static_assert(sizeof(Edge) == 4);

struct Link {
  Edge edge;
  float prior = 0;
  std::uint32_t visits = 0;
  std::uint32_t in_flight = 0;  // Simulations through here that await an evaluation.
  NodeId child = kNone;
  LinkId next = kNone;
};

// Evaluations are from the view of the node's player to move.
struct Node {
  enum class State : std::uint8_t { kAwaited, kEvaluated, kTerminal };

  double value_sum = 0;
  double score_sum = 0;
  Evaluation raw;
  std::uint32_t visits = 0;
  std::uint32_t first_edge = 0;
  LinkId first_link = kNone;
  float prior_scale = 0;  // exp(logit) times this is a prior; 0 until the second visit.
  std::uint16_t edge_count = 0;
  State state = State::kAwaited;

  Evaluation mean() const {
    const double share = 1.0 / visits;
    return {static_cast<float>(value_sum * share), static_cast<float>(score_sum * share)};
  }
};
static_assert(sizeof(Node) <= 64);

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
  void clear();

  const Node& node(NodeId id) const { return nodes_[id]; }
  const Link& link(LinkId id) const { return links_[id]; }
  std::span<const Edge> untried(NodeId id) const {
    return {edges_.data() + nodes_[id].first_edge, nodes_[id].edge_count};
  }

  // Adds the child of `parent`, or with kNone the root.
  NodeId add_awaited(LinkId parent, std::span<const Action> actions);
  NodeId add_terminal(LinkId parent, Evaluation outcome);
  // `logits` follow the order of untried(id).
  void set_evaluation(NodeId id, Evaluation evaluation, std::span<const float> logits);

  // The link with the best PUCT score, made if it is new. In-flight simulations count as visits
  // that left the value unchanged.
  LinkId select(NodeId id, const SearchParams& params, Utility utility);
  // The link for one of the node's actions, made if it is new.
  LinkId link_for(NodeId id, Action action);

  // A simulation enters each link of its path from the root, and later either backs its leaf's
  // raw evaluation up that path or withdraws from it.
  void enter(LinkId id) { ++links_[id].in_flight; }
  void back_up(std::span<const LinkId> path);
  void withdraw(std::span<const LinkId> path);

  // Leaves the root's last move alone.
  void remove_root_action(Action action);
  void list_root_moves(std::vector<RootMove>& moves) const;

  // Becomes a copy of what lies below the root's `action` in `source`, or empty.
  void copy_subtree(const Tree& source, Action action);

 private:
  std::span<Edge> edges_of(const Node& node) {
    return {edges_.data() + node.first_edge, node.edge_count};
  }
  NodeId add_node(LinkId parent, const Node& node);
  LinkId find_link(NodeId id, Action action) const;
  LinkId promote(Node& node, Edge& edge);
  void prepare(Node& node);
  void move_best_edge_first(Node& node);

  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::vector<Edge> edges_;
};

}  // namespace kiai
