#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "train/checkpoint/checkpoint.h"
#include "train/learner/learner.h"

namespace kiai::train {

// The live line of a training run. Rates cover the last few seconds.
class ProgressLine {
 public:
  explicit ProgressLine(const RunState& start) : marks_{mark_of(start), mark_of(start)} {}

  // Cheap to call often: it redraws four times a second.
  void update(const RunState& run, const Losses& losses, std::string_view comparison);

 private:
  struct Mark {
    double seconds;
    std::int64_t evaluations;
    std::int64_t samples;
  };

  static Mark mark_of(const RunState& run) { return {run.seconds, run.evaluations, run.samples}; }

  std::array<Mark, 2> marks_;  // The older first.
  double drawn_at_ = 0;
};

}  // namespace kiai::train
