#include "train/parameters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "net/lowering.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

// Training never comes back from here, so such a state must not replace a sound checkpoint.
constexpr float kExplodedWeight = 1000;

// Walks the architecture with channel counts for tensors.
struct ParameterLister {
  std::vector<Parameter> parameters;

  int apply(const Layer& layer, int in_channels, std::optional<int> /*board_bias*/,
            std::optional<int> /*skip*/) {
    const std::int64_t out = layer.out_channels;
    const auto fan_in = static_cast<float>(layer.kernel * layer.kernel * in_channels);
    const float gain = layer.has_relu() ? 2.0F : layer.role == Layer::Role::kOutput ? 0.0F : 0.1F;
    parameters.push_back(
        {layer.name + ".weight",
         layer.role == Layer::Role::kTower ? Parameter::kTower : Parameter::kWeights,
         {out, layer.kernel, layer.kernel, in_channels},
         0,
         std::sqrt(gain / fan_in)});
    parameters.push_back({layer.name + ".bias", Parameter::kOffsets, {out}});
    if (layer.is_normalized()) {
      parameters.push_back({layer.name + ".gain", Parameter::kOffsets, {out}, 1});
      parameters.push_back({layer.name + ".mean", Parameter::kStatistics, {out}});
      parameters.push_back({layer.name + ".variance", Parameter::kStatistics, {out}, 1});
    }
    return layer.out_channels;
  }

  static int pool(int channels) { return 3 * channels; }
};

std::vector<std::string> tensor_names(const Parameter& parameter) {
  std::vector<std::string> names{"current/" + parameter.name, "average/" + parameter.name};
  if (parameter.group == Parameter::kStatistics) return names;
  names.push_back("momentum/" + parameter.name);
  if (parameter.group != Parameter::kTower) names.push_back("variance/" + parameter.name);
  return names;
}

}  // namespace

std::int64_t Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::vector<Parameter> list_parameters(NetShape shape) {
  ParameterLister lister;
  build_architecture<ParameterLister, int>(lister, shape, native::kPlanes, native::kGlobals,
                                           kTrainedSpatialOutputs, kTrainedVectorOutputs);
  return lister.parameters;
}

TensorMap initial_state(NetShape shape, std::uint64_t seed) {
  Random random(seed);
  TensorMap state;
  for (const Parameter& parameter : list_parameters(shape)) {
    StoredTensor tensor{parameter.shape, std::vector<float>(parameter.size())};
    for (const std::string& name : tensor_names(parameter)) state[name] = tensor;
    for (float& value : tensor.values) {
      value = parameter.initial_mean + parameter.initial_spread * random.normal();
    }
    state["current/" + parameter.name] = state["average/" + parameter.name] = tensor;
  }
  return state;
}

void validate_state(NetShape shape, const TensorMap& state) {
  std::size_t expected = 0;
  for (const Parameter& parameter : list_parameters(shape)) {
    for (const std::string& name : tensor_names(parameter)) {
      const auto found = state.find(name);
      if (found == state.end() || found->second.shape != parameter.shape) {
        throw Error(fmt::format("the tensor {} is missing or has the wrong shape", name));
      }
      const bool is_learned =
          parameter.group != Parameter::kStatistics && name.starts_with("current/");
      const float limit = is_learned ? kExplodedWeight : std::numeric_limits<float>::max();
      if (!std::ranges::all_of(found->second.values,
                               [&](float x) { return std::fabs(x) <= limit; })) {
        throw Error(fmt::format("the tensor {} holds a NaN or has exploded", name));
      }
      ++expected;
    }
  }
  if (state.size() != expected) throw Error("it has tensors that its net does not use");
}

Graph export_graph(NetShape shape, const TensorMap& state) {
  return lower_architecture(shape, [&](const Layer& layer, int in_channels) {
    const auto part = [&](std::string_view name) -> const std::vector<float>& {
      return state.at(fmt::format("average/{}.{}", layer.name, name)).values;
    };
    const std::size_t fan_in = layer.kernel * layer.kernel * in_channels;
    LayerWeights folded{part("weight"), part("bias")};
    folded.weights.resize(layer.out_channels * fan_in);
    folded.bias.resize(layer.out_channels);
    for (int out = 0; layer.is_normalized() && out < layer.out_channels; ++out) {
      const auto scale =
          static_cast<float>(part("gain")[out] / std::sqrt(part("variance")[out] + kNormEpsilon));
      for (float& weight : std::span(folded.weights).subspan(out * fan_in, fan_in)) weight *= scale;
      folded.bias[out] -= scale * part("mean")[out];
    }
    return folded;
  });
}

}  // namespace kiai
