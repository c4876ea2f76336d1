#include "server/http.h"

#include <fmt/core.h>

namespace kiai {

std::string WebRequest::text(const std::string& name) const {
  const auto found = query.find(name);
  return found != query.end() ? found->second : "";
}

std::int64_t WebRequest::integer(const std::string& name, Range<std::int64_t> range) const {
  const std::optional<std::int64_t> value = parse_number<std::int64_t>(text(name));
  if (value && *value >= range.min && *value <= range.max) return *value;
  throw UsageError(
      fmt::format("{} must be a whole number from {} to {}", name, range.min, range.max));
}

std::string Endpoint::url() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", is_ipv6 ? "[" + host + "]" : host, port);
}

}  // namespace kiai
