// Rules as KataGo's protocols write them. Komi is no part of them, and case does not matter when
// they are read. Mistakes throw UsageError.
#pragma once

#include <string>
#include <string_view>

#include "go/rules.h"

namespace kiai {

// A name such as "New Zealand", or a JSON object; what an object leaves out is as in Tromp-Taylor.
Rules parse_katago_rules(std::string_view text, float komi);

// `rules` with one key of that object changed, as by `kata-set-rule ko SIMPLE`.
Rules with_katago_rule(Rules rules, std::string_view key, std::string_view value);

// The object on one line, as `kata-get-rules` answers.
std::string format_katago_rules(const Rules& rules);

}  // namespace kiai
