#include "match/elo/graph_laplacian.h"

#include <algorithm>

#include "base/error.h"

namespace kiai::match {

void GraphLaplacian::add_to(std::vector<Link>& links, int node, double value) {
  const auto place = std::ranges::lower_bound(links, node, {}, &Link::node);
  if (place != links.end() && place->node == node) {
    place->value += value;
  } else {
    links.insert(place, {node, value});
  }
}

// Gaussian elimination as the star-mesh transform, which never subtracts and so loses no precision.
GraphLaplacian::GraphLaplacian(int nodes, std::span<const Edge> edges)
    : pivots_(nodes), shares_(nodes) {
  for (const auto& [first, second, weight] : edges)
    add_to(shares_[std::max(first, second)], std::min(first, second), weight);
  for (int node = nodes - 1; node > 0; --node) {
    std::vector<Link>& links = shares_[node];
    double& pivot = pivots_[node];
    for (const Link& link : links) pivot += link.value;
    if (pivot <= 0) throw Error("the players cannot be rated: some have not met the others");
    for (Link& link : links) link.value /= pivot;
    for (std::size_t i = 0; i < links.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        add_to(shares_[links[i].node], links[j].node, pivot * links[i].value * links[j].value);
    }
  }
}

std::vector<double> GraphLaplacian::solve(std::vector<double> b) const {
  for (std::size_t node = b.size() - 1; node > 0; --node) {
    for (const Link& link : shares_[node]) b[link.node] += link.value * b[node];
  }
  b[0] = 0;
  for (std::size_t node = 1; node < b.size(); ++node) {
    b[node] /= pivots_[node];
    for (const Link& link : shares_[node]) b[node] += link.value * b[link.node];
  }
  return b;
}

// Takahashi's recurrence, which needs the inverse only where the factor has entries.
std::vector<double> GraphLaplacian::diagonal_of_inverse() const {
  std::vector<double> diagonal(shares_.size());
  std::vector<std::vector<Link>> inverse(shares_.size());
  const auto entry = [&](int one, int other) {
    if (one == other) return diagonal[one];
    const std::vector<Link>& row = inverse[std::max(one, other)];
    return std::ranges::lower_bound(row, std::min(one, other), {}, &Link::node)->value;
  };
  for (std::size_t node = 1; node < shares_.size(); ++node) {
    diagonal[node] = 1 / pivots_[node];
    for (const Link& link : shares_[node]) {
      double sum = 0;
      for (const Link& other : shares_[node]) sum += other.value * entry(link.node, other.node);
      inverse[node].push_back({link.node, sum});
      diagonal[node] += link.value * sum;
    }
  }
  return diagonal;
}

}  // namespace kiai::match
