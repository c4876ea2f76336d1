#include "go/records/sgf/rules.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text/text.h"

namespace kiai::go {
namespace {

struct RuAlias {
  std::string_view spelling;
  std::string_view ruleset;
};

constexpr auto kRuAliases = std::to_array<RuAlias>({
    {"cn", "chinese"},
    {"china", "chinese"},
    {"中国", "chinese"},
    {"中國", "chinese"},
    {"jp", "japanese"},
    {"japan", "japanese"},
    {"日本", "japanese"},
    {"ko", "korean"},
    {"kr", "korean"},
    {"korea", "korean"},
    {"韩国", "korean"},
    {"한국", "korean"},
    {"american", "aga"},
    {"british", "bga"},
    {"tt", "tromp-taylor"},
});

constexpr auto kWrittenRuNames =
    std::to_array<std::string_view>({"AGA", "Chinese", "GOE", "Japanese", "NZ", "Tromp-Taylor"});

std::optional<Rules> aliased_rules(std::string_view word) {
  for (const RuAlias& alias : kRuAliases) {
    // Chinese, Japanese and Korean put no space before their word for "rules".
    const bool is_ascii = (alias.spelling[0] & 0x80) == 0;
    if (is_ascii ? word == alias.spelling : word.starts_with(alias.spelling)) {
      return named_rules(alias.ruleset);
    }
  }
  return named_rules(word);
}

}  // namespace

std::optional<Rules> parse_sgf_rules(std::string_view text) {
  if (const auto rules = parse_rules(text)) return rules;
  // The name comes first and has one or two words. Remarks follow it.
  std::string lower = to_lower(text);
  std::ranges::replace_if(lower, [](char c) { return (c & 0x80) == 0 && c < 'a'; }, ' ');
  const std::vector<std::string_view> words = split_words(lower);
  if (words.size() >= 2) {
    if (const auto rules = named_rules(std::string(words[0]).append(words[1]))) return rules;
  }
  return words.empty() ? std::nullopt : aliased_rules(words[0]);
}

std::string format_sgf_rules(const Rules& rules) {
  for (const std::string_view name : kWrittenRuNames) {
    if (name_of_rules(*named_rules(name)) == name_of_rules(rules)) return std::string(name);
  }
  return format_rules(rules);
}

}  // namespace kiai::go
