#include "train/recipe/presets.h"

#include "base/options/config_file.h"

namespace kiai::train {
namespace {

// Its values span 0 to 1, so the search's constants are doubled here.
constexpr std::string_view kLeelaZero = R"(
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

constexpr std::string_view kPureZero = R"(
  go-features = false
  next-policy-loss = 0
  soft-policy-loss = 0
  short-value-loss = 0
  ownership-loss = 0
  score-loss = 0
  search-value-share = 0
  score-weight = 0
  pass-alive = false
)";

// Such a net is told no komi and predicts no score.
constexpr std::string_view kForLeelaZerosNet = R"(
  komi = 7.5
  komi-spread = 0
  score-weight = 0
)";

}  // namespace

void declare_preset(Options& options, Preset& preset) {
  options.add_choice("preset", preset, {"default", "leela-zero", "pure-zero"},
                     "Other defaults: Leela Zero's recipe, or stones and the result only");
}

Settings with_presets(Settings settings) {
  const auto has = [&](const char* name, std::string_view value) {
    return settings.contains(name) && to_lower(settings.at(name)) == value;
  };
  if (has("preset", "leela-zero")) {
    settings.merge(parse_config(kLeelaZero));
    settings.emplace("early-simulations", settings.at("simulations"));
  }
  if (has("preset", "pure-zero")) settings.merge(parse_config(kPureZero));
  if (has("architecture", "leela-zero")) settings.merge(parse_config(kForLeelaZerosNet));
  return settings;
}

}  // namespace kiai::train
