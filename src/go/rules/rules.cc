#include "go/rules/rules.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/options/options.h"
#include "base/text/text.h"
#include "go/notation.h"

namespace kiai::go {
namespace {

struct Ruleset {
  std::string_view names;  // The first is the one that is written.
  Rules rules;
};

constexpr auto kRulesets = [] {
  using enum KoRule;
  using enum Scoring;
  using Bonus = HandicapBonus;
  // clang-format off
  return std::to_array<Ruleset>({
      // Ko, suicide, komi, scoring, tax, handicap bonus, button, friendly pass.
      {"chinese",
       {kSimple,      false, 7.5, kArea,      Tax::kNone, Bonus::kN,         false, true}},
      {"chinese-kgs chinese-ogs",
       {kPositional,  false, 7.5, kArea,      Tax::kNone, Bonus::kN,         false, true}},
      {"japanese korean",
       {kSimple,      false, 6.5, kTerritory, Tax::kSeki, Bonus::kNone,      false, false}},
      {"aga bga french",
       {kSituational, false, 7.5, kArea,      Tax::kNone, Bonus::kNMinusOne, false, true}},
      {"aga-button",
       {kSituational, false, 7,   kArea,      Tax::kNone, Bonus::kNMinusOne, true,  true}},
      {"new-zealand nz",
       {kSituational, true,  7.5, kArea,      Tax::kNone, Bonus::kNone,      false, true}},
      {"tromp-taylor",
       {kPositional,  true,  7.5, kArea,      Tax::kNone, Bonus::kNone,      false, false}},
      {"goe ing",
       {kPositional,  true,  7.5, kArea,      Tax::kNone, Bonus::kNone,      false, true}},
      {"stone-scoring ancient-area",
       {kSimple,      false, 7.5, kArea,      Tax::kAll,  Bonus::kNone,      false, true}},
      {"ancient-territory",
       {kSimple,      false, 6.5, kTerritory, Tax::kAll,  Bonus::kNone,      false, false}},
  });
  // clang-format on
}();

// Lower case, without spaces, `_` or `-`.
std::string fold_name(std::string_view name) {
  std::string folded = to_lower(trim(name));
  std::erase_if(folded, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return folded;
}

using Spellings = std::initializer_list<std::string_view>;

// Calls visit(part, spellings), with one spelling for each value, in the order that KataGo writes.
template <class Visit>
void for_each_spelled_part(Rules& rules, Visit visit) {
  visit(rules.ko, Spellings{"koSIMPLE", "koPOSITIONAL", "koSITUATIONAL"});
  visit(rules.scoring, Spellings{"scoreAREA", "scoreTERRITORY"});
  visit(rules.tax, Spellings{"taxNONE", "taxSEKI", "taxALL"});
  visit(rules.suicide, Spellings{"sui0", "sui1"});
  visit(rules.button, Spellings{"", "button1"});
  visit(rules.handicap_bonus, Spellings{"", "whbN", "whbN-1"});
  visit(rules.friendly_pass, Spellings{"", "fpok1"});
}

std::optional<Rules> parse_spelled_parts(std::string_view text) {
  Rules rules;
  for_each_spelled_part(rules, [&]<class Part>(Part& part, Spellings spellings) {
    // Backwards, because one spelling may start with an earlier one.
    for (std::size_t value = spellings.size(); value-- > 0;) {
      if (!text.starts_with(spellings.begin()[value])) continue;
      text.remove_prefix(spellings.begin()[value].size());
      part = static_cast<Part>(value);
      return;
    }
  });
  rules.komi = rules.scoring == Scoring::kTerritory ? 6.5F : rules.button ? 7 : 7.5F;
  return text.empty() ? std::optional(rules) : std::nullopt;
}

void declare_every_part(Options& options, Rules& rules) {
  declare_rules(options, rules);
  options.add_choice("scoring", rules.scoring, {"area", "territory"}, "What is counted");
  options.add_choice("tax", rules.tax, {"none", "seki", "all"},
                     "Leave out the points in a seki, or also two points of every group");
  options.add_flag("button", rules.button, "Give half a point to the first player to pass");
  options.add_choice("handicap-bonus", rules.handicap_bonus, {"0", "n", "n-1"},
                     "White's points for n handicap stones");
  options.add_flag("friendly-pass", rules.friendly_pass,
                   "Dead stones need not be captured before passing");
}

}  // namespace

std::optional<Rules> named_rules(std::string_view name) {
  const std::string wanted = fold_name(name);
  for (const Ruleset& ruleset : kRulesets) {
    if (std::ranges::count(split_words(ruleset.names), wanted, fold_name) > 0) return ruleset.rules;
  }
  return std::nullopt;
}

std::optional<std::string_view> name_of_rules(const Rules& rules) {
  for (Ruleset ruleset : kRulesets) {
    ruleset.rules.komi = rules.komi;
    if (ruleset.rules == rules) return split_words(ruleset.names).front();
  }
  return std::nullopt;
}

std::string format_rules(const Rules& rules) {
  if (const auto name = name_of_rules(rules)) return std::string(*name);
  std::string text;
  Rules parts = rules;
  for_each_spelled_part(parts, [&](auto part, Spellings spellings) {
    text += spellings.begin()[static_cast<std::size_t>(part)];
  });
  return text;
}

std::optional<Rules> parse_rules(std::string_view text) {
  return text.starts_with("ko") && !named_rules(text) ? parse_spelled_parts(text)
                                                      : named_rules(text);
}

void declare_rules(Options& options, Rules& rules) {
  options.add("komi", rules.komi, {-kMaxKomi, kMaxKomi}, "Points added to White's score");
  options.add_choice("ko", rules.ko, {"simple", "positional", "situational"}, "Ko rule");
  options.add_flag("suicide", rules.suicide, "Allow suicide of two or more stones");
}

void declare_ruleset(Options& options, Rules& rules) {
  Options parts;
  declare_every_part(parts, rules);
  const auto given = std::make_shared<Settings>();
  const auto parse = [&rules, parts, given](std::string_view text) {
    const std::optional<Rules> parsed = parse_rules(text);
    rules = parsed.value_or(rules);
    parts.set(*given);
    return parsed.has_value();
  };
  options.add({"rules", Option::Kind::kText,
               "chinese, japanese, korean, aga, new-zealand, tromp-taylor or another ruleset",
               "Sets komi and the other parts of the rules, except those that are given", parse,
               [&rules] { return format_rules(rules); }});
  for (Option part : parts.all()) {
    part.parse = [given, name = part.name, parse_part = part.parse](std::string_view text) {
      if (!parse_part(text)) return false;
      (*given)[name] = text;
      return true;
    };
    options.add(std::move(part));
  }
}

void declare_board_size(Options& options, BoardSize& size) {
  const auto parse = [&size](std::string_view text) {
    const std::optional<BoardSize> parsed = parse_board_size(text);
    size = parsed.value_or(size);
    return parsed.has_value();
  };
  options.add({"size", Option::Kind::kText, "N or WIDTHxHEIGHT, from 2 to 19", "Board size", parse,
               [&size] { return format_board_size(size); }});
}

}  // namespace kiai::go
