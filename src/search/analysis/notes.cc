#include "search/analysis/notes.h"

#include "base/numeric.h"

namespace kiai::search {

void AnalysisNotes::OwnershipSums::add(const OwnershipSums& other, double as_weight) {
  if (other.weight == 0) return;
  sums.resize(other.sums.size());
  square_sums.resize(other.sums.size());
  weight += as_weight;
  for (std::size_t point = 0; point < sums.size(); ++point) {
    sums[point] += other.sums[point] * as_weight / other.weight;
    square_sums[point] += other.square_sums[point] * as_weight / other.weight;
  }
}

void AnalysisNotes::OwnershipSums::write_to(NodeStats& stats) const {
  for (std::size_t point = 0; point < sums.size(); ++point) {
    const double mean = sums[point] / weight;
    const double variance = std::max(square_sums[point] / weight - mean * mean, 0.0);
    stats.ownership.push_back(static_cast<float>(mean));
    stats.ownership_stdev.push_back(static_cast<float>(std::sqrt(variance)));
  }
}

void AnalysisNotes::clear() {
  const std::scoped_lock lock(mutex_);
  raw_ = {};
  policy_.clear();
  ownership_.clear();
}

void AnalysisNotes::set_root(const net::Prediction& raw, int area, std::span<const go::Move> legal,
                             std::span<float> logits) {
  softmax(logits);
  const std::scoped_lock lock(mutex_);
  raw_ = raw;
  policy_.assign(area + 1, -1);
  for (std::size_t i = 0; i < legal.size(); ++i) policy_[std::min<int>(legal[i], area)] = logits[i];
}

void AnalysisNotes::add_ownership(go::Move first_move, std::span<const float> by_point) {
  const std::scoped_lock lock(mutex_);
  ownership_.resize(go::kNoMove + 1);
  OwnershipSums& seen = ownership_[first_move];
  seen.sums.resize(by_point.size());
  seen.square_sums.resize(by_point.size());
  ++seen.weight;
  for (std::size_t point = 0; point < by_point.size(); ++point) {
    seen.sums[point] += by_point[point];
    seen.square_sums[point] += by_point[point] * by_point[point];
  }
}

void AnalysisNotes::complete(AnalysisReport& report, const ReportOptions& options) const {
  const std::scoped_lock lock(mutex_);
  report.raw = raw_;
  report.policy = policy_;
  for (MoveReport& move : report.moves)
    move.prior = move.move == go::kPass ? policy_.back() : policy_[move.move];
  if (ownership_.empty()) return;
  // The root's own stands in for a move that ends the game, or that only an earlier search tried.
  const auto below = [&](go::Move move) -> const OwnershipSums& {
    return ownership_[ownership_[move].weight > 0 ? move : go::kNoMove];
  };
  if (options.move_ownership) {
    for (MoveReport& move : report.moves) below(move.move).write_to(move.stats);
  }
  if (!options.ownership) return;
  OwnershipSums all;
  all.add(ownership_[go::kNoMove], 1);
  for (const MoveReport& move : report.moves) {
    all.add(below(move.move), static_cast<double>(move.edge_visits));
  }
  all.write_to(report.root);
}

}  // namespace kiai::search
