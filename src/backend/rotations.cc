#include "backend/rotations.h"

#include <cmath>

namespace kiai::backend {

std::vector<float> rotation_table(const net::Attention& attention) {
  const std::vector<float>& frequencies = attention.frequencies;
  std::vector<float> table;
  table.reserve(go::kMaxArea * frequencies.size());
  for (int y = 0; y < go::kMaxSide; ++y) {
    for (int x = 0; x < go::kMaxSide; ++x) {
      for (std::size_t i = 0; i < frequencies.size(); i += 2) {
        const double angle = double{frequencies[i]} * x + double{frequencies[i + 1]} * y;
        table.push_back(static_cast<float>(std::cos(angle)));
        table.push_back(static_cast<float>(std::sin(angle)));
      }
    }
  }
  return table;
}

}  // namespace kiai::backend
