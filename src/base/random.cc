#include "base/random.h"

#include <numeric>
#include <random>

namespace kiai {

std::uint64_t fresh_seed() {
  std::random_device device;
  const std::uint64_t high = device();
  // 53 bits survive any JSON reader.
  return ((high << 32) | device()) >> 11;
}

int Random::weighted(std::span<const float> weights) {
  float remaining = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0F);
  int chosen = 0;
  for (int i = 0; i < std::ssize(weights) && remaining > 0; ++i) {
    if (weights[i] > 0) chosen = i;
    remaining -= weights[i];
  }
  return chosen;
}

}  // namespace kiai
