// Groups a graph's ops into kernel launches, and gives its tensors their places. It needs no card,
// and depends on neither the board nor the batch.
#pragma once

#include <variant>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/fused/chains.h"

namespace kiai::backend::cuda::fused {

// Ops are named by the tensors that they make.

// Ops that make vectors. A whole-board RmsNorm stands for the number that it divides by.
struct BoardStage {
  static constexpr net::TensorId kReceive = net::kPlanesTensor;
  static constexpr net::TensorId kSend = net::kNoTensor;

  std::vector<net::TensorId> steps;
};

// A spatial Conv, with the Multiply and then the Affine that follow it, if there are any.
struct ConvStage {
  net::TensorId conv = net::kNoTensor;
  net::TensorId gate = net::kNoTensor;  // The Multiply's other operand.
  net::TensorId norm = net::kNoTensor;
  bool reads_int8 = false;

  // What it stores, which is only what some other stage reads.
  net::TensorId output = net::kNoTensor;  // The Conv or the Multiply.
  net::TensorId normed = net::kNoTensor;
  net::TensorId int8 = net::kNoTensor;  // The last tensor that it makes.
};

// The Attention between two chains.
struct ChainAttentionStage {
  net::TensorId op = net::kNoTensor;
};

// Any other spatial op.
struct LoneStage {
  net::TensorId op = net::kNoTensor;
};

using Stage = std::variant<BoardStage, ConvStage, ChainStage, ChainAttentionStage, LoneStage>;

struct Schedule {
  explicit Schedule(const net::Graph& graph, const Int8Ranges& ranges = {});

  std::vector<Stage> stages;
  // By tensor, or -1. Spatial tensors but the input share planes when their lives do not overlap.
  std::vector<int> first_plane;
  std::vector<int> first_int8_plane;
  std::vector<int> first_float;
  int planes = 0;
  int floats = 0;
  // What every tensor is multiplied by, so that large values stay within fp16. The inputs and the
  // biases take it on, and the outputs lose it.
  float scale = 1;
  // The zero cells that the widest kernel needs between boards. The input planes have their own
  // strip if only Convs read them, so that a 5x5 stem does not widen the border of every layer.
  int gap = 0;
  int input_gap = 0;
  std::vector<bool> reads_int8;  // By Conv.
};

}  // namespace kiai::backend::cuda::fused
