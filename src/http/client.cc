#include "http/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text/text.h"

namespace kiai::http {
namespace {

bool is_authority(std::string_view text) {
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  if (colon != std::string_view::npos && !parse_number<std::uint16_t>(text.substr(colon + 1)))
    return false;
  std::string host = to_lower(text.substr(0, colon));
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  if (is_ipv6) host = host.substr(1, host.size() - 2);
  const char* letters = is_ipv6 ? "0123456789abcdef:" : "0123456789abcdefghijklmnopqrstuvwxyz.-_";
  return !host.empty() && host.find_first_not_of(letters) == std::string::npos;
}

}  // namespace

ServerAddress ServerAddress::parse(std::string_view url, std::string pin) {
  ServerAddress address{.has_tls = url.starts_with("https://"), .pin = std::move(pin)};
  const bool has_scheme = address.has_tls || url.starts_with("http://");
  if (has_scheme) url.remove_prefix(url.find("//") + 2);
  address.authority = url.substr(0, url.find('/'));
  address.prefix = url.substr(address.authority.size());
  if (!address.prefix.ends_with('/')) address.prefix += '/';
  const auto is_odd = [](char c) { return c <= ' ' || c == '#' || c == '?'; };
  if (!has_scheme || !is_authority(address.authority) || std::ranges::any_of(url, is_odd)) {
    throw UsageError("an address must look like https://go.example.org:8362/");
  }
  return address;
}

std::string ServerAddress::url() const {
  return fmt::format("http{}://{}{}", has_tls ? "s" : "", authority, prefix);
}

}  // namespace kiai::http
