// Rules as KataGo's protocols write them. Case does not matter when they are read. Mistakes throw
// UsageError.
#pragma once

#include <string_view>

#include "go/rules/rules.h"

namespace kiai::protocol {

// A name such as "New Zealand", or a JSON object. What an object leaves out is as in Tromp-Taylor,
// except that territory scoring brings the tax on sekis. The komi is the rules' usual one, unless
// the text has its own.
go::Rules parse_katago_rules(std::string_view text);

// The same for a text that may not have a komi.
go::Rules parse_katago_rules(std::string_view text, float komi);

// 6.5 by territory, 7 with a button, and otherwise 7.5.
float usual_katago_komi(go::Scoring scoring, bool has_button);

}  // namespace kiai::protocol
