#include "experiment/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/options/config_file.h"
#include "base/options/toml.h"
#include "base/os/subprocess.h"
#include "go/notation.h"
#include "go/rules/katago_rules.h"
#include "net/model/named_nets.h"
#include "train/recipe/custom.h"
#include "train/recipe/teaching.h"

namespace kiai::experiment {
namespace {

// The most that `minutes` accepts. A run that is limited by steps alone gets this.
constexpr double kEndlessMinutes = 1e7;

[[noreturn]] void refuse_node(const toml::node& node, std::string_view cause) {
  throw UsageError(fmt::format("line {}: {}", node.source().begin.line, cause));
}

const toml::table& as_table(const toml::node& node, std::string_view header) {
  if (!node.is_table()) refuse_node(node, fmt::format("write a table, headed [{}]", header));
  return *node.as_table();
}

std::string setting_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return fmt::format("{}", flag->get());
  refuse_node(node, "a setting must be one number, word, true or false");
}

void set_from_node(const Options& options, std::string_view name, const toml::node& node) {
  const std::string value = setting_text(node);
  try {
    options.set(name, value);
  } catch (const UsageError& error) {
    refuse_node(node, error.what());
  }
}

// Sets the table's settings in `request`. Returns them in their declared spelling, so that 1e-2 and
// 0.01 are the same experiment.
Settings read_recipe_table(const toml::table& table, train::RecipeRequest& request, bool is_base) {
  Options options;
  request.declare(options);
  Settings settings;
  for (const auto& [key, node] : table) {
    if (train::is_removed_setting(key.str())) {
      log_line(fmt::format("Warning: {} has no effect on training; leave it out", key.str()));
      continue;
    }
    if (key == kLearnerKey) {
      if (is_base) refuse_node(node, "give each variant its own learner");
      settings[kLearnerKey] = setting_text(node);
      continue;
    }
    set_from_node(options, key.str(), node);
    const Option& option = options.find(key.str());
    if (option.name == "seed") refuse_node(node, "list the seeds at the top, as seeds = [1, 2, 3]");
    if (!is_base && (option.name == "minutes" || option.name == "steps")) {
      refuse_node(node, fmt::format("variants must cost the same; set {} in [base]", option.name));
    }
    settings[option.name] = option.show_to_user();
  }
  return settings;
}

train::RecipeRequest read_base(const toml::node* node) {
  train::RecipeRequest base;
  if (node != nullptr) read_recipe_table(as_table(*node, "base"), base, /*is_base=*/true);
  const train::Recipe recipe = base.recipe();
  base.fill({{"minutes", fmt::format("{}", recipe.steps ? kEndlessMinutes : recipe.minutes)}});
  return base;
}

// The base may describe the net of the other variants, which is nothing to this one.
void adopt_learner(Variant& variant, const toml::node& node) {
  variant.learner = variant.changes.at(kLearnerKey);
  Settings settings = variant.request.chosen();
  try {
    split_command(variant.learner);
  } catch (const UsageError& error) {
    refuse_node(node, error.what());
  }
  for (const std::string& name : train::settings_of_own_net()) {
    if (variant.changes.contains(name)) {
      refuse_node(node, fmt::format("{} is for kiai's own net, and not for a learner", name));
    }
    settings.erase(name);
  }
  if (!variant.changes.contains("learning-rate")) settings.erase("learning-rate");
  variant.request = train::RecipeRequest(settings);
}

std::vector<Variant> read_variants(const toml::table& table, const train::RecipeRequest& base) {
  std::map<toml::source_position, Variant> by_place;
  for (const auto& [key, node] : table) {
    const std::string_view name = key.str();
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
    if (trim(name).empty() || name.size() > ExperimentPlan::kMaxNameBytes ||
        std::ranges::any_of(name, is_control)) {
      refuse_node(node, fmt::format("give the variant a name of 1 to {} bytes, on one line",
                                    ExperimentPlan::kMaxNameBytes));
    }
    const toml::table& changes = as_table(node, "variants.NAME");
    for (const auto& [inner_key, inner] : changes) {
      if (inner.is_table()) refuse_node(inner, R"(quote a name with dots: [variants."rate 0.1"])");
    }
    Variant& variant = by_place[key.source().begin] = {std::string(name), base};
    variant.changes = read_recipe_table(changes, variant.request, /*is_base=*/false);
    if (const toml::node* learner = changes.get(kLearnerKey)) adopt_learner(variant, *learner);
  }
  std::vector<Variant> variants;
  variants.reserve(by_place.size());
  for (auto& [place, variant] : by_place) variants.push_back(std::move(variant));
  return variants;
}

// A teacher changes a run's defaults, so they are known only once its net has been read.
void describe_teachers(ExperimentPlan& plan) {
  std::map<std::string, net::NetTraits> known;
  const auto describe = [&](train::RecipeRequest& request) -> const net::NetTraits* {
    const train::Recipe recipe = request.recipe();
    if (!recipe.has_teacher()) return nullptr;
    if (!known.contains(recipe.teacher)) {
      known[recipe.teacher] = net::load_named_net(recipe.teacher).codec->traits();
    }
    request.describe_teacher(known.at(recipe.teacher));
    return &known.at(recipe.teacher);
  };
  describe(plan.base);
  const go::BoardSize board = plan.base.recipe().selfplay.size;
  for (Variant& variant : plan.variants) {
    try {
      const net::NetTraits* teacher = describe(variant.request);
      // A teacher for one board would otherwise put the variant and the base on different ones.
      if (teacher != nullptr || variant.request.recipe().selfplay.size != board) {
        variant.request.fill({{"size", go::format_board_size(board)}});
      }
      if (teacher != nullptr) train::check_teacher(*teacher, variant.request.recipe());
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("in the variant '{}', {}", variant.name, error.what()));
    }
  }
}

// Refuses with `form` unless the node lists at most `most` different values that pass `is_valid`.
template <class T, class Check>
std::vector<T> read_distinct(const toml::node& node, std::size_t most, Check is_valid,
                             std::string_view form) {
  const std::string advice = fmt::format("list up to {} different {}", most, form);
  if (!node.is_array() || node.as_array()->size() > most) refuse_node(node, advice);
  std::vector<T> values;
  for (const toml::node& item : *node.as_array()) {
    const std::optional<T> value = item.value_exact<T>();
    if (!value || !is_valid(*value) || std::ranges::count(values, *value) > 0) {
      refuse_node(item, advice);
    }
    values.push_back(*value);
  }
  return values;
}

void read_rating(const toml::table& table, ExperimentPlan& plan) {
  Options options;
  options.add("games", plan.rating_games, {2, 1'000'000}, "Games for each net");
  plan.rating.declare(options);
  for (const auto& [key, node] : table) {
    if (key == "anchors") {
      plan.anchors = read_distinct<std::string>(
          node, ExperimentPlan::kMaxAnchors, [](const std::string& name) { return !name.empty(); },
          R"(players, as anchors = ["builtin", "gtp:gnugo --mode gtp"])");
    } else {
      set_from_node(options, key.str(), node);
    }
  }
}

ExperimentPlan plan_of_table(const toml::table& file) {
  if (const toml::node* version = file.get("version");
      version != nullptr && version->value<int>() != ExperimentPlan::kVersion) {
    refuse_node(*version, fmt::format("this kiai reads version {} of the format; upgrade kiai",
                                      ExperimentPlan::kVersion));
  }
  ExperimentPlan plan{.base = read_base(file.get("base"))};
  for (const auto& [key, node] : file) {
    if (key == "variants") {
      plan.variants = read_variants(as_table(node, "variants.NAME"), plan.base);
    } else if (key == "seeds") {
      plan.seeds = read_distinct<std::int64_t>(
          node, ExperimentPlan::kMaxRuns, [](std::int64_t seed) { return seed > 0; },
          "whole numbers from 1 up, as seeds = [1, 2, 3]");
    } else if (key != "base" && key != "rating" && key != "version") {
      refuse_node(node, fmt::format("there is no '{}' here; use seeds, [base], [variants.NAME] or "
                                    "[rating]",
                                    key.str()));
    }
  }
  describe_teachers(plan);
  const train::Recipe base = plan.base.recipe();
  plan.rating = {.size = base.selfplay.size, .rules = base.selfplay.rules};
  if (const toml::node* rating = file.get("rating")) read_rating(as_table(*rating, "rating"), plan);
  go::require_consistent(plan.rating.rules);
  return plan;
}

}  // namespace

train::RecipeRequest Variant::request_for(std::int64_t seed) const {
  train::RecipeRequest seeded = request;
  seeded.set("seed", std::to_string(seed));
  return seeded;
}

void RatingSettings::declare(Options& options) {
  go::declare_board_size(options, size);
  go::declare_ruleset(options, rules);
  options.add("visits", visits, {1, 1'000'000}, "A net's visits a move");
  search.declare(options);
}

std::string RatingSettings::identity() const {
  RatingSettings copy = *this;
  Options options;
  copy.declare(options);
  // The first release had only plain area scoring, and so none of these.
  if (rules.is_plain()) {
    for (const char* part :
         {"rules", "scoring", "tax", "button", "handicap-bonus", "friendly-pass"})
      options.remove(part);
  }
  std::string text;
  for (const Option& option : options.all()) {
    const char* quote = option.kind == Option::Kind::kText ? "\"" : "";
    text += fmt::format("{0} = {1}{2}{1}\n", option.name, quote, option.show());
  }
  return text;
}

ExperimentPlan ExperimentPlan::parse(std::string_view toml) {
  ExperimentPlan plan;
  try {
    plan = plan_of_table(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("line {}: {}; write TOML, such as: minutes = 2.5",
                                 error.source().begin.line, error.description()));
  }
  if (plan.variants.empty()) throw UsageError("it has no variant; add one as [variants.NAME]");
  const std::size_t runs = plan.variants.size() * plan.seeds.size();
  if (runs == 0 || runs > kMaxRuns) {
    throw UsageError(
        fmt::format("its variants and seeds make {} runs; ask for 1 to {}", runs, kMaxRuns));
  }
  return plan;
}

ExperimentPlan ExperimentPlan::read(const Path& file) {
  const std::string text = read_config_text(file);
  try {
    return parse(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

bool ExperimentPlan::is_timed() const { return base.recipe().minutes != kEndlessMinutes; }

}  // namespace kiai::experiment
