#include "train/learner/torch/plain_ops.h"

#include <cmath>
#include <vector>

namespace kiai::train {
namespace {

// Reducing in memory order keeps the gradient in that order too.
at::Tensor by_point(const at::Tensor& spatial) {
  return spatial.permute({0, 2, 3, 1}).flatten(1, 2);
}

// [key head][1][point][pair]. They stay in fp32, as bf16 would be off by whole degrees.
at::Tensor rope_angles(const at::Tensor& frequencies, std::int64_t key_heads, std::int64_t height,
                       std::int64_t width) {
  const at::Tensor by_axis = frequencies.view({key_heads, 1, 1, 1, -1, 2});
  const at::Tensor xs = at::arange(width, frequencies.options()).view({1, -1, 1});
  const at::Tensor ys = at::arange(height, frequencies.options()).view({-1, 1, 1});
  return (xs * by_axis.select(5, 0) + ys * by_axis.select(5, 1)).flatten(2, 3);
}

// Turns each adjacent pair in the last dimension.
at::Tensor rotate_pairs(const at::Tensor& x, const at::Tensor& cosines, const at::Tensor& sines) {
  const at::Tensor u = x.slice(4, 0, x.size(4), 2);
  const at::Tensor v = x.slice(4, 1, x.size(4), 2);
  return at::stack({u * cosines - v * sines, u * sines + v * cosines}, 5)
      .flatten(4)
      .to(x.scalar_type());
}

}  // namespace

at::Tensor plain_layer_end(at::Tensor x, const LayerEnd& end, const Boards& boards,
                           const net::NetShape& shape, Pass pass) {
  if (end.norm.mean.defined()) {
    x = normalize(x, boards, end.norm, shape, pass);
  } else if (end.norm.bias.defined()) {
    x.add_(end.norm.bias.view({-1, 1, 1}));
  }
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

at::Tensor plain_rms_norm(const at::Tensor& x, const at::Tensor& gain, bool whole_board,
                          const Boards& boards) {
  const at::Tensor precise = x.to(at::kFloat);
  at::Tensor mean_square = precise.square().mean(1, /*keepdim=*/true);
  if (whole_board) {
    mean_square = mean_square.sum({2, 3}, /*keepdim=*/true) / at_every_point(boards.areas());
  }
  const at::Tensor factor = (mean_square + net::layer::RmsNorm::kEpsilon).rsqrt();
  return (precise * factor * gain.view({-1, 1, 1})).to(x.scalar_type());
}

at::Tensor plain_attention(const at::Tensor& x, const net::layer::Attention& attention,
                           const at::Tensor& frequencies, const Boards& boards) {
  const std::int64_t rows = x.size(0);
  const std::int64_t points = x.size(2) * x.size(3);
  const std::int64_t key_heads = attention.key_heads;
  const std::int64_t key_width = attention.key_width;
  const std::vector<at::Tensor> parts = by_point(x).split_with_sizes(
      {attention.heads * key_width, key_heads * key_width, key_heads * attention.value_width}, 2);
  // [batch][key head][head that it serves, or 1][point][width]
  const auto by_head = [&](const at::Tensor& part, std::int64_t width) {
    return part.reshape({rows, points, key_heads, -1, width}).permute({0, 2, 3, 1, 4});
  };
  at::Tensor queries = by_head(parts[0], key_width) / std::sqrt(attention.key_width);
  at::Tensor keys = by_head(parts[1], key_width);
  if (frequencies.defined()) {
    const at::Tensor angles = rope_angles(frequencies, key_heads, x.size(2), x.size(3));
    const at::Tensor cosines = angles.cos();
    const at::Tensor sines = angles.sin();
    queries = rotate_pairs(queries, cosines, sines);
    keys = rotate_pairs(keys, cosines, sines);
  }

  at::Tensor scores = at::matmul(queries, keys.transpose(3, 4));
  if (boards.are_mixed()) {
    scores = scores.masked_fill(~boards.on_board.reshape({rows, 1, 1, 1, points}), -INFINITY);
  }
  const at::Tensor mixed = at::matmul(scores.softmax(4), by_head(parts[2], attention.value_width));
  return boards.masked(mixed.permute({0, 3, 1, 2, 4})
                           .reshape({rows, x.size(2), x.size(3), -1})
                           .permute({0, 3, 1, 2}));
}

}  // namespace kiai::train
