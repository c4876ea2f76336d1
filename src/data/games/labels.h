// What a teacher says of a game's positions, beside the policy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/io/bytes.h"
#include "base/io/sha256.h"

namespace kiai::data {

// Each list has an entry for every turn with a policy, or is empty if the teacher cannot tell.
struct Labels {
  // The mover's. The rest is the chance of a draw or of no result.
  struct Chances {
    float win;
    float loss;

    bool operator==(const Chances&) const = default;
  };

  // The mover's, as in net::Prediction.
  struct Points {
    float score;
    float lead;

    bool operator==(const Points&) const = default;
  };

  // Ownership is most of a chunk, and finer steps would only store the teacher's noise.
  static constexpr int kFullyOwned = 64;
  static constexpr float kMostPoints = 10'000;

  Digest teacher{};
  std::vector<Chances> chances;
  std::vector<Points> points;
  std::vector<std::uint8_t> ownership;  // [turn][point], from 0 for White to kFullyOwned for Black.

  bool operator==(const Labels&) const = default;
};

void append_labels(std::string& out, const Labels& labels);

// For so many turns on a board of that area. Throws if a number is out of its range.
Labels read_labels(ByteReader& reader, std::size_t turns, int area);

}  // namespace kiai::data
