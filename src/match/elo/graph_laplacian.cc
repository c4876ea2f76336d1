#include "match/elo/graph_laplacian.h"

#include <algorithm>
#include <eigen3/Eigen/SparseCholesky>

#include "base/error.h"

namespace kiai::match {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

// The lower triangle. Node 0 gets a row of the identity, which holds it at zero.
SparseMatrix grounded_laplacian(int nodes, std::span<const GraphLaplacian::Edge> edges) {
  std::vector<Eigen::Triplet<double>> entries{{0, 0, 1}};
  for (const GraphLaplacian::Edge& edge : edges) {
    const auto [low, high] = std::minmax(edge.first, edge.second);
    entries.emplace_back(high, high, edge.weight);
    if (low == 0) continue;
    entries.emplace_back(low, low, edge.weight);
    entries.emplace_back(high, low, -edge.weight);
  }
  SparseMatrix matrix(nodes, nodes);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

struct GraphLaplacian::Factor : Eigen::SimplicialLDLT<SparseMatrix> {
  using SimplicialLDLT::SimplicialLDLT;
};

GraphLaplacian::GraphLaplacian(int nodes, std::span<const Edge> edges)
    : factor_(std::make_shared<Factor>(grounded_laplacian(nodes, edges))) {
  // A part of the graph that is cut off leaves a pivot of zero, but for rounding.
  constexpr double kRoundingError = 1e-13;
  if (factor_->info() != Eigen::Success ||
      factor_->vectorD().minCoeff() <= kRoundingError * factor_->vectorD().maxCoeff()) {
    throw Error("the players cannot be rated: some have not met the others");
  }
}

std::vector<double> GraphLaplacian::solve(std::vector<double> b) const {
  b[0] = 0;
  const Eigen::VectorXd x = factor_->solve(Eigen::VectorXd::Map(b.data(), std::ssize(b)));
  return {x.begin(), x.end()};
}

// The whole inverse is dense. The recurrence of Takahashi, Fagan and Chin (1973), which Eigen
// lacks, needs it only where the factor has entries.
std::vector<double> GraphLaplacian::diagonal_of_inverse() const {
  const auto triangle = factor_->matrixL();
  const SparseMatrix& lower = triangle.nestedExpression();  // Without its diagonal of ones.
  SparseMatrix inverse = lower;
  Eigen::VectorXd diagonal = factor_->vectorD().cwiseInverse();
  const auto inverse_at = [&](Eigen::Index one, Eigen::Index other) {
    return one == other ? diagonal[one] : inverse.coeff(std::max(one, other), std::min(one, other));
  };
  for (Eigen::Index column = lower.cols() - 1; column >= 0; --column) {
    for (SparseMatrix::InnerIterator entry(lower, column); entry; ++entry) {
      double value = 0;
      for (SparseMatrix::InnerIterator other(lower, column); other; ++other) {
        value -= other.value() * inverse_at(entry.row(), other.row());
      }
      inverse.coeffRef(entry.row(), column) = value;
      diagonal[column] -= entry.value() * value;
    }
  }
  std::vector<double> by_node(diagonal.size());
  for (int node = 1; node < diagonal.size(); ++node) {
    by_node[node] = diagonal[factor_->permutationP().indices()[node]];
  }
  return by_node;
}

}  // namespace kiai::match
