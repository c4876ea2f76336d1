#include "http/server.h"

#include <fmt/format.h>

namespace kiai::http {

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
  return fmt::format("http{}://{}:{}/", certificate.empty() ? "" : "s",
                     is_ipv6 ? "[" + host + "]" : host, port);
}

bool is_loopback_name(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  const bool has_port = colon != std::string::npos && parse_number<int>(host.substr(colon + 1));
  const std::string name = to_lower(has_port ? host.substr(0, colon) : host);
  return name == "127.0.0.1" || name == "localhost" || name == "[::1]" || host == "::1";
}

}  // namespace kiai::http
