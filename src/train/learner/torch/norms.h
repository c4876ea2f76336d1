// Batch norm and its variants. All keep the same numbers, and in play all compute
// gain (x - mean) / sqrt(variance + epsilon) + bias.
#pragma once

#include <cstdint>

#include "net/model/net_shape.h"
#include "train/learner/torch/boards.h"

namespace kiai::train {

// What a forward pass does with the running statistics.
struct Pass {
  enum class Kind : std::uint8_t {
    kPlay,     // Uses them.
    kTrain,    // Uses the batch's, as the shape's norm does, and moves towards those.
    kMeasure,  // The same, as plain batch norm does.
    kFit,      // Takes the batch's, and changes gains and biases so that play stays the same.
  };

  Kind kind;
  double momentum = 0.1;  // The batch's share in the new statistics.
  bool is_fused = false;  // Training takes fused_ops.h where it can.
};

// By channel, in fp32.
struct NormTensors {
  at::Tensor gain;
  at::Tensor bias;
  at::Tensor mean;
  at::Tensor variance;
};

// `x` is [batch][channel][height][width].
at::Tensor normalize(const at::Tensor& x, const Boards& boards, const NormTensors& norm,
                     const net::NetShape& shape, Pass pass);

}  // namespace kiai::train
