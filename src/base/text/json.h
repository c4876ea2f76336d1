// The little JSON that callers need without seeing a JSON library.
#pragma once

#include <string>
#include <string_view>

#include "base/options/options.h"

namespace kiai {

inline constexpr int kMaxJsonDepth = 16;

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_quote(std::string_view text);

// Whether brackets are open more than kMaxJsonDepth at once. `text` need not be valid.
bool is_nested_too_deeply(std::string_view text);

// The members of an object, with strings unquoted and all else as JSON. Throws UsageError if `text`
// is no object.
Settings parse_json_object(std::string_view text);

}  // namespace kiai
