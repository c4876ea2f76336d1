// Helpers around nlohmann/json. This header does not include the library, which is slow to compile.
#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "base/options/options.h"

namespace kiai {

inline constexpr int kMaxJsonDepth = 16;

// An nlohmann::json or ordered_json, on one line. Bytes that are not UTF-8 become U+FFFD, where the
// library would throw.
template <class Json>
std::string dump_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// So that the library, which writes every digit that a double needs, writes a short number.
inline double rounded(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale;
}

// Whether brackets are open more than kMaxJsonDepth at once. `text` need not be valid.
bool is_nested_too_deeply(std::string_view text);

// The members of an object, with strings unquoted and all else as JSON. Throws UsageError if `text`
// is no object.
Settings parse_json_object(std::string_view text);

}  // namespace kiai
