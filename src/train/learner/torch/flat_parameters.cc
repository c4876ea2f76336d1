#include "train/learner/torch/flat_parameters.h"

#include <algorithm>
#include <tuple>

namespace kiai::train {

ParameterLayout::ParameterLayout(const std::vector<Parameter>& parameters) {
  for (const Parameter& parameter : parameters) {
    groups_[parameter.group].push_back(parameter);
  }
  std::ranges::sort(groups_[Parameter::kTower], {}, [](const Parameter& parameter) {
    return std::tie(parameter.shape, parameter.name);
  });
}

std::vector<MatrixStack> ParameterLayout::tower_stacks() const {
  std::vector<MatrixStack> stacks;
  for (const Parameter& parameter : groups_[Parameter::kTower]) {
    const std::int64_t rows = parameter.shape.front();
    const std::int64_t columns = parameter.size() / rows;
    if (stacks.empty() || stacks.back().rows != rows || stacks.back().columns != columns) {
      stacks.push_back({0, rows, columns});
    }
    ++stacks.back().count;
  }
  return stacks;
}

FlatTensors ParameterLayout::load(const net::TensorMap& state, const std::string& prefix,
                                  at::Device device) const {
  FlatTensors flat;
  for (int group = 0; group < Parameter::kGroups; ++group) {
    std::vector<float> values;
    for (const Parameter& parameter : groups_[group]) {
      const auto found = state.find(prefix + "/" + parameter.name);
      if (found == state.end()) continue;
      values.insert(values.end(), found->second.values.begin(), found->second.values.end());
    }
    if (!values.empty()) flat[group] = at::tensor(values).to(device);
  }
  return flat;
}

void ParameterLayout::save(const FlatTensors& flat, const std::string& prefix,
                           net::TensorMap& state) const {
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (!flat[group].defined()) continue;
    const at::Tensor host = flat[group].detach().cpu();
    const float* next = host.data_ptr<float>();
    for (const Parameter& parameter : groups_[group]) {
      state[prefix + "/" + parameter.name] = {parameter.shape, {next, next + parameter.size()}};
      next += parameter.size();
    }
  }
}

NamedTensors ParameterLayout::split(const FlatTensors& flat, at::ScalarType compute_type) const {
  NamedTensors named;
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (groups_[group].empty()) continue;
    std::vector<std::int64_t> sizes;
    sizes.reserve(groups_[group].size());
    for (const Parameter& parameter : groups_[group]) sizes.push_back(parameter.size());
    const bool is_weight = group == Parameter::kTower || group == Parameter::kWeights;
    const std::vector<at::Tensor> parts =
        (is_weight ? flat[group].to(compute_type) : flat[group]).split_with_sizes(sizes);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Parameter& parameter = groups_[group][i];
      // Batch norm updates its statistics in place, which autograd must not trace to the whole.
      named[parameter.name] = group == Parameter::kStatistics ? parts[i].variable_data()
                                                              : parts[i].view(parameter.shape);
    }
  }
  return named;
}

}  // namespace kiai::train
