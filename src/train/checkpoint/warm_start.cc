#include "train/checkpoint/warm_start.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "go/notation.h"
#include "train/learner/parameters.h"
#include "train/recipe/net_options.h"

namespace kiai::train {
namespace {

void require_growth(net::NetShape from, const net::NetShape& to) {
  if (to.blocks < from.blocks || to.channels < from.channels) {
    throw UsageError(fmt::format("a net cannot shrink; ask for at least {} blocks of {} channels",
                                 from.blocks, from.channels));
  }
  from.blocks = to.blocks;
  from.channels = to.channels;
  const Settings asked = settings_of(to);
  for (const auto& [name, value] : settings_of(from)) {
    if (asked.at(name) == value) continue;
    throw UsageError(fmt::format("the net has {} = {}, which cannot become {}; leave it as it is",
                                 name, value, asked.at(name)));
  }
}

// Overwrites the old output channels of `grown`, with zeros for their new inputs.
void embed(const net::StoredTensor& old, int input_runs, net::StoredTensor& grown) {
  const bool is_weight = old.shape.size() > 1;
  const std::int64_t old_run = is_weight ? old.shape.back() / input_runs : 1;
  const std::int64_t new_run = is_weight ? grown.shape.back() / input_runs : 1;
  for (std::int64_t run = 0; run < std::ssize(old.values) / old_run; ++run) {
    float* target = &grown.values[run * new_run];
    std::fill(std::copy_n(&old.values[run * old_run], old_run, target), target + new_run, 0.0F);
  }
}

// Every norm does nothing, and the auxiliary outputs are zero.
net::TensorMap unfolded_state(const net::RecognizedNet& net, const net::NetShape& shape) {
  net::TensorMap state = initial_state(shape, /*seed=*/0, net.size);
  for (const auto& [layer, numbers] : net.layers) {
    for (const char* copy : {"current", "average"}) {
      const std::string prefix = fmt::format("{}/{}.", copy, layer);
      std::ranges::copy(numbers.weights, state.at(prefix + "weight").values.begin());
      std::ranges::copy(numbers.bias, state.at(prefix + "bias").values.begin());
      if (const auto found = state.find(prefix + "variance"); found != state.end()) {
        std::ranges::fill(found->second.values, static_cast<float>(1 - kNormEpsilon));
      }
    }
  }
  if (shape.norm != net::NetShape::Norm::kFixup) state[kUnfittedNorms] = {{1}, {1}};
  return state;
}

}  // namespace

net::TensorMap state_from_net(const net::RecognizedNet& net, const net::NetShape& shape,
                              std::uint64_t seed, go::BoardSize size) {
  if (net.shape.family == net::NetShape::Family::kLeelaZero && size != net.size) {
    throw UsageError(fmt::format("the net plays on one board only; set size = {}",
                                 go::format_board_size(net.size)));
  }
  net::NetShape own = net.shape;
  own.norm = shape.norm;
  own.ghost_rows = shape.ghost_rows;
  if (own.family == net::NetShape::Family::kLeelaZero) own.global_pooling = shape.global_pooling;
  return grow_state(unfolded_state(net, own), own, shape, seed, size);
}

net::TensorMap grow_state(const net::TensorMap& state, const net::NetShape& from,
                          const net::NetShape& to, std::uint64_t seed, go::BoardSize size) {
  require_growth(from, to);
  net::TensorMap grown = initial_state(to, seed, size);
  for (const Parameter& parameter : list_parameters(to, size)) {
    for (const char* copy : {"current/", "average/", "momentum/", "variance/"}) {
      const auto target = grown.find(copy + parameter.name);
      if (target == grown.end()) continue;
      if (const auto old = state.find(target->first); old != state.end()) {
        embed(old->second, parameter.input_runs, target->second);
      } else if (parameter.silences_block) {
        std::ranges::fill(target->second.values, 0.0F);
      }
    }
  }
  if (const auto mark = state.find(kUnfittedNorms); mark != state.end()) grown.insert(*mark);
  return grown;
}

}  // namespace kiai::train
