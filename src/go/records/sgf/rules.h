// The values of SGF's RU property.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "go/rules/rules.h"

namespace kiai::go {

// "Japanese", "japanese rules", "AGA (Area)", "cn", "中国规则" and whatever parse_rules reads.
std::optional<Rules> parse_sgf_rules(std::string_view text);

// The name that the SGF standard or common use gives them, if there is one.
std::string format_sgf_rules(const Rules& rules);

}  // namespace kiai::go
