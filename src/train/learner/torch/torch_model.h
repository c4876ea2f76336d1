// The forward pass: every layer of net/model/model.h, in LibTorch.
#pragma once

#include <map>
#include <vector>

#include "net/model/architecture.h"
#include "train/learner/torch/flat_parameters.h"
#include "train/learner/torch/norms.h"

namespace kiai::train {

// In fp32, with the auxiliary channels last. If a model gives only vectors, as Leela Zero's does,
// their first number for each point counts as its one spatial output.
struct ModelOutputs {
  at::Tensor spatial;  // [batch][output][point]
  at::Tensor vector;   // [batch][output]
};

class TorchModel {
 public:
  // On `device`, a run copies nothing from the host, so that it can be recorded.
  TorchModel(net::NetShape shape, net::Model model, at::Device device);

  const net::Model& model() const { return model_; }

  // `planes` is [batch][height][width][plane], of the weights' type, and `globals` [batch][global].
  ModelOutputs run(const NamedTensors& parameters, const at::Tensor& planes,
                   const at::Tensor& globals, const Boards& boards, Pass pass) const;

 private:
  net::NetShape shape_;
  net::Model model_;
  std::map<net::TensorId, at::Tensor> wirings_;  // Each Wiring's matrix, by its result.
  // For each tensor, the layers that are normalised convolutions of all its channels, in order.
  std::vector<std::vector<int>> conv_readers_;
};

}  // namespace kiai::train
