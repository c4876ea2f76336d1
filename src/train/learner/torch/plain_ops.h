// What lies between a net's convolutions, in LibTorch's own operations. Spatial tensors are
// [batch][channel][height][width], with the channels adjacent in memory.
#pragma once

#include "net/model/model.h"
#include "train/learner/torch/norms.h"

namespace kiai::train {

// What follows a convolution: relu(norm(x) + board_bias + skip), and zero off the board. Any tensor
// may be undefined; without its mean, the norm is only its bias.
struct LayerEnd {
  NormTensors norm;
  at::Tensor board_bias;  // [batch][channel]
  at::Tensor skip;
  bool has_relu = false;
};

inline at::Tensor at_every_point(const at::Tensor& vector) {
  return vector.unsqueeze(2).unsqueeze(3);
}

// May overwrite `x`.
at::Tensor plain_layer_end(at::Tensor x, const LayerEnd& end, const Boards& boards,
                           const net::NetShape& shape, Pass pass);

// As the op list's Pool, in fp32.
at::Tensor plain_pool(const at::Tensor& x, const Boards& boards);

// As the op list's RmsNorm, without a bias or an activation.
at::Tensor plain_rms_norm(const at::Tensor& x, const at::Tensor& gain, bool whole_board,
                          const Boards& boards);

// As the op list's Attention. Without RoPE, `frequencies` is undefined.
at::Tensor plain_attention(const at::Tensor& x, const net::layer::Attention& attention,
                           const at::Tensor& frequencies, const Boards& boards);

}  // namespace kiai::train
