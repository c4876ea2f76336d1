#include "backend/measure/accuracy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/numeric.h"

namespace kiai::backend {
namespace {

void widen(double& largest, double actual, double expected) {
  const double difference = std::fabs(actual - expected);
  largest = std::isnan(difference) ? std::numeric_limits<double>::infinity()
                                   : std::max(largest, difference);
}

void widen(double& largest, std::span<const float> actual, std::span<const float> expected) {
  for (std::size_t i = 0; i < actual.size(); ++i) widen(largest, actual[i], expected[i]);
}

std::vector<float> ownership_of(std::span<const float> row, const go::Position& position,
                                const net::Codec& codec) {
  std::vector<float> by_point(position.size().area());
  codec.ownership(row, net::Framing::of(position, 0), by_point);
  return by_point;
}

}  // namespace

void add_position(Batch& batch, const go::Position& position, const net::Codec& codec) {
  go::MoveBuffer buffer;
  codec.encode(position, position.legal_moves(buffer), 0, {}, batch.add());
}

OutputRows evaluate_positions(Backend& backend, const NetHandle& net,
                              std::span<const go::Position> positions, const net::Codec& codec,
                              int concurrency) {
  const auto batch = backend.make_batch(
      {positions.front().size(), net->io(), static_cast<int>(positions.size()), concurrency});
  for (const go::Position& position : positions) add_position(*batch, position, codec);
  batch->submit(net);
  batch->wait();
  OutputRows rows;
  for (int i = 0; i < batch->size(); ++i) {
    rows.emplace_back(batch->output(i).begin(), batch->output(i).end());
  }
  return rows;
}

bool Deviation::is_acceptable(const BackendInfo& backend) const {
  return std::max(policy, win_rate) < (backend.is_fp16 ? 1e-2 : 1e-4);
}

std::vector<float> policy_of(std::span<const float> row, const go::Position& position,
                             const net::Codec& codec) {
  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = position.legal_moves(buffer);
  std::vector<float> policy(legal.size());
  codec.policy_logits(row, net::Framing::of(position, 0), 0, legal, policy);
  softmax(policy);
  return policy;
}

Deviation measure_deviation(std::span<const go::Position> positions, const OutputRows& actual,
                            const OutputRows& expected, const net::Codec& codec) {
  Deviation deviation;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const go::Position& position = positions[i];
    const net::Prediction ours = codec.prediction(actual[i], net::Framing::of(position, 0));
    const net::Prediction theirs = codec.prediction(expected[i], net::Framing::of(position, 0));
    widen(deviation.win_rate, ours.value() / 2, theirs.value() / 2);
    widen(deviation.score, ours.score, theirs.score);
    widen(deviation.policy, policy_of(actual[i], position, codec),
          policy_of(expected[i], position, codec));
    widen(deviation.ownership, ownership_of(actual[i], position, codec),
          ownership_of(expected[i], position, codec));
  }
  return deviation;
}

ErrorSpread measure_spread(double Deviation::* kind, std::span<const go::Position> positions,
                           const OutputRows& actual, const OutputRows& expected,
                           const net::Codec& codec) {
  std::vector<double> errors(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    errors[i] = measure_deviation(positions.subspan(i, 1), {actual[i]}, {expected[i]}, codec).*kind;
  }
  std::ranges::sort(errors);
  return {std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size()),
          errors[ceil_div<std::size_t>(99 * errors.size(), 100) - 1]};
}

}  // namespace kiai::backend
