#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiai {

using Digest = std::array<std::uint8_t, 32>;

Digest sha256(std::string_view bytes);

inline std::string to_hex(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const std::uint8_t byte : digest) hex += {kDigits[byte / 16], kDigits[byte % 16]};
  return hex;
}

}  // namespace kiai
