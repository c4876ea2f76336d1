#include "selfplay/params.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/options/options.h"
#include "go/rules/katago_rules.h"

namespace kiai::selfplay {

void RuleChoices::declare(Options& options, go::Rules& rules) {
  Options all;
  go::declare_ruleset(all, rules);
  all.remove("handicap-bonus");
  for (Option option : all.all()) {
    if (option.name == "rules") {
      option.parse = [this, &rules, all](std::string_view text) {
        const std::optional<go::Rules> named = go::parse_rules(text);
        if (!named) return false;
        ruleset = go::format_rules(*named);
        rules = *named;
        rules.handicap_bonus = go::HandicapBonus::kNone;
        all.set(parts);
        return true;
      };
      option.show = [this, &rules] { return ruleset.empty() ? go::format_rules(rules) : ruleset; };
    } else {
      option.parse = [this, name = option.name, parse = option.parse](std::string_view text) {
        if (!parse(text)) return false;
        parts[name] = text;
        return true;
      };
    }
    options.add(std::move(option));
  }
}

std::string SelfPlayParams::settings_beyond_plain_rules() const {
  go::Rules used = rules;
  go::Rules plain = rules.as_plain();
  Options used_parts;
  Options plain_parts;
  go::declare_ruleset(used_parts, used);
  go::declare_ruleset(plain_parts, plain);
  used_parts.remove("rules");
  std::vector<std::string> settings;
  for (const Option& part : used_parts.all()) {
    if (part.show() == plain_parts.find(part.name).show()) continue;
    settings.push_back(fmt::format("{} = {}", part.name, part.show()));
  }
  if (start.other_rules_share > 0) {
    settings.push_back(fmt::format("other-rules-share = {}", start.other_rules_share));
  }
  return fmt::format("{}", fmt::join(settings, ", "));
}

void SelfPlayParams::suit(const net::NetTraits& net) {
  const std::string settings = settings_beyond_plain_rules();
  counts_by_rules = !settings.empty();
  if (net.reads_rules || settings.empty()) return;
  throw UsageError(
      fmt::format("this net is not told the rules, so it cannot play with {}; choose one of "
                  "KataGo's or an extended net, such as builtin",
                  settings));
}

float SelfPlayParams::temperature_at(const go::Position& position) const {
  const auto early_moves = static_cast<int>(std::lround(sampling_share * position.size().area()));
  return temperature.at(position.move_count() - early_moves, position.size());
}

std::vector<go::BoardSize> SelfPlayParams::sizes() const {
  std::vector<go::BoardSize> all;
  for (const BoardShare& board : mix.with(size)) all.push_back(board.size);
  return all;
}

go::BoardSize SelfPlayParams::largest_size() const {
  return std::ranges::max(sizes(), {}, &go::BoardSize::area);
}

go::BoardSize SelfPlayParams::largest_played_size() const {
  const auto area_if_played = [](const BoardShare& board) {
    return board.share > 0 ? board.size.area() : 0;
  };
  return std::ranges::max(mix.with(size), {}, area_if_played).size;
}

void SelfPlayParams::declare(Options& options) {
  mix.declare(options);
  rule_choices.declare(options, rules);
  options.add("other-rules-share", start.other_rules_share, {0, 1},
              "Share of games under rules that are drawn at random; it needs an extended net");
  start.declare(options);
  options.add("sampling-share", sampling_share, {0, 2},
              "Number of first moves drawn at early-move-temperature, over the board's area");
  temperature.declare(options);
  effort.declare(options);
  resign.declare(options);
  options.add("surprise-weight", surprise_weight, {0, 1},
              "Share of a game's rows that go to its turns by how far search moved the policy");
  options.add_flag("pass-alive", uses_pass_alive,
                   "Never play inside pass-alive territory, and stop once it covers the board");
  search.declare(options);
}

void SelfPlayParams::declare_local(Options& options) { careless.declare(options); }

void SelfPlayParams::check() const {
  go::require_consistent(rules);
  mix.check(size);
  start.check(sizes());
  resign.check();
  search.check();
}

}  // namespace kiai::selfplay
