// The Laplacian of a connected graph with positive weights, factored with node 0 held at zero. It
// is the information matrix of ratings: nodes are players, and edges their matches. The factor is
// sparse, so the work is about linear in the nodes if each meets only a few others.
#pragma once

#include <memory>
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
  struct Factor;  // Keeps Eigen, which is slow to compile, out of this header.

  std::shared_ptr<const Factor> factor_;
};

}  // namespace kiai::match
