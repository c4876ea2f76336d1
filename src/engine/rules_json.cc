#include "engine/rules_json.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "engine/json_text.h"
#include "go/katago_rules.h"

namespace kiai {

Rules parse_katago_rules(std::string_view text, float komi) {
  text = trim(text);
  const bool is_object = text.starts_with('{');
  std::optional<Rules> rules = parse_rules(is_object ? "tromp-taylor" : text);
  if (!rules) {
    throw UsageError(fmt::format(
        "unknown rules '{}'; give a name such as japanese, chinese or aga, or a JSON object",
        text));
  }
  if (is_object) {
    for (const auto& [key, value] : parse_json_object(text)) set_katago_rule(*rules, key, value);
  }
  rules->komi = komi;
  return require_consistent(*rules);
}

}  // namespace kiai
