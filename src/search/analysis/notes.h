// What a deep search's evaluations say beyond what its tree keeps: the net's whole prediction for
// the root, and the ownership seen below each of the root's moves. Any thread may use it.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "search/analysis/report.h"

namespace kiai::search {

class AnalysisNotes {
 public:
  void clear();

  // `logits` are for `legal`, every legal move.
  void set_root(const net::Prediction& raw, int area, std::span<const go::Move> legal,
                std::span<float> logits);
  // From the view of the root's player. `first_move` is kNoMove for the root itself.
  void add_ownership(go::Move first_move, std::span<const float> by_point);

  // Sets `raw`, `policy` and the priors, and the ownership that `options` ask for and there is.
  void complete(AnalysisReport& report, const ReportOptions& options) const;

 private:
  struct OwnershipSums {
    double weight = 0;
    std::vector<double> sums;
    std::vector<double> square_sums;

    void add(const OwnershipSums& other, double as_weight);
    void write_to(NodeStats& stats) const;
  };

  mutable std::mutex mutex_;
  net::Prediction raw_;
  std::vector<float> policy_;
  std::vector<OwnershipSums> ownership_;  // By first move.
};

}  // namespace kiai::search
