#include "train/learner/torch/plain_ops.h"

namespace kiai::train {
namespace {

// Reducing in memory order keeps the gradient in that order too.
at::Tensor by_point(const at::Tensor& spatial) {
  return spatial.permute({0, 2, 3, 1}).flatten(1, 2);
}

}  // namespace

at::Tensor plain_layer_end(at::Tensor x, const LayerEnd& end, const Boards& boards,
                           const net::NetShape& shape, Pass pass) {
  x = end.norm.mean.defined() ? normalize(x, boards, end.norm, shape, pass)
                              : x.add_(end.norm.bias.view({-1, 1, 1}));
  if (end.board_bias.defined()) x.add_(at_every_point(end.board_bias));
  if (end.skip.defined()) x.add_(end.skip);
  return boards.masked(end.has_relu ? x.relu_() : x);
}

at::Tensor plain_pool(const at::Tensor& x, const Boards& boards) {
  at::Tensor points = by_point(x);
  const at::Tensor mean = by_point(boards.masked(x)).sum(1) / boards.areas();
  if (boards.are_mixed()) points = points.masked_fill(~by_point(boards.on_board), -INFINITY);
  return at::cat({mean, mean * boards.size_factors(), std::get<0>(points.max(1)).to(at::kFloat)},
                 1);
}

}  // namespace kiai::train
