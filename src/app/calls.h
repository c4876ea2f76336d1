// How the parts of the app offer their calls.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "app/json.h"
#include "base/error.h"

namespace kiai::app {

struct Request {
  const Json& arguments;
  std::string_view bytes;  // Of a file.

  const Json& operator[](const char* name) const { return arguments.at(name); }
  std::string text(const char* name) const { return arguments.value(name, ""); }
  bool is_set(const char* name) const { return arguments.value(name, false); }
};

// By name, as in "library/list". No call searches, or waits for a search.
using Calls = std::map<std::string, std::function<Json(const Request&)>>;

// Work that a page has asked for stops when the page has not asked again for this long.
inline constexpr double kSecondsOfInterest = 3;

}  // namespace kiai::app
