#include "train/learner/torch/losses.h"
#include "net/inputs/native_codec.h"

namespace kiai::train {
namespace {

constexpr double kScoreHuberPoints = 12;
constexpr double kOffBoardLogit = -1e4;  // Finite, as it is multiplied by a target of zero.

// [batch][head][class] to [head].
at::Tensor cross_entropies(const at::Tensor& logits, const at::Tensor& targets) {
  return -(logits.log_softmax(2) * targets).sum(2).mean(0);
}

// A policy that was not recorded has no weight, and so no loss.
at::Tensor as_shares(const at::Tensor& weights) {
  return weights / weights.sum(2, /*keepdim=*/true).clamp_min(1);
}

// Of the policy, the opponent's next policy, and the policy's fourth root, which teaches the net
// to rank the moves that it will not play.
at::Tensor policy_losses(const ModelOutputs& outputs, const TrainingBatch& batch) {
  static_assert(kSoftPolicyLogit == kNextPolicyLogit + 1 && kSoftPassLogit == kNextPassLogit + 1);
  const at::Tensor points = at::cat({outputs.spatial.narrow(1, net::native::kPolicyLogit, 1),
                                     outputs.spatial.narrow(1, kNextPolicyLogit, 2)},
                                    1);
  if (batch.boards.are_mixed())
    points.masked_fill_(~batch.boards.on_board.flatten(2), kOffBoardLogit);
  const at::Tensor passes = at::cat({outputs.vector.narrow(1, net::native::kPassLogit, 1),
                                     outputs.vector.narrow(1, kNextPassLogit, 2)},
                                    1);

  static_assert(data::Rows::kNextPolicy == data::Rows::kPolicy + 1);
  const at::Tensor roots = batch.grids.narrow(1, data::Rows::kPolicy, 2).to(at::kFloat);
  const at::Tensor weights = at::cat({roots.square(), roots.narrow(1, 0, 1).sqrt()}, 1);
  return cross_entropies(at::cat({points, passes.unsqueeze(2)}, 2), as_shares(weights));
}

// A row's main value target is half the result. It is linear in that share, so any other follows.
at::Tensor with_search_share(const at::Tensor& targets, const at::Tensor& result, double share) {
  if (share == 0.5) return targets;
  const at::Tensor outcome = at::stack({result > 0, result < 0, result == 0}, 1).to(at::kFloat);
  return at::cat({outcome.lerp(targets.narrow(1, 0, 3), 2 * share), targets.slice(1, 3)}, 1);
}

// Of the main value, then the short-term ones.
at::Tensor value_losses(const at::Tensor& vector, const at::Tensor& scalars, double search_share) {
  const at::Tensor logits = at::cat(
      {vector.narrow(1, net::native::kWinLogit, 3), vector.slice(1, kShortTermValueLogits)}, 1);
  const at::Tensor targets =
      with_search_share(scalars.narrow(1, data::Rows::kValues, 3 * data::Rows::kValueTargets),
                        scalars.select(1, data::Rows::kResult), search_share);
  return cross_entropies(logits.view({-1, data::Rows::kValueTargets, 3}),
                         targets.view({-1, data::Rows::kValueTargets, 3}));
}

// The mean over each row's own points.
at::Tensor ownership_loss(const ModelOutputs& outputs, const TrainingBatch& batch) {
  const at::Tensor owners = batch.grids.select(1, data::Rows::kOwnership).slice(1, 0, -1);
  at::Tensor weights = batch.scalars.narrow(1, data::Rows::kIsCounted, 1);
  if (batch.boards.are_mixed()) {
    weights = weights * owners.size(1) / batch.boards.areas() * batch.boards.on_board.flatten(1);
  }
  return at::binary_cross_entropy_with_logits(
      outputs.spatial.select(1, net::native::kOwnershipLogit), owners.to(at::kFloat) / 2, weights);
}

LossTerms kiai_losses(const ModelOutputs& outputs, const TrainingBatch& batch,
                      const TargetParams& targets) {
  const std::vector<at::Tensor> policy = policy_losses(outputs, batch).unbind();
  const at::Tensor value = value_losses(outputs.vector, batch.scalars, targets.search_value_share);
  const at::Tensor is_counted = batch.scalars.select(1, data::Rows::kIsCounted);
  const at::Tensor score = at::huber_loss(
      outputs.vector.select(1, net::native::kScore) * net::native::kScoreScale * is_counted,
      batch.scalars.select(1, data::Rows::kScore), at::Reduction::Mean, kScoreHuberPoints);
  return {.total = (policy[0] + value[0])
                       .add(policy[1], targets.next_policy_weight)
                       .add(policy[2], targets.soft_policy_weight)
                       .add(value.slice(0, 1).sum(), targets.short_value_weight)
                       .add(ownership_loss(outputs, batch), targets.ownership_weight)
                       .add(score, targets.score_weight),
          .policy = policy[0],
          .value = value[0]};
}

// The policy's cross-entropy, and the squared error of tanh(value) against the result.
LossTerms leela_losses(const ModelOutputs& outputs, const TrainingBatch& batch) {
  const at::Tensor logits =
      at::cat({outputs.spatial, outputs.vector.narrow(1, 0, 1).unsqueeze(1)}, 2);
  const at::Tensor weights = batch.grids.narrow(1, data::Rows::kPolicy, 1).to(at::kFloat).square();
  const at::Tensor policy = cross_entropies(logits, as_shares(weights))[0];
  const at::Tensor value = at::mse_loss(outputs.vector.select(1, 1).tanh(),
                                        batch.scalars.select(1, data::Rows::kResult));
  return {policy + value, policy, value};
}

}  // namespace

LossTerms compute_losses(const ModelOutputs& outputs, const TrainingBatch& batch,
                         net::NetShape::Family family, const TargetParams& targets) {
  return family == net::NetShape::Family::kKiai ? kiai_losses(outputs, batch, targets)
                                                : leela_losses(outputs, batch);
}

}  // namespace kiai::train
