#include "train/learner/torch/losses.h"

#include <algorithm>
#include <variant>

namespace kiai::train {
namespace {

constexpr double kOffBoardLogit = -1e4;  // Finite, as it is multiplied by a target of zero.

// [batch][term][class] to [term].
at::Tensor cross_entropies(const at::Tensor& logits, const at::Tensor& shares) {
  return -(logits.log_softmax(2) * shares).sum(2).mean(0);
}

}  // namespace

LossFunction::LossFunction(const data::RowLayout& layout, at::Device device)
    : targets_(layout.targets) {
  std::vector<float> powers;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (const auto* moves = std::get_if<data::loss::MoveCrossEntropy>(&targets_[i].loss)) {
      move_targets_.push_back(i);
      powers.push_back(moves->power);
    } else if (const auto* shares = std::get_if<data::loss::CrossEntropy>(&targets_[i].loss)) {
      targets_by_classes_[shares->classes].push_back(i);
    } else {
      single_targets_.push_back(i);
    }
  }
  move_powers_ = at::tensor(powers).unsqueeze(1).to(device);

  term_targets_ = move_targets_;
  for (const auto& [classes, indices] : targets_by_classes_) {
    for (const std::size_t i : indices) {
      term_targets_.insert(term_targets_.end(), targets_[i].scalars / classes, i);
    }
  }
  term_targets_.insert(term_targets_.end(), single_targets_.begin(), single_targets_.end());
  std::vector<float> weights;
  weights.reserve(term_targets_.size());
  for (const std::size_t i : term_targets_) weights.push_back(targets_[i].weight);
  term_weights_ = at::tensor(weights).to(device);
}

at::Tensor LossFunction::operator()(const ModelOutputs& outputs, const TrainingBatch& batch) const {
  const Heads heads = split(outputs);
  std::vector<at::Tensor> parts{move_terms(heads, batch)};
  for (const auto& group : targets_by_classes_) {
    parts.push_back(class_terms(group.first, heads, batch));
  }
  for (const std::size_t i : single_targets_) {
    const at::Tensor term = std::holds_alternative<data::loss::ErrorOf>(targets_[i].loss)
                                ? error_term(i, heads, batch)
                                : single_term(targets_[i], heads[i], batch);
    parts.push_back(term.unsqueeze(0));
  }
  const at::Tensor terms = at::cat(parts);
  return at::cat({(terms * term_weights_).sum().unsqueeze(0), terms.detach()});
}

// The policy is the first target.
at::Tensor LossFunction::policy_entropy(const ModelOutputs& outputs,
                                        const TrainingBatch& batch) const {
  const at::Tensor logits = move_logits(split(outputs), batch.boards).narrow(1, 0, 1);
  return cross_entropies(logits, logits.softmax(2));
}

Losses LossFunction::named(const at::Tensor& values) const {
  const float* next = values.data_ptr<float>();
  Losses losses{.total = *next++};
  for (const data::PlacedTarget& target : targets_) losses.by_name.emplace_back(target.name, 0);
  for (const std::size_t i : term_targets_) losses.by_name[i].second += *next++;
  return losses;
}

// Going back, each of the two splits is one kernel; slices would cost several for every head.
LossFunction::Heads LossFunction::split(const ModelOutputs& outputs) const {
  std::vector<std::int64_t> widths;
  for (const data::PlacedTarget& target : targets_) {
    if (target.outputs().vector > 0) widths.push_back(target.outputs().vector);
  }
  const std::vector<at::Tensor> vectors = outputs.vector.split_with_sizes(widths, 1);
  const std::vector<at::Tensor> channels = outputs.spatial.unbind(1);

  Heads heads(targets_.size());
  std::size_t channel = 0;
  std::size_t vector = 0;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (targets_[i].outputs().spatial > 0) heads[i].spatial = channels.at(channel++);
    if (targets_[i].outputs().vector > 0) heads[i].vector = vectors.at(vector++);
  }
  return heads;
}

at::Tensor LossFunction::move_logits(const Heads& heads, const Boards& boards) const {
  std::vector<at::Tensor> points;
  std::vector<at::Tensor> passes;
  for (const std::size_t i : move_targets_) {
    points.push_back(heads[i].spatial);
    passes.push_back(heads[i].vector);
  }
  at::Tensor logits = at::stack(points, 1);
  if (boards.are_mixed()) logits = logits.masked_fill(~boards.on_board.flatten(2), kOffBoardLogit);
  return at::cat({logits, at::stack(passes, 1)}, 2);
}

at::Tensor LossFunction::move_terms(const Heads& heads, const TrainingBatch& batch) const {
  std::vector<at::Tensor> grids;
  grids.reserve(move_targets_.size());
  for (const std::size_t i : move_targets_)
    grids.push_back(batch.grids.select(1, targets_[i].grid));
  const at::Tensor weights = at::stack(grids, 1).to(at::kFloat).pow(move_powers_);
  // A grid of zeros stays zeros, and so has no loss.
  const at::Tensor shares = weights / weights.sum(2, /*keepdim=*/true).clamp_min(1);
  return cross_entropies(move_logits(heads, batch.boards), shares);
}

at::Tensor LossFunction::class_terms(int classes, const Heads& heads,
                                     const TrainingBatch& batch) const {
  std::vector<at::Tensor> logits;
  std::vector<at::Tensor> shares;
  for (const std::size_t i : targets_by_classes_.at(classes)) {
    logits.push_back(heads[i].vector);
    shares.push_back(batch.scalars.narrow(1, targets_[i].first_scalar, targets_[i].scalars));
  }
  return cross_entropies(at::cat(logits, 1).reshape({batch.rows(), -1, classes}),
                         at::cat(shares, 1).reshape({batch.rows(), -1, classes}));
}

// No gradient reaches the other target's output, which would otherwise learn to miss as predicted.
at::Tensor LossFunction::error_term(std::size_t index, const Heads& heads,
                                    const TrainingBatch& batch) const {
  const auto& error = std::get<data::loss::ErrorOf>(targets_[index].loss);
  const auto subject = std::ranges::find(targets_, error.target, &data::PlacedTarget::name);
  const at::Tensor said = heads[subject - targets_.begin()].vector.detach();
  const at::Tensor wanted = batch.scalars.narrow(1, subject->first_scalar, subject->scalars);
  at::Tensor miss;
  at::Tensor is_known;
  if (const auto* huber = std::get_if<data::loss::Huber>(&subject->loss)) {
    miss = said * huber->scale - wanted;
    is_known = batch.scalars.narrow(1, subject->known_scalar, 1);
  } else {
    const at::Tensor excess = said.softmax(1) - wanted;  // Of a win, a loss and a draw.
    miss = excess.narrow(1, 0, 1) - excess.narrow(1, 1, 1);
    is_known = wanted.sum(1, /*keepdim=*/true);
  }
  return at::huber_loss(at::softplus(heads[index].vector) * is_known,
                        miss.abs() * is_known / error.scale, at::Reduction::Mean,
                        data::loss::ErrorOf::kDelta);
}

// Where a row's target is not known it is zero, and so is the output times `is_known`.
at::Tensor LossFunction::single_term(const data::PlacedTarget& target, const Head& head,
                                     const TrainingBatch& batch) {
  const at::Tensor is_known = batch.scalars.narrow(1, target.known_scalar, 1);
  if (const auto* binary = std::get_if<data::loss::PointCrossEntropy>(&target.loss)) {
    const at::Tensor bytes = batch.grids.select(1, target.grid).slice(1, 0, -1);
    // The mean is over each row's own points, whatever the canvas.
    const at::Tensor weights =
        batch.boards.are_mixed()
            ? is_known * bytes.size(1) / batch.boards.areas() * batch.boards.on_board.flatten(1)
            : is_known;
    return at::binary_cross_entropy_with_logits(head.spatial, bytes.to(at::kFloat) / binary->full,
                                                weights);
  }
  const at::Tensor wanted = batch.scalars.narrow(1, target.first_scalar, 1);
  if (const auto* huber = std::get_if<data::loss::Huber>(&target.loss)) {
    return at::huber_loss(head.vector * huber->scale * is_known, wanted, at::Reduction::Mean,
                          huber->delta);
  }
  return at::mse_loss(head.vector.tanh() * is_known, wanted);
}

}  // namespace kiai::train
