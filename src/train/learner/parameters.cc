#include "train/learner/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "net/inputs/native_codec.h"
#include "net/model/lowering.h"

namespace kiai::train {
namespace {

// Training never comes back from here, so such a state must not replace a sound checkpoint.
constexpr float kExplodedWeight = 1000;

// Walks the architecture with channel counts for tensors.
struct ParameterLister {
  struct Channels {
    int count;
    int runs = 1;
  };

  net::NetShape shape;
  go::BoardSize size;
  std::vector<Parameter> parameters;

  bool is_fixup() const { return shape.norm == net::NetShape::Norm::kFixup; }

  // The first weights' variance, times their number of inputs.
  float initial_power(const net::Layer& layer) const {
    if (layer.role == net::Layer::Role::kOutput) return 0;
    if (is_fixup() && layer.place == net::Layer::Place::kCloses) return 0;
    if (is_fixup() && layer.place == net::Layer::Place::kOpens) {
      return 2.0F / static_cast<float>(shape.blocks);
    }
    return layer.role == net::Layer::Role::kBoardBias ? 0.1F : 2.0F;
  }

  Channels apply(const net::Layer& layer, Channels input, std::optional<Channels> /*board_bias*/,
                 std::optional<Channels> /*skip*/) {
    const std::int64_t out = layer.out_channels;
    const int in = layer.visible ? layer.visible->count : input.count;
    const auto fan_in = static_cast<float>(layer.kernel * layer.kernel * in);
    const bool has_statistics = layer.is_normalized() && !is_fixup();
    const bool closes = layer.place == net::Layer::Place::kCloses;
    parameters.push_back(
        {.name = layer.name + ".weight",
         .group = layer.role == net::Layer::Role::kTower ? Parameter::kTower : Parameter::kWeights,
         .shape = {out, layer.kernel, layer.kernel, in},
         .initial_spread = std::sqrt(initial_power(layer) / fan_in),
         .input_runs = input.runs,
         .silences_block = closes && !has_statistics});
    parameters.push_back({layer.name + ".bias", Parameter::kOffsets, {out}});
    if (has_statistics || layer.place == net::Layer::Place::kOpens) {
      parameters.push_back({.name = layer.name + ".gain",
                            .group = Parameter::kOffsets,
                            .shape = {out},
                            .initial_mean = 1,
                            .silences_block = closes});
    }
    if (has_statistics) {
      parameters.push_back({layer.name + ".mean", Parameter::kStatistics, {out}});
      parameters.push_back({layer.name + ".variance", Parameter::kStatistics, {out}, 1});
    }
    return {layer.out_channels};
  }

  static Channels pool(Channels input) { return {3 * input.count, 3}; }
  Channels flatten(Channels input) const { return {size.area() * input.count, size.area()}; }
  static Channels append_as_planes(Channels planes, Channels globals) {
    return {planes.count + globals.count};
  }
  static Channels excite(Channels input, Channels /*gate*/, Channels /*shift*/, Channels /*skip*/) {
    return input;
  }
  static Channels apply_komi(Channels vector, Channels /*globals*/) { return vector; }
};

std::vector<std::string> tensor_names(const Parameter& parameter, bool with_swag = false) {
  std::vector<std::string> names{"current/" + parameter.name, "average/" + parameter.name};
  if (parameter.group == Parameter::kStatistics) return names;
  names.push_back("momentum/" + parameter.name);
  if (parameter.group != Parameter::kTower) names.push_back("variance/" + parameter.name);
  if (with_swag) {
    names.insert(names.end(), {"swag-mean/" + parameter.name, "swag-variance/" + parameter.name});
  }
  return names;
}

}  // namespace

std::int64_t Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::vector<Parameter> list_parameters(const net::NetShape& shape, go::BoardSize size) {
  ParameterLister lister{shape, size};
  net::build_architecture<ParameterLister, ParameterLister::Channels>(
      lister, shape, size, {net::input_planes(shape)}, {net::input_globals(shape)},
      kTrainedSpatialOutputs, kTrainedVectorOutputs);
  return lister.parameters;
}

net::TensorMap initial_state(const net::NetShape& shape, std::uint64_t seed, go::BoardSize size) {
  Random random(seed);
  net::TensorMap state;
  for (const Parameter& parameter : list_parameters(shape, size)) {
    net::StoredTensor tensor{parameter.shape, std::vector<float>(parameter.size())};
    for (const std::string& name : tensor_names(parameter)) state[name] = tensor;
    for (float& value : tensor.values) {
      value = parameter.initial_mean + parameter.initial_spread * random.normal();
    }
    state["current/" + parameter.name] = state["average/" + parameter.name] = tensor;
  }
  return state;
}

void validate_state(const net::NetShape& shape, const net::TensorMap& state, go::BoardSize size) {
  const bool with_swag = state.contains("swag-mean/stem.weight");
  std::size_t expected = state.count(kUnfittedNorms);
  for (const Parameter& parameter : list_parameters(shape, size)) {
    for (const std::string& name : tensor_names(parameter, with_swag)) {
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

net::Graph export_graph(const net::NetShape& shape, const net::TensorMap& state,
                        go::BoardSize size) {
  return net::lower_architecture(
      shape, size, [&](const net::Layer& layer, int in_channels, net::TensorId) {
        const std::string prefix = "average/" + layer.name + ".";
        const auto part = [&](const char* name) -> const std::vector<float>& {
          return state.at(prefix + name).values;
        };
        const std::size_t fan_in = layer.kernel * layer.kernel * in_channels;
        net::LayerWeights folded{part("weight"), part("bias")};
        folded.weights.resize(layer.out_channels * fan_in);
        folded.bias.resize(layer.out_channels);
        if (!state.contains(prefix + "gain")) return folded;

        const bool has_statistics = state.contains(prefix + "mean");
        for (int out = 0; out < layer.out_channels; ++out) {
          const double spread =
              has_statistics ? std::sqrt(part("variance")[out] + kNormEpsilon) : 1;
          const auto scale = static_cast<float>(part("gain")[out] / spread);
          for (float& weight : std::span(folded.weights).subspan(out * fan_in, fan_in))
            weight *= scale;
          if (has_statistics) folded.bias[out] -= scale * part("mean")[out];
        }
        return folded;
      });
}

}  // namespace kiai::train
