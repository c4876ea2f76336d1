// The simulations that one thread has run down to their leaves, and has yet to back up.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mcts/tree.h"

namespace kiai::mcts {

struct Pending {
  // A range of one of the buffers below.
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }

    template <class Buffer>
    auto of(Buffer& buffer) const {
      return std::span(buffer.data() + begin, size());
    }
  };

  struct Leaf {
    Range path;   // Of `links` and `lines`; empty for the root.
    Range moves;  // Of `actions` and `edges`.
    std::optional<Evaluation> outcome;
    std::size_t game = 0;   // Its position's index in Walker::games.
    float total_share = 0;  // Of its edges, once they are ranked.
    std::uint64_t key = 0;
    std::uint64_t bias_key = 0;
    int ticket = 0;
    LeafEvaluation evaluated;
  };

  // Whether it ran any simulation. Collisions do not count.
  bool has_advanced() const { return !leaves.empty() || finished > 0; }

  void clear() {
    leaves.clear();
    collisions.clear();
    links.clear();
    lines.clear();
    actions.clear();
  }

  std::vector<Leaf> leaves;
  // Paths that ended at a leaf which another simulation had claimed. They stay marked as in flight,
  // which steers later simulations away.
  std::vector<Range> collisions;
  int finished = 0;  // Simulations of the last gather that needed no evaluation.

  std::vector<LinkId> links;
  std::vector<Action> lines;  // Each link's action.
  std::vector<Action> actions;
  std::vector<Edge> edges;
};

}  // namespace kiai::mcts
