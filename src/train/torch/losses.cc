#include "train/torch/losses.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

constexpr double kNextPolicyWeight = 0.15;
constexpr double kSoftPolicyWeight = 1;
constexpr double kShortTermValueWeight = 0.5;
constexpr double kOwnershipWeight = 1.5;
constexpr double kScoreWeight = 0.0015;
constexpr double kScoreHuberPoints = 12;

// [batch][head][class] to [head].
at::Tensor cross_entropies(const at::Tensor& logits, const at::Tensor& targets) {
  return -(logits.log_softmax(2) * targets).sum(2).mean(0);
}

// Of the policy, the opponent's next policy, and the policy's fourth root, which teaches the net
// to rank the moves that it will not play.
at::Tensor policy_losses(const ModelOutputs& outputs, const at::Tensor& grids) {
  static_assert(kSoftPolicyLogit == kNextPolicyLogit + 1 && kSoftPassLogit == kNextPassLogit + 1);
  const at::Tensor points = at::cat({outputs.spatial.narrow(1, native::kPolicyLogit, 1),
                                     outputs.spatial.narrow(1, kNextPolicyLogit, 2)},
                                    1);
  const at::Tensor passes = at::cat({outputs.vector.narrow(1, native::kPassLogit, 1),
                                     outputs.vector.narrow(1, kNextPassLogit, 2)},
                                    1);

  static_assert(Rows::kNextPolicy == Rows::kPolicy + 1);
  const at::Tensor roots = grids.narrow(1, Rows::kPolicy, 2).to(at::kFloat);
  const at::Tensor weights = at::cat({roots.square(), roots.narrow(1, 0, 1).sqrt()}, 1);
  // An unrecorded reply has no weight, and so no loss.
  const at::Tensor targets = weights / weights.sum(2, /*keepdim=*/true).clamp_min(1);
  return cross_entropies(at::cat({points, passes.unsqueeze(2)}, 2), targets);
}

// Of the main value, then the short-term ones.
at::Tensor value_losses(const at::Tensor& vector, const at::Tensor& scalars) {
  const at::Tensor logits =
      at::cat({vector.narrow(1, native::kWinLogit, 3), vector.slice(1, kShortTermValueLogits)}, 1);
  const at::Tensor targets = scalars.narrow(1, Rows::kValues, 3 * Rows::kValueTargets);
  return cross_entropies(logits.view({-1, Rows::kValueTargets, 3}),
                         targets.view({-1, Rows::kValueTargets, 3}));
}

}  // namespace

LossTerms compute_losses(const ModelOutputs& outputs, const TrainingBatch& batch) {
  const std::vector<at::Tensor> policy = policy_losses(outputs, batch.grids).unbind();
  const at::Tensor value = value_losses(outputs.vector, batch.scalars);
  const at::Tensor owners = batch.grids.select(1, Rows::kOwnership).slice(1, 0, -1);
  const at::Tensor is_counted = batch.scalars.select(1, Rows::kIsCounted);
  const at::Tensor ownership =
      at::binary_cross_entropy_with_logits(outputs.spatial.select(1, native::kOwnershipLogit),
                                           owners.to(at::kFloat) / 2, is_counted.unsqueeze(1));
  const at::Tensor score =
      at::huber_loss(outputs.vector.select(1, native::kScore) * native::kScoreScale * is_counted,
                     batch.scalars.select(1, Rows::kScore), at::Reduction::Mean, kScoreHuberPoints);
  return {.total = (policy[0] + value[0])
                       .add(policy[1], kNextPolicyWeight)
                       .add(policy[2], kSoftPolicyWeight)
                       .add(value.slice(0, 1).sum(), kShortTermValueWeight)
                       .add(ownership, kOwnershipWeight)
                       .add(score, kScoreWeight),
          .policy = policy[0],
          .value = value[0]};
}

}  // namespace kiai
