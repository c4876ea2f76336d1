#include "data/replay/replay_memory.h"

#include <cmath>

namespace kiai::data {

std::int64_t window_size(std::int64_t total, std::int64_t start) {
  if (total <= start) return total;
  constexpr double kExponent = 0.65;
  constexpr double kSlopeAtStart = 0.4;
  const double growth =
      std::pow(static_cast<double>(total) / static_cast<double>(start), kExponent);
  return std::llround(static_cast<double>(start) * (1 + kSlopeAtStart * (growth - 1) / kExponent));
}

}  // namespace kiai::data
