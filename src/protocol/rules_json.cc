#include "protocol/rules_json.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/text/json.h"
#include "base/text/text.h"
#include "go/rules/katago_rules.h"

namespace kiai::protocol {
namespace {

float parse_komi_of_rules(std::string_view text) {
  const std::optional<float> komi = parse_number<float>(text);
  if (komi && std::fabs(*komi) <= go::kMaxKomi && std::fmod(*komi, 0.5F) == 0) return *komi;
  throw UsageError(fmt::format("komi cannot be '{0}'; give a multiple of 0.5 from -{1} to {1}",
                               text, go::kMaxKomi));
}

go::Rules parse_rules_object(std::string_view text) {
  go::Rules rules = *go::named_rules("tromp-taylor");
  std::optional<float> komi;
  bool has_tax = false;
  for (const auto& [key, value] : parse_json_object(text)) {
    const std::string name = to_lower(key);
    has_tax |= name == "tax";
    if (name == "komi") {
      komi = parse_komi_of_rules(value);
    } else {
      go::set_katago_rule(rules, name == "score" ? "scoring" : key, value);
    }
  }
  if (!has_tax && rules.scoring == go::Scoring::kTerritory) rules.tax = go::Tax::kSeki;
  rules.komi = komi.value_or(usual_katago_komi(rules.scoring, rules.button));
  return rules;
}

}  // namespace

go::Rules parse_katago_rules(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{')) return go::require_consistent(parse_rules_object(text));
  // KataGo's records spell out the parts, and may end with the komi: "koSIMPLE...komi6.5".
  constexpr std::string_view kKomi = "komi";
  const std::size_t komi_at = text.find(kKomi);
  std::optional<go::Rules> rules = go::parse_rules(text.substr(0, komi_at));
  if (!rules) {
    throw UsageError(fmt::format(
        "unknown rules '{}'; give a name such as japanese, chinese or aga, or a JSON object",
        text));
  }
  if (komi_at != std::string_view::npos) {
    rules->komi = parse_komi_of_rules(text.substr(komi_at + kKomi.size()));
  }
  return go::require_consistent(*rules);
}

go::Rules parse_katago_rules(std::string_view text, float komi) {
  go::Rules rules = parse_katago_rules(text);
  if (to_lower(text).find("komi") != std::string::npos) {
    throw UsageError("these rules may not hold a komi; set it with the command komi");
  }
  rules.komi = komi;
  return rules;
}

float usual_katago_komi(go::Scoring scoring, bool has_button) {
  return scoring == go::Scoring::kTerritory ? 6.5F : has_button ? 7 : 7.5F;
}

}  // namespace kiai::protocol
