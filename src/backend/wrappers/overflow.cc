#include "backend/wrappers/overflow.h"

#include <cmath>

namespace kiai::backend {

void require_no_overflow(const Batch& batch) {
  // Scores are scaled and then squared. A trained net stays below a few thousand.
  constexpr float kLargestOutput = 1e15F;
  int faults = 0;
  for (int row = 0; row < batch.size(); ++row) {
    for (const float value : batch.output(row)) {
      faults |= static_cast<int>(!(std::fabs(value) <= kLargestOutput));
    }
  }
  if (faults == 0) return;
  throw Error(
      "the net's outputs overflow, so it cannot play; its weights are damaged or have diverged. "
      "Use "
      "another net");
}

}  // namespace kiai::backend
