// The parts of the rules under KataGo's names. Komi is none of them, and case does not matter when
// they are read. Mistakes throw UsageError.
#pragma once

#include <string>
#include <string_view>

#include "go/rules/rules.h"

namespace kiai::go {

// Leaves the whole unchecked, for a caller that has more parts to set.
void set_katago_rule(Rules& rules, std::string_view key, std::string_view value);

// Returns `rules`, unless its parts contradict each other.
Rules require_consistent(const Rules& rules);

// `rules` with one part changed, as by `kata-set-rule ko SIMPLE`.
Rules with_katago_rule(Rules rules, std::string_view key, std::string_view value);

// A JSON object on one line, as `kata-get-rules` answers.
std::string format_katago_rules(const Rules& rules);

}  // namespace kiai::go
