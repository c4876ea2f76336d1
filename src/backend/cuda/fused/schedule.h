// Groups a graph's ops into kernel launches, and gives its tensors their places. It needs no card,
// and depends on neither the board nor the batch.
#pragma once

#include <variant>
#include <vector>

#include "net/graph.h"

namespace kiai::cuda::fused {

// Ops are named by the tensors that they make.

// Ops that make vectors. A whole-board RmsNorm stands for the number that it divides by.
struct BoardStage {
  static constexpr TensorId kReceive = kPlanesTensor;
  static constexpr TensorId kSend = kNoTensor;

  std::vector<TensorId> steps;
};

// A spatial Conv, with the Multiply and then the Affine that follow it, if there are any.
struct ConvStage {
  TensorId conv = kNoTensor;
  TensorId gate = kNoTensor;    // What the Multiply's other operand is.
  TensorId output = kNoTensor;  // The Conv or the Multiply; none if only the Affine reads it.
  TensorId normed = kNoTensor;
};

// Any other spatial op.
struct LoneStage {
  TensorId op = kNoTensor;
};

using Stage = std::variant<BoardStage, ConvStage, LoneStage>;

struct Schedule {
  explicit Schedule(const Graph& graph);

  std::vector<Stage> stages;
  // By tensor. Spatial tensors share planes when their lives do not overlap.
  std::vector<int> first_plane;
  std::vector<int> first_float;
  int planes = 0;
  int floats = 0;
  int gap = 0;  // The zero cells that the widest kernel needs between boards.
};

}  // namespace kiai::cuda::fused
