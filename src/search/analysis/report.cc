#include "search/analysis/report.h"

#include <cmath>

#include "mcts/search_state.h"

namespace kiai::search {
namespace {

NodeStats stats_of(const mcts::Node& node, const mcts::Evaluation& mean,
                   const mcts::Utility& utility) {
  return {.visits = node.visits,
          .weight = node.tally.weight,
          .win_rate = std::clamp((1 + mean.value) / 2, 0.0F, 1.0F),
          .no_result = mean.no_result,
          .lead = mean.lead,
          .score = mean.score,
          .score_stdev = std::sqrt(mean.score_variance),
          .utility = utility(mean)};
}

// Follows the weightiest moves.
std::vector<VariationStep> variation_from(const mcts::Tree& tree, const mcts::Link& first,
                                          int length) {
  std::vector<VariationStep> steps;
  for (const mcts::Link* next = &first; next != nullptr && std::ssize(steps) < length;) {
    const mcts::NodeId node = next->child;
    steps.push_back({next->edge.action, tree.node(node).visits, next->visits});
    next = nullptr;
    tree.for_each_link(node, [&](mcts::LinkId, const mcts::Link& link) {
      if (link.visits == 0) return;
      if (next == nullptr || tree.weight_of(link) >= tree.weight_of(*next)) next = &link;
    });
  }
  return steps;
}

}  // namespace

void describe_tree(const mcts::SearchState& state, const ReportOptions& options,
                   AnalysisReport& report) {
  if (!state.is_root_ready()) return;
  const mcts::Tree& tree = state.tree();
  const mcts::Utility utility = state.utility();
  const mcts::Node& root = tree.node(mcts::Tree::kRoot);
  report.root = stats_of(root, root.tally.mean, utility);
  report.playouts = state.playouts();
  report.nodes = static_cast<std::int64_t>(tree.node_count());
  report.bytes = static_cast<std::int64_t>(tree.bytes());

  for (const mcts::RankedMove& ranked : mcts::rank_moves(tree, state.params(), utility)) {
    const mcts::Node& child = tree.node(ranked.link.child);
    const NodeStats stats = stats_of(child, -child.tally.mean, utility);
    report.moves.push_back(
        {.move = ranked.link.edge.action,
         .stats = stats,
         .edge_visits = ranked.link.visits,
         .edge_weight = ranked.weight,
         .win_rate_bound = stats.win_rate - ranked.margin / (2 * utility.limit()),
         .utility_bound = ranked.utility - ranked.margin,
         .merit = ranked.merit,
         .variation = variation_from(tree, ranked.link, std::max(options.variation_length, 1))});
  }
  std::vector<mcts::RootMove> choices;
  tree.list_root_moves(choices);
  for (const mcts::RootMove& choice : choices) report.choices.push_back(choice.action);
  report.best_move = report.moves.empty()
                         ? std::ranges::max_element(choices, {}, &mcts::RootMove::logit)->action
                         : report.moves.front().move;
}

}  // namespace kiai::search
