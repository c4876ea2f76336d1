#include "train/recipe/request.h"

#include "base/options/config_file.h"
#include "train/recipe/teaching.h"

namespace kiai::train {
namespace {

// Leela Zero's values span 0 to 1 and ours -1 to 1, so its search constants are doubled here.
constexpr std::string_view kLeelaZeroPreset = R"(
  architecture = "leela-zero"
  root = "puct"
  cpuct = 1.05
  cpuct-growth = 0.5
  fpu-reduction = 0.5
  root-fpu-reduction = 0
  root-noise = 0.25
  simulations = 1600
  opening-share = 0
  sampling-share = 0.083
  decided-win-rate = 0
  pass-alive = false
  resign-below = 0.03
  false-resign-share = 1
  memory = "sliding"
  optimizer = "sgd"
  learning-rate = 0.02
  schedule = "steps"
  batch = 512
  accumulation = 4
  averaging = "swa"
  gate = "sprt"
)";

constexpr std::string_view kPureZeroPreset = R"(
  go-features = false
  search-value-share = 0
  score-weight = 0
  pass-alive = false
)";

// The usual weights are tuned for the plan's short searches.
constexpr std::string_view kWithoutAPlan = R"(
  score-loss = 0.0015
  lead-loss = 0.01
)";

// Such a net is not told the komi, and predicts no score.
constexpr std::string_view kLeelaZeroNetDefaults = R"(
  komi = 7.5
  komi-spread = 0
  score-weight = 0
)";

Settings defaults_for_rules(const Recipe& recipe) {
  if (!recipe.selfplay.rules.is_plain() && can_be_extended(recipe.shape)) {
    return {{"extended-net", "true"}};
  }
  // Unless it is meant for one ruleset, it would later play by rules that it has never seen.
  if (recipe.shape.is_extended && recipe.selfplay.rule_choices.ruleset.empty()) {
    return {{"other-rules-share", recipe.has_teacher() ? "0.6" : "0.3"}};
  }
  return {};
}

}  // namespace

void RecipeRequest::declare(Options& options) {
  const Options own = this->options();
  for (Option option : own.all()) {
    option.parse = [this, name = option.name, parse = option.parse](std::string_view text) {
      if (!parse(text)) return false;
      chosen_.insert(name);
      return true;
    };
    options.begin_group(option.group);
    options.add(std::move(option));
  }
}

std::string RecipeRequest::set(std::string_view name, std::string_view value) {
  const Options all = options();
  all.set(name, value);
  return *chosen_.insert(all.find(name).name).first;
}

void RecipeRequest::fill(const Settings& settings) {
  const Options all = options();
  for (const auto& [name, value] : settings) {
    const std::string& declared_name = all.find(name).name;
    if (has(declared_name)) continue;
    all.set(name, value);
    chosen_.insert(declared_name);
  }
}

void RecipeRequest::assume(const Settings& defaults) {
  const Options all = options();
  for (const auto& [name, value] : defaults) {
    if (!has(name)) all.set(name, value);
  }
}

void RecipeRequest::make_paths_absolute() {
  const Options all = options();
  Settings paths = chosen();
  std::erase_if(paths, [&](const auto& setting) { return !all.find(setting.first).paths; });
  all.set(all.with_absolute_paths(std::move(paths)));
}

Settings RecipeRequest::chosen() const {
  RecipeRequest copy = *this;
  const Options all = copy.options();
  Settings settings;
  for (const std::string& name : chosen_) {
    const Option& option = all.find(name);
    settings[name] = option.show();
  }
  return settings;
}

void RecipeRequest::assume_preset() {
  if (values_.preset == Preset::kPureZero) {
    assume(parse_config(kPureZeroPreset));
    for (const auto& target : values_.optimizer.targets.weights) {
      assume({{target.first + "-loss", "0"}});
    }
  }
  if (values_.preset == Preset::kLeelaZero) {
    assume(parse_config(kLeelaZeroPreset));
    if (!has("early-simulations")) values_.early_simulations = values_.simulations;
  }
}

Recipe RecipeRequest::recipe() const {
  RecipeRequest request = *this;
  Recipe& recipe = request.values_;
  if (!recipe.follows_plan()) request.assume(parse_config(kWithoutAPlan));
  request.assume_preset();
  if (teacher_) request.assume(taught_net_defaults(*teacher_, recipe));
  request.assume(defaults_for_rules(recipe));
  if (teacher_) {
    request.assume(taught_game_defaults(*teacher_, recipe));
    request.assume_preset();  // It wins over the teacher.
  }
  if (recipe.shape.family == net::NetShape::Family::kLeelaZero) {
    request.assume(parse_config(kLeelaZeroNetDefaults));
  }
  if (recipe.is_repeatable && recipe.backend.kind == backend::BackendKind::kAuto) {
    recipe.backend.kind = backend::BackendKind::kCpu;
  }
  // A preset's or a teacher's rate is meant for kiai's optimisers.
  if (recipe.custom && !has("learning-rate")) recipe.optimizer.learning_rate = kAutomatic;
  recipe.block_shorthands.apply_to(recipe.shape);
  return recipe;
}

Recipe RecipeRequest::resolve(const Hardware& hardware) const {
  Recipe resolved = recipe();
  if (teacher_) check_teacher(*teacher_, resolved);
  resolved.complete_for(hardware);
  return resolved;
}

Options RecipeRequest::options() {
  Options all;
  values_.declare(all);
  return all;
}

bool is_removed_setting(std::string_view name) { return name == "uncertainty"; }

Settings without_removed_settings(Settings stored) {
  std::erase_if(stored, [](const auto& setting) { return is_removed_setting(setting.first); });
  return stored;
}

}  // namespace kiai::train
