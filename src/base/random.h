// Seeded random streams. The standard distributions differ between libraries, so a seed stored
// with a game would not repeat it elsewhere; these do.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace kiai {

// A bijection in which every input bit affects every output bit (SplitMix64's finaliser).
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The seed of independent stream number `stream` under `seed`.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t stream) {
  return scramble(scramble(seed + 0x9e3779b97f4a7c15) + stream);
}

// A seed from the operating system.
std::uint64_t fresh_seed();

class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  // In [0, bound).
  int below(int bound) { return static_cast<int>(((next() >> 32) * bound) >> 32); }

  // In (0, 1): both logarithms of a Gumbel draw stay finite.
  float uniform() { return (static_cast<float>(next() >> 41) + 0.5F) * 0x1p-23F; }

  bool chance(double probability) { return uniform() < probability; }
  float exponential() { return -std::log(uniform()); }
  float gumbel() { return -std::log(exponential()); }

  float normal() {
    const float radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

  // An index drawn in proportion to `weights`, of which at least one is positive.
  int weighted(std::span<const float> weights);

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[next() % i]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace kiai
