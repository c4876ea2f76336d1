#include "search/tree.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace kiai {

void Tree::clear() {
  nodes_.clear();
  links_.clear();
  edges_.clear();
}

NodeId Tree::add_node(LinkId parent, const Node& node) {
  const auto id = static_cast<NodeId>(nodes_.size());
  nodes_.push_back(node);
  if (parent != kNone) links_[parent].child = id;
  return id;
}

NodeId Tree::add_awaited(LinkId parent, std::span<const Action> actions) {
  const Node node{.first_edge = static_cast<std::uint32_t>(edges_.size()),
                  .edge_count = static_cast<std::uint16_t>(actions.size())};
  edges_.resize(edges_.size() + actions.size());
  std::ranges::transform(actions, edges_of(node).begin(), [](Action a) { return Edge{a, 0}; });
  return add_node(parent, node);
}

NodeId Tree::add_terminal(LinkId parent, Evaluation outcome) {
  return add_node(parent, {.raw = outcome, .state = Node::State::kTerminal});
}

void Tree::set_evaluation(NodeId id, Evaluation evaluation, std::span<const float> logits) {
  if (!std::isfinite(evaluation.value + evaluation.score)) {
    throw Error("the net gave a value that is not a number; check it with `kiai bench net`");
  }
  Node& node = nodes_[id];
  node.raw = evaluation;
  node.state = Node::State::kEvaluated;
  float best = logits.front();
  for (const float logit : logits) best = std::max(best, logit);
  const std::span<Edge> edges = edges_of(node);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const float steps = std::min(65535.0F, (best - logits[i]) * Edge::kStepsPerLogit + 0.5F);
    edges[i].shortfall = static_cast<std::uint16_t>(steps);
  }
}

void Tree::prepare(Node& node) {
  if (node.prior_scale != 0) return;
  float total = 0;
  for (const Edge edge : edges_of(node)) total += std::exp(edge.logit());
  for (LinkId id = node.first_link; id != kNone; id = links_[id].next) {
    total += std::exp(links_[id].edge.logit());
  }
  node.prior_scale = 1 / total;
  for (LinkId id = node.first_link; id != kNone; id = links_[id].next) {
    links_[id].prior = std::exp(links_[id].edge.logit()) * node.prior_scale;
  }
  move_best_edge_first(node);
}

void Tree::move_best_edge_first(Node& node) {
  const std::span<Edge> edges = edges_of(node);
  if (edges.empty()) return;
  std::iter_swap(edges.begin(), std::ranges::min_element(edges, {}, &Edge::shortfall));
}

LinkId Tree::promote(Node& node, Edge& edge) {
  links_.push_back(
      {.edge = edge, .prior = std::exp(edge.logit()) * node.prior_scale, .next = node.first_link});
  node.first_link = static_cast<LinkId>(links_.size() - 1);
  edge = edges_of(node).back();
  --node.edge_count;
  if (node.prior_scale != 0) move_best_edge_first(node);
  return node.first_link;
}

LinkId Tree::select(NodeId id, const SearchParams& params, Utility utility) {
  Node& node = nodes_[id];
  prepare(node);
  std::uint32_t simulations = 0;
  float tried_prior = 0;
  for (LinkId at = node.first_link; at != kNone; at = links_[at].next) {
    simulations += links_[at].visits + links_[at].in_flight;
    tried_prior += links_[at].prior;
  }
  const float untried_utility =
      utility(node.mean()) - params.fpu_reduction * std::sqrt(tried_prior);
  const float exploration = params.cpuct * std::sqrt(static_cast<float>(std::max(simulations, 1U)));

  LinkId best = kNone;
  float best_score = -std::numeric_limits<float>::infinity();
  if (node.edge_count > 0) {
    best_score =
        untried_utility + exploration * std::exp(edges_of(node).front().logit()) * node.prior_scale;
  }
  for (LinkId at = node.first_link; at != kNone; at = links_[at].next) {
    const Link& link = links_[at];
    const float score =
        (link.visits > 0 ? utility(-nodes_[link.child].mean()) : untried_utility) +
        exploration * link.prior / static_cast<float>(1 + link.visits + link.in_flight);
    if (score >= best_score) {
      best = at;
      best_score = score;
    }
  }
  return best != kNone ? best : promote(node, edges_of(node).front());
}

LinkId Tree::find_link(NodeId id, Action action) const {
  LinkId at = nodes_[id].first_link;
  while (at != kNone && links_[at].edge.action != action) at = links_[at].next;
  return at;
}

LinkId Tree::link_for(NodeId id, Action action) {
  const std::span<Edge> edges = edges_of(nodes_[id]);
  const auto edge = std::ranges::find(edges, action, &Edge::action);
  return edge != edges.end() ? promote(nodes_[id], *edge) : find_link(id, action);
}

void Tree::back_up(std::span<const LinkId> path) {
  Evaluation evaluation = nodes_[path.empty() ? kRoot : links_[path.back()].child].raw;
  const auto credit = [&](Node& node) {
    ++node.visits;
    node.value_sum += evaluation.value;
    node.score_sum += evaluation.score;
    evaluation = -evaluation;
  };
  for (std::size_t depth = path.size(); depth-- > 0;) {
    Link& link = links_[path[depth]];
    ++link.visits;
    --link.in_flight;
    credit(nodes_[link.child]);
  }
  credit(nodes_[kRoot]);
}

void Tree::withdraw(std::span<const LinkId> path) {
  for (const LinkId id : path) --links_[id].in_flight;
}

void Tree::remove_root_action(Action action) {
  Node& root = nodes_[kRoot];
  const LinkId doomed = link_for(kRoot, action);
  if (doomed == kNone) return;
  if (root.edge_count == 0 && root.first_link == doomed && links_[doomed].next == kNone) return;
  LinkId* incoming = &root.first_link;
  while (*incoming != doomed) incoming = &links_[*incoming].next;
  *incoming = links_[doomed].next;
  root.prior_scale = 0;
  if (links_[doomed].visits == 0) return;
  const Node& child = nodes_[links_[doomed].child];
  root.visits -= child.visits;
  root.value_sum += child.value_sum;
  root.score_sum += child.score_sum;
}

void Tree::list_root_moves(std::vector<RootMove>& moves) const {
  moves.clear();
  for (LinkId at = nodes_[kRoot].first_link; at != kNone; at = links_[at].next) {
    const Link& link = links_[at];
    moves.push_back({link.edge.action, link.edge.logit(), static_cast<int>(link.visits),
                     link.visits > 0 ? -nodes_[link.child].mean() : Evaluation{}});
  }
  for (const Edge edge : untried(kRoot)) moves.push_back({edge.action, edge.logit()});
}

void Tree::copy_subtree(const Tree& source, Action action) {
  clear();
  const LinkId top = source.empty() ? kNone : source.find_link(kRoot, action);
  if (top == kNone || source.links_[top].child == kNone) return;
  const Node& new_root = source.nodes_[source.links_[top].child];
  if (new_root.state != Node::State::kEvaluated) return;

  // Breadth first: a node still holds the source's indices until its turn comes.
  nodes_.push_back(new_root);
  for (NodeId id = 0; id < nodes_.size(); ++id) {  // NOLINT(modernize-loop-convert): it grows.
    const Node old = nodes_[id];
    const auto old_edges = source.edges_.begin() + old.first_edge;
    nodes_[id].first_edge = static_cast<std::uint32_t>(edges_.size());
    edges_.insert(edges_.end(), old_edges, old_edges + old.edge_count);
    if (old.first_link != kNone) nodes_[id].first_link = static_cast<LinkId>(links_.size());
    for (LinkId at = old.first_link; at != kNone; at = source.links_[at].next) {
      const auto copy = static_cast<LinkId>(links_.size());
      Link& link = links_.emplace_back(source.links_[at]);
      if (link.next != kNone) link.next = copy + 1;
      if (link.child != kNone) add_node(copy, source.nodes_[link.child]);
    }
  }
}

}  // namespace kiai
