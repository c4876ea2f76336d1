// Turns an op list into the steps of the tower kernel, where it fits.
#pragma once

#include <optional>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/kernels/tower/tower_args.h"

namespace kiai::backend::cuda::tower {

struct Plan {
  template <class Step>
  struct Planned {
    net::TensorId result;
    Step step;
  };

  Layout layout;
  int channels;  // Of the net's widest layer.
  std::vector<Planned<ConvStep>> convs;
  std::vector<Planned<VectorStep>> vector_steps;  // Without their places among the constants.
};

// In INT8 if there are ranges. Empty unless the net is like kiai's own residual nets: convolutions
// of 1x1 or 3x3 with a ReLU, of which two results are needed at a time; board biases that come from
// the globals or from a pool of the layer before; and one spatial output, then one vector.
std::optional<Plan> plan_tower(const net::Graph& graph, const Int8Ranges& ranges);

}  // namespace kiai::backend::cuda::tower
