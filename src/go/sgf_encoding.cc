#include "go/sgf_encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <string>

#include "base/text.h"

namespace kiai {

SgfEncoding sgf_encoding_named(std::string_view name) {
  const std::string lower = to_lower(name);
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
  };
  if (mentions({"shift", "sjis", "932", "31j"})) return SgfEncoding::kShiftJis;
  if (mentions({"gb", "big", "936", "949", "950"})) return SgfEncoding::kDoubleByte;
  return SgfEncoding::kAsciiSafe;
}

bool starts_with_byte_pair(std::string_view text, SgfEncoding encoding) {
  if (encoding == SgfEncoding::kAsciiSafe || text.size() < 2) return false;
  const auto lead = static_cast<unsigned char>(text[0]);
  const bool is_kana = encoding == SgfEncoding::kShiftJis && lead >= 0xa0 && lead <= 0xdf;
  return lead >= 0x81 && lead <= 0xfe && !is_kana;
}

int utf8_character_bytes(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  const int length = std::countl_one(lead);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > std::ssize(text)) return 0;
  int code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = (code << 6) | (next & 0x3f);
  }
  constexpr std::array kSmallestByLength{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kSmallestByLength[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

bool is_utf8(std::string_view text) {
  while (const int length = utf8_character_bytes(text)) text.remove_prefix(length);
  return text.empty();
}

}  // namespace kiai
