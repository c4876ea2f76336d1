#include "base/text/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace kiai {

bool is_nested_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= kMaxJsonDepth; ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return depth > kMaxJsonDepth;
}

Settings parse_json_object(std::string_view text) {
  const auto object =
      is_nested_too_deeply(text) ? nlohmann::json() : nlohmann::json::parse(text, nullptr, false);
  if (!object.is_object()) throw UsageError(R"(give a JSON object, as in {"key":"value"})");
  Settings members;
  for (const auto& [key, value] : object.items()) {
    members[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return members;
}

}  // namespace kiai
