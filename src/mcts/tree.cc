#include "mcts/tree.h"

#include <algorithm>
#include <array>
#include <bit>

namespace kiai::mcts {

std::size_t Tree::bytes() const {
  return nodes_.size() * (sizeof(Node) + sizeof(Detail)) + links_.size() * sizeof(Link) +
         edges_.size() * sizeof(Edge) + ids_.bytes() + biases_.bytes();
}

void Tree::clear() {
  nodes_.clear();
  details_.clear();
  links_.clear();
  edges_.clear();
  ids_.clear();
  biases_.clear();
}

NodeId Tree::add(Node::State state, const Detail& detail) {
  const auto id = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({.tally = detail.own, .state = state});
  details_.push_back(detail);
  if (detail.key != 0) ids_[detail.key] = id;
  return id;
}

NodeId Tree::find(std::uint64_t key) const {
  const NodeId* id = key != 0 ? ids_.find(key) : nullptr;
  return id != nullptr ? *id : kNone;
}

void Tree::set_moves(NodeId id, std::span<const Edge> moves, float total) {
  Node& node = nodes_[id];
  const bool is_prepared = total > 0 && node.first_link == kNone;
  node.state = Node::State::kOpen;
  node.prior_scale = is_prepared ? 1 / total : 0;
  node.ranked_edges = is_prepared ? kRankedEdges : 0;
  node.first_edge = static_cast<std::uint32_t>(edges_.size());
  node.edge_count = static_cast<std::uint16_t>(moves.size());
  edges_.append(moves);

  for (LinkId* incoming = &node.first_link; *incoming != kNone;) {
    Link& link = links_[*incoming];
    const std::span<Edge> untried = edges_of(node);
    const auto edge = std::ranges::find(untried, link.edge.action, &Edge::action);
    if (edge == untried.end()) {
      node.visits -= link.visits;
      *incoming = link.next;
    } else {
      link.edge = *edge;
      drop_edge(node, *edge);
      incoming = &link.next;
    }
  }
}

void Tree::prepare(NodeId id) {
  Node& node = nodes_[id];
  if (node.prior_scale != 0) return;
  float total = total_share(edges_of(node));
  for_each_link(id, [&](LinkId, const Link& link) { total += link.edge.share(); });
  node.prior_scale = 1 / total;
  for_each_link(id, [&](LinkId at, const Link& link) {
    links_[at].prior = link.edge.share() * node.prior_scale;
  });
  rank(node);
}

void Tree::rank(Node& node) {
  rank_edges(edges_of(node));
  node.ranked_edges = kRankedEdges;
}

void Tree::drop_edge(Node& node, Edge& edge) {
  if (node.ranked_edges > 0 && &edge == &edges_of(node).front()) {
    ++node.first_edge;
    --node.ranked_edges;
  } else {
    edge = edges_of(node).back();
    node.ranked_edges = 0;
  }
  --node.edge_count;
  if (node.prior_scale != 0 && node.ranked_edges == 0) rank(node);
}

LinkId Tree::promote(Node& node, Edge& edge) {
  links_.push_back(
      {.edge = edge, .prior = edge.share() * node.prior_scale, .next = node.first_link});
  node.first_link = static_cast<LinkId>(links_.size() - 1);
  drop_edge(node, edge);
  return node.first_link;
}

LinkId Tree::try_next_move(NodeId id) { return promote(nodes_[id], edges_of(nodes_[id]).front()); }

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

void Tree::remove_root_action(Action action) {
  Node& root = nodes_[kRoot];
  const LinkId doomed = link_for(kRoot, action);
  if (doomed == kNone) return;
  if (root.edge_count == 0 && root.first_link == doomed && links_[doomed].next == kNone) return;
  LinkId* incoming = &root.first_link;
  while (*incoming != doomed) incoming = &links_[*incoming].next;
  *incoming = links_[doomed].next;
  root.prior_scale = 0;
  root.visits -= links_[doomed].visits;
}

void Tree::list_root_moves(std::vector<RootMove>& moves) const {
  moves.clear();
  for_each_link(kRoot, [&](LinkId, const Link& link) {
    moves.push_back({link.edge.action, link.edge.logit(), static_cast<int>(link.visits),
                     link.visits > 0 ? -nodes_[link.child].tally.mean : Evaluation{}});
  });
  // Several times as fast as a push_back for each.
  const std::span<const Edge> edges = untried(kRoot);
  const std::size_t tried = moves.size();
  moves.resize(tried + edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    moves[tried + i].action = edges[i].action;
    moves[tried + i].logit = edges[i].logit();
  }
}

// The copy still holds the source's indices of edges and links.
NodeId Tree::copy_node(const Tree& source, NodeId id, bool fold) {
  Node node = source.nodes_[id];
  Detail detail = source.details_[id];
  if (fold && node.state == Node::State::kOpen) {
    node = {.tally = node.tally,
            .utility = node.utility,
            .visits = node.visits,
            .state = Node::State::kFolded,
            .is_odd_ply = node.is_odd_ply};
    detail = {.own = node.tally, .key = detail.key};
  }
  if (detail.bias_weight > 0) {
    Bias& shared = biases_[detail.bias_key];
    shared.error += detail.bias_error;
    shared.weight += detail.bias_weight;
  }
  const NodeId copy = add(node.state, detail);
  nodes_[copy] = node;
  return copy;
}

void Tree::copy(const Tree& source, NodeId top, std::uint32_t least_visits) {
  clear();
  copy_node(source, top, false);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const Node old = nodes_[id];
    nodes_[id].first_edge = static_cast<std::uint32_t>(edges_.size());
    edges_.append({source.edges_.data() + old.first_edge, old.edge_count});
    if (old.first_link != kNone) nodes_[id].first_link = static_cast<LinkId>(links_.size());
    for (LinkId at = old.first_link; at != kNone; at = source.links_[at].next) {
      Link link = source.links_[at];
      if (link.next != kNone) link.next = static_cast<LinkId>(links_.size() + 1);
      if (const NodeId child = link.child; child != kNone) {
        link.child = find(source.details_[child].key);
        if (link.child == kNone) {
          link.child = copy_node(source, child, source.nodes_[child].visits < least_visits);
        }
      }
      links_.push_back(link);
    }
  }
}

std::uint32_t Tree::least_visits_to_fit(std::size_t bytes) const {
  // A node that stays open pays for its edges, and for its children with their places in the
  // tables.
  const std::size_t per_child = sizeof(Link) + sizeof(Node) + sizeof(Detail) +
                                (ids_.bytes() + biases_.bytes()) / nodes_.size();
  std::array<std::size_t, 32> cost_by_magnitude{};
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    std::size_t& cost = cost_by_magnitude[std::bit_width(nodes_[id].visits / 2)];
    cost += nodes_[id].edge_count * sizeof(Edge);
    for_each_link(id, [&](LinkId, const Link&) { cost += per_child; });
  }
  std::size_t total = 0;
  for (int magnitude = 30; magnitude >= 0; --magnitude) {
    total += cost_by_magnitude[magnitude];
    if (total > bytes) return 2U << magnitude;
  }
  return 0;
}

}  // namespace kiai::mcts
