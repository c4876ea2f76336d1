// Rules as KataGo's protocols write them. Komi is no part of them, and case does not matter when
// they are read. Mistakes throw UsageError.
#pragma once

#include <string_view>

#include "go/rules.h"

namespace kiai {

// A name such as "New Zealand", or a JSON object; what an object leaves out is as in Tromp-Taylor.
Rules parse_katago_rules(std::string_view text, float komi);

}  // namespace kiai
