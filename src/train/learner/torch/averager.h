// The weights that are published: a moving average of the trained ones (EMA), a mean of their
// snapshots (SWA; Izmailov et al., 2018), or a sample of a Gaussian fitted to those (SWAG; Maddox
// et al., 2019).
#pragma once

#include <deque>

#include "base/random.h"
#include "train/learner/torch/flat_parameters.h"
#include "train/recipe/optimizer_params.h"

namespace kiai::train {

class Averager {
 public:
  Averager(const OptimizerParams& params, const ParameterLayout& layout,
           const net::TensorMap& state, at::Device device);

  // Takes in the weights after `step`. True if the running statistics no longer fit the published
  // weights, and must be measured again.
  bool follow(const FlatTensors& current, std::int64_t step, Random& random);
  // Restarts the average from `current`, as after its norms were fitted.
  void restart(const FlatTensors& current);

  const FlatTensors& published() const { return published_; }
  void save(const ParameterLayout& layout, net::TensorMap& state) const;

 private:
  void move_towards(const FlatTensors& current, double share);
  void fit_gaussian(const FlatTensors& current, double share);
  void publish_sample(Random& random);

  OptimizerParams params_;
  FlatTensors published_;
  FlatTensors mean_;  // These three are SWAG's, and empty before its first snapshot.
  FlatTensors variance_;
  std::deque<FlatTensors> deviations_;  // Not saved: they would outweigh the rest of a checkpoint.
};

}  // namespace kiai::train
