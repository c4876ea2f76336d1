#include "backend/accuracy.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/numeric.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

void widen(double& largest, double actual, double expected) {
  const double difference = std::fabs(actual - expected);
  largest = std::isnan(difference) ? std::numeric_limits<double>::infinity()
                                   : std::max(largest, difference);
}

}  // namespace

void add_position(Batch& batch, const Position& position) {
  MoveBuffer buffer;
  native::encode(position, position.legal_moves(buffer), 0, batch.add());
}

OutputRows evaluate_positions(Backend& backend, const NetHandle& net,
                              std::span<const Position> positions) {
  const auto batch =
      backend.make_batch({positions.front().size(), net->io(), static_cast<int>(positions.size())});
  for (const Position& position : positions) add_position(*batch, position);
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

std::vector<float> policy_of(const native::Output& output, std::span<const Move> legal) {
  std::vector<float> policy;
  for (const Move move : legal) policy.push_back(output.policy_logit(move));
  softmax(policy);
  return policy;
}

Deviation measure_deviation(std::span<const Position> positions, const OutputRows& actual,
                            const OutputRows& expected) {
  Deviation deviation;
  MoveBuffer buffer;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Board& board = positions[i].board();
    const native::Output ours(actual[i], board.geometry(), 0);
    const native::Output theirs(expected[i], board.geometry(), 0);
    widen(deviation.win_rate, ours.value() / 2, theirs.value() / 2);
    widen(deviation.score, ours.score(), theirs.score());
    for (Point point = 0; point < board.area(); ++point) {
      widen(deviation.ownership, ours.ownership(point), theirs.ownership(point));
    }
    const std::span<const Move> legal = positions[i].legal_moves(buffer);
    const std::vector<float> our_policy = policy_of(ours, legal);
    const std::vector<float> their_policy = policy_of(theirs, legal);
    for (std::size_t move = 0; move < legal.size(); ++move) {
      widen(deviation.policy, our_policy[move], their_policy[move]);
    }
  }
  return deviation;
}

}  // namespace kiai
