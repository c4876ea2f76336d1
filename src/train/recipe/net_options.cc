#include "train/recipe/net_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "net/model/architecture.h"

namespace kiai::train {
namespace {

constexpr std::string_view kResidual = "residual";
constexpr const char* kExcitedOption = "squeeze-excitation";
constexpr const char* kNestedOption = "nested-bottlenecks";

std::string list_names(std::span<const net::BlockKind> kinds, std::string_view separator) {
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &net::BlockKind::name);
  return fmt::format("{}", fmt::join(names, separator));
}

// Empty if a name is unknown.
std::vector<net::BlockKind> parse_block_kinds(std::string_view text) {
  std::vector<net::BlockKind> kinds;
  std::istringstream names{std::string(text)};
  for (std::string name; std::getline(names, name, ',');) {
    const net::BlockKind* kind = net::find_block_kind(to_lower(trim(name)));
    if (kind == nullptr) return {};
    kinds.push_back(*kind);
  }
  return kinds;
}

void declare_block_kinds(Options& options, std::vector<net::BlockKind>& kinds) {
  const auto parse = [&kinds](std::string_view text) {
    const std::vector<net::BlockKind> listed = parse_block_kinds(text);
    if (!listed.empty()) kinds = listed;
    return !listed.empty();
  };
  options.add({"block-kinds", Option::Kind::kText,
               "a list, with commas, of " + list_names(net::all_block_kinds(), ", "),
               "The kind of each block; the list repeats to fill the tower", parse,
               [&kinds] { return list_names(kinds, ","); }});
}

}  // namespace

void declare_net_shape(Options& options, net::NetShape& shape) {
  options.add_or_auto("blocks", shape.blocks, net::NetShape::kMaxBlocks, "Blocks in the tower");
  options.add_or_auto("channels", shape.channels, net::NetShape::kMaxChannels, "Width of the net");
  declare_block_kinds(options, shape.block_kinds);
  options.add_choice("architecture", shape.family, {"kiai", "leela-zero"},
                     "Whose inputs, tower and heads the net has");
  options.add_choice("norm", shape.norm, {"batch", "ghost", "renorm", "fixup"},
                     "Batch norm, ghost batch norm, batch renormalisation, or Fixup and no norm");
  options.add("ghost-rows", shape.ghost_rows, {2, 65'536},
              "Rows that share their statistics under the norms ghost and renorm");
  options.add_flag("global-pooling", shape.global_pooling,
                   "Feed pooled features to blocks 3, 5, 7... and to the policy");
  options.add_flag("sai-value", shape.sai_value,
                   "Hide the komi from the net, and predict the win rate as a sigmoid of it");
  options.add_flag("go-features", shape.go_features,
                   "Show the net liberties, banned points and the last moves beside the stones");
  options.add_flag("extended-net", shape.is_extended,
                   "Also show it the rules, ladders and pass-alive areas, and predict its lead and "
                   "errors; it is on if the rules need it, or with a teacher that is told them");
}

bool can_be_extended(const net::NetShape& shape) {
  return shape.family == net::NetShape::Family::kKiai && !shape.sai_value && shape.go_features;
}

void check_net_shape(const net::NetShape& shape) {
  if (shape.channels < net::NetShape::kMinChannels) {
    throw UsageError(fmt::format("channels must be at least {}", net::NetShape::kMinChannels));
  }
  if (std::ssize(shape.block_kinds) > shape.blocks) {
    throw UsageError(fmt::format("block-kinds lists {} blocks, but the net has {}; raise blocks",
                                 shape.block_kinds.size(), shape.blocks));
  }
  const bool is_residual = std::ranges::all_of(
      shape.block_kinds, [](const net::BlockKind& kind) { return kind.name == kResidual; });
  if (shape.family == net::NetShape::Family::kLeelaZero &&
      (!is_residual || shape.sai_value || !shape.go_features)) {
    throw UsageError(
        "the leela-zero architecture has fixed inputs and layers; leave block-kinds, "
        "squeeze-excitation, nested-bottlenecks, sai-value and go-features alone, or use the kiai "
        "architecture");
  }
  if (shape.is_extended && !can_be_extended(shape)) {
    throw UsageError(
        "an extended net has the kiai architecture, with go-features and without sai-value; leave "
        "those alone, or leave out extended-net");
  }
  net::build_model(shape, net::kFullBoard);  // A kind of block may refuse the width.
}

void require_told_rules(const net::NetShape& shape, const std::string& settings) {
  if (settings.empty() || shape.is_extended) return;
  throw UsageError(fmt::format(
      "only an extended net can learn with {}; {}, or keep to plain area scoring", settings,
      can_be_extended(shape) ? "give extended-net, with grow if the run has begun"
                             : "it needs the kiai architecture and go-features, so leave out the "
                               "presets and sai-value"));
}

Settings settings_of(net::NetShape shape) {
  Options options;
  declare_net_shape(options, shape);
  Settings settings;
  for (const Option& option : options.all()) settings[option.name] = option.show();
  return settings;
}

void BlockShorthands::declare(Options& options) {
  options.add_flag(kExcitedOption, squeeze_excitation,
                   "Gate the channels of residual and nested blocks: adds -se to those kinds");
  options.add_flag(kNestedOption, nested_bottlenecks,
                   "Make each block of two of half the width: turns residual into nested");
}

void BlockShorthands::apply_to(net::NetShape& shape) const {
  for (net::BlockKind& kind : shape.block_kinds) {
    const auto change_to = [&](const std::string& name) {
      if (const net::BlockKind* variant = net::find_block_kind(name)) kind = *variant;
    };
    if (nested_bottlenecks && kind.name.starts_with(kResidual)) {
      change_to(fmt::format("nested{}", kind.name.substr(kResidual.size())));
    }
    if (squeeze_excitation) change_to(fmt::format("{}-se", kind.name));
  }
}

void BlockShorthands::erase_from(Settings& settings) {
  settings.erase(kExcitedOption);
  settings.erase(kNestedOption);
}

}  // namespace kiai::train
