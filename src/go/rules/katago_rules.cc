#include "go/rules/katago_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text/text.h"

namespace kiai::go {
namespace {

// Each is in the order of its enumeration.
constexpr std::array<std::string_view, 3> kKoWords{"SIMPLE", "POSITIONAL", "SITUATIONAL"};
constexpr std::array<std::string_view, 2> kScoringWords{"AREA", "TERRITORY"};
constexpr std::array<std::string_view, 3> kTaxWords{"NONE", "SEKI", "ALL"};
constexpr std::array<std::string_view, 3> kBonusWords{"0", "N", "N-1"};
constexpr std::array<std::string_view, 2> kTruthWords{"false", "true"};

// Calls `visit(key, field, words)` for each rule, in KataGo's order.
template <class SomeRules, class Visit>
void visit_rules(SomeRules& rules, Visit visit) {
  visit("friendlyPassOk", rules.friendly_pass, kTruthWords);
  visit("hasButton", rules.button, kTruthWords);
  visit("ko", rules.ko, kKoWords);
  visit("scoring", rules.scoring, kScoringWords);
  visit("suicide", rules.suicide, kTruthWords);
  visit("tax", rules.tax, kTaxWords);
  visit("whiteHandicapBonus", rules.handicap_bonus, kBonusWords);
}

}  // namespace

void set_katago_rule(Rules& rules, std::string_view key, std::string_view value) {
  bool known = false;
  visit_rules(rules, [&]<class Field>(std::string_view name, Field& field, const auto& words) {
    if (to_lower(name) != to_lower(key)) return;
    const auto found = std::ranges::find(words, to_lower(value), to_lower);
    if (found == words.end()) {
      throw UsageError(
          fmt::format("{} cannot be '{}'; give one of {}", name, value, fmt::join(words, ", ")));
    }
    field = static_cast<Field>(found - words.begin());
    known = true;
  });
  if (known) return;
  throw UsageError(
      fmt::format("there is no rule '{}'; use ko, scoring, tax, suicide, hasButton, "
                  "whiteHandicapBonus or friendlyPassOk",
                  key));
}

Rules require_consistent(const Rules& rules) {
  if (rules.button && rules.scoring == Scoring::kTerritory) {
    throw UsageError("the button needs area scoring; turn off the button (hasButton)");
  }
  return rules;
}

Rules with_katago_rule(Rules rules, std::string_view key, std::string_view value) {
  set_katago_rule(rules, key, value);
  return require_consistent(rules);
}

std::string format_katago_rules(const Rules& rules) {
  std::string text;
  visit_rules(rules, [&]<class Field>(std::string_view name, Field field, const auto& words) {
    const std::string_view quote = std::is_enum_v<Field> ? "\"" : "";
    text += fmt::format("{0}\"{1}\":{2}{3}{2}", text.empty() ? '{' : ',', name, quote,
                        words[static_cast<std::size_t>(field)]);
  });
  return text + '}';
}

}  // namespace kiai::go
