#include "train/recipe/custom.h"

#include <fmt/format.h>

#include "base/error.h"
#include "go/notation.h"
#include "net/inputs/extended_codec.h"
#include "net/inputs/leela_codec.h"

namespace kiai::train {

std::vector<std::string> settings_of_own_net() {
  net::NetShape shape{0, 0};
  BlockShorthands shorthands;
  Options options;
  declare_net_shape(options, shape);
  shorthands.declare(options);
  std::vector<std::string> names{"from",         "grow",         "repeatable",      "trainers",
                                 "optimizer",    "weight-decay", "trainer-address", "averaging",
                                 "accumulation", "snapshots",    "snapshot-steps",  "swag-scale"};
  for (const Option& option : options.all()) names.push_back(option.name);
  return names;
}

RecipeRequest with_custom_model(RecipeRequest request, const CustomTraits& model) {
  for (const std::string& name : settings_of_own_net()) {
    if (!request.has(name)) continue;
    throw UsageError(
        fmt::format("{} is for kiai's own net and optimiser; leave it out with a learner", name));
  }
  if (request.recipe().preset == Preset::kPureZero) {
    throw UsageError("pure-zero can hide inputs only from kiai's own net; leave out that preset");
  }
  const net::NetTraits codec = net::make_codec(model.codec)->traits();
  const bool is_leela = model.codec.starts_with(fmt::format("{} format=1 ", net::leela::kName));
  if (codec.family != net::NetTraits::Family::kKiai && !is_leela) {
    throw UsageError(fmt::format(
        "a run trains models of the codec kiai-1, kiai-2 or 'leela-zero format=1 side=N', and not "
        "'{}'; train that one on stored games",
        model.codec));
  }
  request.describe_custom_model(model);
  request.set("architecture", is_leela ? "leela-zero" : "kiai");
  request.set("extended-net", model.codec == net::extended::kName ? "true" : "false");
  if (codec.only_size) request.fill({{"size", go::format_board_size(*codec.only_size)}});
  return request;
}

void check_custom_codec(const Recipe& recipe) {
  const std::string& codec = recipe.custom->codec;
  if (recipe.codec()->name() != codec) {
    throw UsageError(fmt::format("the model's codec, '{}', cannot play on {}; leave out size",
                                 codec, go::format_board_size(recipe.selfplay.size)));
  }
  const std::string settings = recipe.selfplay.settings_beyond_plain_rules();
  if (settings.empty() || recipe.shape.is_extended) return;
  throw UsageError(
      fmt::format("only a model of the codec kiai-2 can learn with {}; give it that codec, or keep "
                  "to plain area scoring",
                  settings));
}

}  // namespace kiai::train
