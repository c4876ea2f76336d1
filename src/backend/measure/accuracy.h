// Measures how far one back end's answers are from another's. Nets are kiai's own unless a codec
// says otherwise.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.h"
#include "go/rules/position.h"
#include "net/inputs/native_codec.h"

namespace kiai::backend {

// Encodes `position` without turning it, and appends it to `batch`.
void add_position(Batch& batch, const go::Position& position,
                  const net::Codec& codec = *net::native::codec());

// The output rows of `positions`, which share one size, from a single batch. See BatchShape for
// `concurrency`.
using OutputRows = std::vector<std::vector<float>>;
OutputRows evaluate_positions(Backend& backend, const NetHandle& net,
                              std::span<const go::Position> positions,
                              const net::Codec& codec = *net::native::codec(), int concurrency = 1);

// Largest absolute differences. Infinite if either side holds a NaN.
struct Deviation {
  double policy = 0;    // In a probability over the legal moves.
  double win_rate = 0;  // On a scale of 0 to 1.
  double score = 0;     // In points.
  double ownership = 0;

  // Policy and win rate within 1e-4 for fp32, or 1e-2 for fp16.
  bool is_acceptable(const BackendInfo& backend) const;
};

Deviation measure_deviation(std::span<const go::Position> positions, const OutputRows& actual,
                            const OutputRows& expected,
                            const net::Codec& codec = *net::native::codec());

// Of one kind of deviation, taken position by position.
struct ErrorSpread {
  double mean = 0;
  double percentile_99 = 0;
};

ErrorSpread measure_spread(double Deviation::* kind, std::span<const go::Position> positions,
                           const OutputRows& actual, const OutputRows& expected,
                           const net::Codec& codec);

// A softmax of the policy logits over the legal moves.
std::vector<float> policy_of(std::span<const float> row, const go::Position& position,
                             const net::Codec& codec = *net::native::codec());

}  // namespace kiai::backend
