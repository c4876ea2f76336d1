#include "train/learner/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <variant>

#include "base/error.h"
#include "base/random.h"
#include "data/replay/targets.h"
#include "net/model/lowering.h"

namespace kiai::train {
namespace {

// Training never comes back from here, so such a state must not replace a sound checkpoint.
constexpr float kExplodedWeight = 1000;

// In radians from one point to the next.
constexpr float kFirstFrequencySpread = 0.5F;

// Each call lists one layer's parameters. Their order fixes what a seed's first weights are.
struct ParameterLister {
  using Role = net::layer::Role;
  using Place = net::layer::Place;

  const net::NetShape& shape;
  const net::Model& model;
  std::vector<Parameter> parameters;

  bool is_fixup() const { return shape.norm == net::NetShape::Norm::kFixup; }

  // The first weights' variance, times their number of inputs. 2 suits a ReLU (He et al., 2015).
  float initial_power(const net::layer::Conv& conv) const {
    if (conv.role == Role::kOutput) return 0;
    if (conv.role == Role::kMatrix) return conv.place == Place::kCloses ? 0 : 1;
    if (is_fixup() && conv.place == Place::kCloses) return 0;
    if (is_fixup() && conv.place == Place::kOpens) return 2.0F / static_cast<float>(shape.blocks);
    return conv.role == Role::kBoardBias ? 0.1F : 2.0F;
  }

  int runs_in(net::TensorId tensor) const {
    const net::Layer* maker = model.maker_of(tensor);
    if (std::get_if<net::layer::Pool>(maker) != nullptr) return 3;
    return std::get_if<net::layer::Flatten>(maker) != nullptr ? model.size().area() : 1;
  }

  void add_bias(const std::string& name, std::int64_t channels) {
    parameters.push_back({name + ".bias", Parameter::kOffsets, {channels}});
  }

  void add_gain(const std::string& name, std::int64_t channels, bool silences_block = false) {
    parameters.push_back({.name = name + ".gain",
                          .group = Parameter::kOffsets,
                          .shape = {channels},
                          .initial_mean = 1,
                          .silences_block = silences_block});
  }

  void add_statistics(const std::string& name, std::int64_t channels) {
    parameters.push_back({name + ".mean", Parameter::kStatistics, {channels}});
    parameters.push_back({name + ".variance", Parameter::kStatistics, {channels}, 1});
  }

  void operator()(const net::layer::Conv& conv) {
    const int in = model.inputs_of(conv).count;
    const auto fan_in = static_cast<float>(conv.kernel * conv.kernel * in);
    const bool has_statistics = conv.is_normalized() && !is_fixup();
    const bool closes = conv.place == Place::kCloses;
    const bool is_tower = conv.role == Role::kTower || conv.role == Role::kMatrix;
    parameters.push_back({.name = conv.name + ".weight",
                          .group = is_tower ? Parameter::kTower : Parameter::kWeights,
                          .shape = {conv.channels, conv.kernel, conv.kernel, in},
                          .initial_spread = std::sqrt(initial_power(conv) / fan_in),
                          .input_runs = runs_in(conv.input),
                          .silences_block = closes && !has_statistics});
    if (conv.has_bias()) add_bias(conv.name, conv.channels);
    if (has_statistics || (conv.is_normalized() && conv.place == Place::kOpens)) {
      add_gain(conv.name, conv.channels, closes);
    }
    if (has_statistics) add_statistics(conv.name, conv.channels);
  }

  void operator()(const net::layer::Affine& affine) {
    const net::Shape input = model.shape(affine.input);
    add_bias(affine.name, input.channels);
    add_gain(affine.name, input.channels);
    if (input.spatial && !is_fixup()) add_statistics(affine.name, input.channels);
  }

  void operator()(const net::layer::RmsNorm& norm) {
    add_gain(norm.name, model.channels(norm.input));
  }

  void operator()(const net::layer::Attention& attention) {
    if (!attention.has_rope) return;
    parameters.push_back({.name = attention.name + ".weight",
                          .group = Parameter::kOffsets,
                          .shape = {std::int64_t{attention.key_heads} * attention.key_width},
                          .initial_spread = kFirstFrequencySpread});
  }

  template <class Other>
  void operator()(const Other& /*layer*/) {
    static_assert(!requires(Other other) { other.name; }, "a layer with a name has parameters");
  }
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

std::vector<Parameter> list_parameters(const net::NetShape& shape, const net::Model& model) {
  ParameterLister lister{shape, model};
  for (const net::Layer& layer : model.layers()) std::visit(lister, layer);
  return lister.parameters;
}

std::vector<Parameter> list_parameters(const net::NetShape& shape, go::BoardSize size) {
  const std::span<const data::Target> targets = data::targets_for(*net::codec_of(shape, size));
  return list_parameters(shape, net::build_model(shape, size, data::auxiliary_outputs(targets)));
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
  if (const auto norm = state.find(kTypicalGradientNorm); norm != state.end()) {
    const std::vector<float>& values = norm->second.values;
    if (values.size() != 1 || !std::isfinite(values[0]) || values[0] <= 0) {
      throw Error(fmt::format("the tensor {} is not one positive number", kTypicalGradientNorm));
    }
    ++expected;
  }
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
  return net::lower_architecture(shape, size, [&](const net::WeightRequest& request) {
    const std::string prefix = "average/" + request.name + ".";
    const auto has = [&](const char* name) { return state.contains(prefix + name); };
    const auto part = [&](const char* name) -> const std::vector<float>& {
      return state.at(prefix + name).values;
    };
    const std::size_t columns = request.columns;
    net::LayerWeights folded;
    if (has("weight")) folded.weights = part("weight");
    if (request.has_bias) folded.bias = part("bias");
    // This drops the auxiliary outputs, and gives a lone norm ones to scale.
    folded.weights.resize(request.rows * columns, 1);
    folded.bias.resize(request.rows);
    if (!has("gain")) return folded;

    const bool has_statistics = has("mean");
    for (int row = 0; row < request.rows; ++row) {
      const double spread = has_statistics ? std::sqrt(part("variance")[row] + kNormEpsilon) : 1;
      const auto scale = static_cast<float>(part("gain")[row] / spread);
      for (float& weight : std::span(folded.weights).subspan(row * columns, columns)) {
        weight *= scale;
      }
      if (has_statistics) folded.bias[row] -= scale * part("mean")[row];
    }
    return folded;
  });
}

}  // namespace kiai::train
