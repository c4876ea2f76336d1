#include "train/learner/torch/norms.h"

#include <algorithm>

#include "train/learner/parameters.h"

namespace kiai::train {
namespace {

constexpr double kRenormMostRatio = 3;
constexpr double kRenormMostShift = 4;

at::Tensor spread_of(const at::Tensor& variance) { return (variance + kNormEpsilon).sqrt(); }

// Of equal groups of rows, over the points of their boards.
struct GroupStatistics {
  GroupStatistics(const at::Tensor& x, const Boards& boards, std::int64_t groups) {
    const auto mean_of = [&](const at::Tensor& values) {
      if (!boards.are_mixed()) return values.mean({1}, /*keepdim=*/true, at::kFloat);
      const at::Tensor counts = boards.on_board.view({groups, -1, 1});
      return (values * counts).sum({1}, /*keepdim=*/true, at::kFloat) /
             counts.sum({1}, /*keepdim=*/true);
    };
    const at::Tensor values = x.permute({0, 2, 3, 1}).reshape({groups, -1, x.size(1)});
    mean = mean_of(values);
    centred = values - mean;
    variance = mean_of(centred.square());
  }

  at::Tensor mean;      // [group][1][channel]
  at::Tensor variance;  // Likewise.
  at::Tensor centred;   // [group][row and point][channel]
};

// Batch renormalisation (Ioffe, 2017): r and d make a group's result that of play, as far as their
// limits allow. They carry no gradient, which is still batch norm's.
at::Tensor normalize_groups(const GroupStatistics& groups, const NormTensors& norm,
                            bool renormalizes) {
  const at::Tensor spread = spread_of(groups.variance);
  at::Tensor gain = norm.gain;
  at::Tensor bias = norm.bias;
  if (renormalizes) {
    const at::Tensor running = spread_of(norm.variance);
    const at::Tensor r = (spread.detach() / running).clamp(1 / kRenormMostRatio, kRenormMostRatio);
    const at::Tensor d =
        ((groups.mean.detach() - norm.mean) / running).clamp(-kRenormMostShift, kRenormMostShift);
    bias = bias + gain * d;
    gain = gain * r;
  }
  return at::addcmul(bias, groups.centred, gain / spread);
}

at::Tensor train_in_groups(const at::Tensor& x, const Boards& boards, const NormTensors& norm,
                           std::int64_t group_rows, bool renormalizes, double momentum) {
  std::vector<at::Tensor> results;
  std::vector<at::Tensor> means;
  std::vector<at::Tensor> variances;
  const auto add = [&](std::int64_t begin, std::int64_t end, std::int64_t count) {
    const GroupStatistics groups(x.slice(0, begin, end), boards.slice(begin, end), count);
    results.push_back(normalize_groups(groups, norm, renormalizes)
                          .to(x.dtype())
                          .reshape({-1, x.size(2), x.size(3), x.size(1)}));
    means.push_back(groups.mean.detach());
    variances.push_back(groups.variance.detach());
  };
  const std::int64_t count = x.size(0) / group_rows;
  if (count <= 1 || x.size(0) % group_rows == 0) {
    add(0, x.size(0), std::max<std::int64_t>(count, 1));
  } else {
    // Rows left over join the last group, as a few alone would have wild statistics.
    const std::int64_t last = (count - 1) * group_rows;
    add(0, last, count - 1);
    add(last, x.size(0), 1);
  }
  norm.mean.lerp_(at::cat(means).flatten(0, 1).mean(0), momentum);
  norm.variance.lerp_(at::cat(variances).flatten(0, 1).mean(0), momentum);
  return (results.size() == 1 ? results.front() : at::cat(results)).permute({0, 3, 1, 2});
}

void fit(const at::Tensor& x, const Boards& boards, const NormTensors& norm) {
  const GroupStatistics batch(x, boards, 1);
  const at::Tensor scale = norm.gain / spread_of(norm.variance);
  norm.bias.add_(scale * (batch.mean.flatten() - norm.mean));
  norm.mean.copy_(batch.mean.flatten());
  norm.variance.copy_(batch.variance.flatten());
  norm.gain.copy_(scale * spread_of(norm.variance));
}

}  // namespace

at::Tensor normalize(const at::Tensor& x, const Boards& boards, const NormTensors& norm,
                     const net::NetShape& shape, Pass pass) {
  using enum Pass::Kind;
  if (pass.kind == kTrain && shape.norm != net::NetShape::Norm::kBatch) {
    return train_in_groups(x, boards, norm, shape.ghost_rows,
                           shape.norm == net::NetShape::Norm::kRenorm, pass.momentum);
  }
  const bool uses_batch = pass.kind == kTrain || pass.kind == kMeasure;
  if (uses_batch && boards.are_mixed()) {
    return train_in_groups(x, boards, norm, x.size(0), /*renormalizes=*/false, pass.momentum);
  }
  if (pass.kind == kFit) fit(x, boards, norm);
  return at::batch_norm(x, norm.gain, norm.bias, norm.mean, norm.variance, uses_batch,
                        pass.momentum, kNormEpsilon, /*cudnn_enabled=*/true);
}

}  // namespace kiai::train
