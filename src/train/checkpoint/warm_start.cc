#include "train/checkpoint/warm_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "go/notation.h"
#include "net/inputs/extended_codec.h"
#include "train/checkpoint/export_check.h"
#include "train/learner/parameters.h"
#include "train/recipe/net_options.h"

namespace kiai::train {
namespace {

void require_growth(net::NetShape from, const net::NetShape& to) {
  if (to.blocks < from.blocks || to.channels < from.channels) {
    throw UsageError(fmt::format("a net cannot shrink; ask for at least {} blocks of {} channels",
                                 from.blocks, from.channels));
  }
  for (int i = 0; i < from.blocks; ++i) {
    if (from.kind_of_block(i) == to.kind_of_block(i)) continue;
    throw UsageError(fmt::format(
        "block {} of the net is of the kind {}, which cannot become {}; leave it as it is", i + 1,
        from.kind_of_block(i).name, to.kind_of_block(i).name));
  }
  from.block_kinds = to.block_kinds;
  from.blocks = to.blocks;
  from.channels = to.channels;
  const Settings asked = settings_of(to);
  for (const auto& [name, value] : settings_of(from)) {
    if (asked.at(name) == value) continue;
    throw UsageError(fmt::format("the net has {} = {}, which cannot become {}; leave it as it is",
                                 name, value, asked.at(name)));
  }
}

[[noreturn]] void refuse_growth() {
  throw UsageError(
      "the net would not compute the same after growing so. Blocks with an RMS norm or attention "
      "cannot widen, and a new block that ends in a ReLU can only follow another that does; add "
      "other blocks, or start a new run");
}

// Overwrites the old output channels of `grown`, with zeros for their new inputs.
void embed(const net::StoredTensor& old, int input_runs, net::StoredTensor& grown) {
  if (!std::ranges::equal(old.shape, grown.shape, std::less_equal())) refuse_growth();
  const bool is_weight = old.shape.size() > 1;
  const std::int64_t old_run = is_weight ? old.shape.back() / input_runs : 1;
  const std::int64_t new_run = is_weight ? grown.shape.back() / input_runs : 1;
  for (std::int64_t run = 0; run < std::ssize(old.values) / old_run; ++run) {
    float* target = &grown.values[run * new_run];
    std::fill(std::copy_n(&old.values[run * old_run], old_run, target), target + new_run, 0.0F);
  }
}

// A state of the shape `to` with the numbers of `state`, in which all that is new has no effect.
net::TensorMap embedded(const net::TensorMap& state, const net::NetShape& to, std::uint64_t seed,
                        go::BoardSize size) {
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

// Every norm does nothing, and the auxiliary outputs are zero.
net::TensorMap unfolded_state(const net::RecognizedNet& net, const net::NetShape& shape) {
  net::TensorMap state = initial_state(shape, /*seed=*/0, net.size);
  for (const auto& [layer, numbers] : net.layers) {
    for (const char* copy : {"current", "average"}) {
      const std::string prefix = fmt::format("{}/{}.", copy, layer);
      // A lone norm has a gain in place of weights.
      const char* weights = state.contains(prefix + "weight") ? "weight" : "gain";
      std::ranges::copy(numbers.weights, state.at(prefix + weights).values.begin());
      if (!numbers.bias.empty()) {
        std::ranges::copy(numbers.bias, state.at(prefix + "bias").values.begin());
      }
      if (const auto found = state.find(prefix + "variance"); found != state.end()) {
        std::ranges::fill(found->second.values, static_cast<float>(1 - kNormEpsilon));
      }
    }
  }
  if (shape.norm != net::NetShape::Norm::kFixup) state[kUnfittedNorms] = {{1}, {1}};
  return state;
}

// `channels` tells which of the two output layers the tensor belongs to.
void rearrange_heads(net::StoredTensor& tensor, int HeadShape::* channels,
                     std::span<const HeadShape> from, std::span<const HeadShape> to) {
  const auto rows_of = [&](auto begin, auto end) {
    std::int64_t rows = 0;
    for (; begin != end; ++begin) rows += (*begin).*channels;
    return rows;
  };
  const std::int64_t rows = rows_of(from.begin(), from.end());
  if (rows == 0 || tensor.shape.empty() || tensor.shape.front() != rows ||
      std::ranges::any_of(from, [&](const HeadShape& head) { return head.*channels < 0; })) {
    throw Error("its output layers do not have the heads that it lists");
  }
  const std::int64_t columns = std::ssize(tensor.values) / rows;
  std::vector<float> values;
  for (const HeadShape& head : to) {
    const std::int64_t count = head.*channels * columns;
    values.resize(values.size() + count);
    if (const auto old = std::ranges::find(from, head); old != from.end()) {
      std::copy_n(tensor.values.begin() + rows_of(from.begin(), old) * columns, count,
                  values.end() - count);
    }
  }
  tensor.shape.front() = rows_of(to.begin(), to.end());
  tensor.values = std::move(values);
}

// A basic net's one score is also its lead, so that head starts as a copy.
net::TensorMap with_extended_heads(net::TensorMap state) {
  change_heads(state, heads_of(data::targets_for(*net::native::codec())),
               heads_of(data::targets_for(*net::extended::codec())));
  for (auto& [name, tensor] : state) {
    if (!std::string_view(name).substr(name.find('/') + 1).starts_with(net::kVectorHead)) continue;
    const std::int64_t columns = std::ssize(tensor.values) / tensor.shape.front();
    const auto row = [&](int output) { return tensor.values.begin() + output * columns; };
    std::copy_n(row(net::native::kScore), columns, row(net::extended::kLead));
  }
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
  if (to.is_extended && !from.is_extended) {
    net::NetShape extended = from;
    extended.is_extended = true;
    return grow_state(embedded(with_extended_heads(state), extended, seed, size), extended, to,
                      seed, size);
  }
  require_growth(from, to);
  net::TensorMap grown = embedded(state, to, seed, size);
  if (to != from &&
      !give_same_outputs(export_graph(to, grown, size), export_graph(from, state, size), size,
                         *net::codec_of(to, size))) {
    refuse_growth();
  }
  return grown;
}

std::vector<HeadShape> heads_of(std::span<const data::Target> targets) {
  std::vector<HeadShape> heads;
  heads.reserve(targets.size());
  for (const data::Target& target : targets) {
    heads.push_back({std::string(target.name), target.outputs().spatial, target.outputs().vector});
  }
  return heads;
}

void change_heads(net::TensorMap& state, std::span<const HeadShape> from,
                  std::span<const HeadShape> to) {
  for (auto& [name, tensor] : state) {
    const std::string_view parameter = std::string_view(name).substr(name.find('/') + 1);
    if (parameter.starts_with(net::kSpatialHead)) {
      rearrange_heads(tensor, &HeadShape::spatial, from, to);
    } else if (parameter.starts_with(net::kVectorHead)) {
      rearrange_heads(tensor, &HeadShape::vector, from, to);
    }
  }
}

}  // namespace kiai::train
