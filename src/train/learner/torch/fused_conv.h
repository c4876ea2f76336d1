// The convolutions of train/learner/cuda, forward and back, outside LibTorch's automatic gradients.
// Weights are [out][ky][kx][in].
#pragma once

#include "train/learner/cuda/conv_args.h"
#include "train/learner/torch/aten.h"

namespace kiai::train {

// A convolution's result, before its norm.
struct Convolved {
  at::Tensor sums;

  // The rest is there only if a kernel of ours made the sums. That kernel also does the norm's
  // backward pass, so the gradient that it gets for `sums` is the one of the norm's result.
  at::Tensor partial_sums;    // For the norm's statistics.
  at::Tensor terms;           // The norm fills these in, in both passes. See step::Term.
  bool ended_at_end = false;  // It wrote the batch's last cells last, so those are in the cache.

  bool is_ours() const { return terms.defined(); }
};

// Whether the card that holds these weights has a kernel for them.
bool has_fused_conv(const at::Tensor& weight);

// What the backward pass needs.
struct ConvRecord {
  at::Tensor weight;
  at::Tensor backward_weight;  // As the kernel reads it.
  at::Tensor input;
  at::Tensor sums;
  at::Tensor terms;
};

// Fills `input` as `before` says, and convolves it.
std::pair<Convolved, ConvRecord> end_and_convolve(const step::LayerArgs& before,
                                                  const at::Tensor& input, const at::Tensor& weight,
                                                  bool starts_at_end);

struct ConvGradients {
  at::Tensor of_weight;
  at::Tensor partial_sums;  // For the norm before.
};

// `gradient` is that of the norm's result. Writes `before.passed_gradient`.
ConvGradients convolve_back(const ConvRecord& record, const at::Tensor& gradient,
                            const step::LayerGradientArgs& before);

}  // namespace kiai::train
