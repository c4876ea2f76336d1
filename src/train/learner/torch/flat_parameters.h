// A net's parameters as one flat tensor for each group. A small net's step is bound by kernel
// launches, and this way casting, clipping, updating and averaging each cost one or two.
#pragma once

#include <array>
#include <map>
#include <string>

#include "train/learner/parameters.h"
#include "train/learner/torch/aten.h"

namespace kiai::train {

using FlatTensors = std::array<at::Tensor, Parameter::kGroups>;
using NamedTensors = std::map<std::string, at::Tensor>;

inline constexpr std::array kTrainedGroups{Parameter::kTower, Parameter::kWeights,
                                           Parameter::kOffsets};

// Adjacent weights of one shape, as matrices with a row for each output channel.
struct MatrixStack {
  std::int64_t count;
  std::int64_t rows;
  std::int64_t columns;
};

class ParameterLayout {
 public:
  explicit ParameterLayout(const std::vector<Parameter>& parameters);

  // What the tower's flat tensor holds, in order.
  std::vector<MatrixStack> tower_stacks() const;

  // Gathers the tensors named "PREFIX/...". A group that has none stays undefined.
  FlatTensors load(const net::TensorMap& state, const std::string& prefix, at::Device device) const;
  void save(const FlatTensors& flat, const std::string& prefix, net::TensorMap& state) const;

  // Views, through which gradients flow back. Weights come as `compute_type`.
  NamedTensors split(const FlatTensors& flat, at::ScalarType compute_type) const;

 private:
  std::array<std::vector<Parameter>, Parameter::kGroups> groups_;
};

}  // namespace kiai::train
