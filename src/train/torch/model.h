#pragma once

#include "train/torch/flat_parameters.h"

namespace kiai {

// In fp32, with the auxiliary outputs of train/parameters.h.
struct ModelOutputs {
  at::Tensor spatial;  // [batch][output][point]
  at::Tensor vector;   // [batch][output]
};

// `planes` is [batch][height][width][plane] and `globals` [batch][global], both of the weights'
// type. In training, batch norm uses the batch's statistics and updates the running ones.
ModelOutputs run_model(NetShape shape, const NamedTensors& parameters, const at::Tensor& planes,
                       const at::Tensor& globals, bool training);

// Row w holds the planes of input word w.
at::Tensor plane_table(const at::TensorOptions& options);

}  // namespace kiai
