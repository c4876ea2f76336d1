#include "hosting/protocol/invite.h"

#include <fmt/format.h>

#include "base/io/sha256.h"
#include "base/os/system.h"
#include "base/text/text.h"

namespace kiai::hosting {
namespace {

constexpr std::size_t kSecretDigits = 32;
constexpr std::string_view kPinMark = "pin=";

}  // namespace

Invite Invite::parse(std::string_view text) {
  text = trim(text);
  const std::string_view url = text.substr(0, text.find('#'));
  const std::string_view secrets = text.substr(std::min(url.size() + 1, text.size()));
  const bool is_open = url == text || secrets.starts_with(kPinMark);
  const std::string_view token = is_open ? "" : secrets.substr(0, secrets.find('.'));
  const bool has_pin = token.size() < secrets.size();
  const std::string_view pin =
      has_pin ? secrets.substr(is_open ? kPinMark.size() : token.size() + 1) : "";
  if (!(is_open || is_hex(token, kSecretDigits)) || (has_pin && !is_hex(pin, 2 * sizeof(Digest)))) {
    throw UsageError(
        "that is no whole invite; copy all of it from the host's message, and put it in quotes");
  }
  return {http::ServerAddress::parse(url, std::string(pin)), std::string(token)};
}

std::string Invite::text() const {
  if (token.empty())
    return server.url() + (server.pin.empty() ? "" : fmt::format("#{}{}", kPinMark, server.pin));
  return fmt::format("{}#{}{}{}", server.url(), token, server.pin.empty() ? "" : ".", server.pin);
}

std::string fresh_secret() {
  Digest bytes{};
  fill_with_entropy(bytes);
  return to_hex(bytes).substr(0, kSecretDigits);
}

std::string hash_of_token(std::string_view token) { return to_hex(sha256(token)); }

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace kiai::hosting
