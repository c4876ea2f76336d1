// The Laplacian of a connected graph with positive weights, factored with node 0 held at zero. It
// is the information matrix of ratings: nodes are players, and edges their matches.
//
// Nodes are eliminated from the last to the first, and each leaves its neighbours linked to one
// another. So the work is linear in the nodes if each meets only a few that stay in use.
#pragma once

#include <span>
#include <vector>

namespace kiai::match {

class GraphLaplacian {
 public:
  struct Edge {
    int first = 0;
    int second = 0;
    double weight = 0;
  };

  // Throws unless the edges connect all nodes.
  GraphLaplacian(int nodes, std::span<const Edge> edges);

  // The x with L x = b and x[0] = 0.
  std::vector<double> solve(std::vector<double> b) const;
  std::vector<double> diagonal_of_inverse() const;

 private:
  struct Link {
    int node;
    double value;
  };

  static void add_to(std::vector<Link>& links, int node, double value);

  // Of each node as it is eliminated: the sum of its weights, and each earlier neighbour's share of
  // that sum, in the neighbours' order.
  std::vector<double> pivots_;
  std::vector<std::vector<Link>> shares_;
};

}  // namespace kiai::match
