#pragma once

#include "train/learner/torch/flat_parameters.h"
#include "train/learner/torch/norms.h"

namespace kiai::train {

// In fp32, with the auxiliary outputs of train/learner/parameters.h. Leela Zero's family has the
// policy for its one spatial output, and the pass and the value in its vector.
struct ModelOutputs {
  at::Tensor spatial;  // [batch][output][point]
  at::Tensor vector;   // [batch][output]
};

// `planes` is [batch][height][width][plane], of the weights' type, and `globals` [batch][global].
ModelOutputs run_model(const net::NetShape& shape, const NamedTensors& parameters,
                       const at::Tensor& planes, const at::Tensor& globals, const Boards& boards,
                       Pass pass);

// Row w holds the planes of input word w.
at::Tensor plane_table(int planes, const at::TensorOptions& options);

}  // namespace kiai::train
