#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiai {

using Digest = std::array<std::uint8_t, 32>;

// The engine-only build lacks this, since it has no OpenSSL.
Digest sha256(std::string_view bytes);

// Tells a user's own nets, games and settings apart, in every build. It is SHA-256, except in the
// engine-only build. There only its first eight bytes are set, and it resists no forger.
Digest fingerprint(std::string_view bytes);

inline std::string to_hex(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const std::uint8_t byte : digest) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

}  // namespace kiai
