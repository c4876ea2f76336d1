// The simulations that one thread has sent down a tree and not yet brought back.
#pragma once

#include <span>
#include <vector>

#include "search/tree.h"

namespace kiai {

struct Flight {
  // A range of one of the buffers below.
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    template <class Buffer>
    auto of(Buffer& buffer) const {
      return std::span(buffer.data() + begin, end - begin);
    }
  };

  struct Leaf {
    Range path;   // Of `links`; empty for the root.
    Range moves;  // Of `actions` and `logits`.
    std::uint64_t key = 0;
    std::uint64_t bias_key = 0;
    int ticket = 0;
    Opinion opinion;
  };

  // Whether it ran any simulation. Collisions do not count.
  bool has_advanced() const { return !leaves.empty() || finished > 0; }

  void clear() {
    leaves.clear();
    collisions.clear();
    links.clear();
    actions.clear();
  }

  std::vector<Leaf> leaves;
  // Paths to a leaf that was awaited already. Their in-flight marks steer later simulations away.
  std::vector<Range> collisions;
  int finished = 0;  // Simulations of the last gather that needed no evaluation.

  std::vector<Action> line;  // From the root to the newest leaf.
  std::vector<LinkId> links;
  std::vector<Action> actions;
  std::vector<float> logits;
};

}  // namespace kiai
