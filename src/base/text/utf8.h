// Checks UTF-8, and makes any bytes fit to be shown.
#pragma once

#include <string>
#include <string_view>

namespace kiai {

inline constexpr std::string_view kReplacementCharacter = "\uFFFD";
inline constexpr std::string_view kByteOrderMark = "\uFEFF";

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// The length of the first character of `text`; 0 if it is not valid UTF-8.
int utf8_character_bytes(std::string_view text);
bool is_utf8(std::string_view text);

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view bytes);

// The same, and with spaces for control characters: a name, for a heading or a table.
std::string printable(std::string_view text);
// Printable, trimmed, and cut to a length that fits a heading.
std::string one_line(std::string_view text);

// With control characters and bytes that are not UTF-8 spelt out, as in `\x1b`, so that the text
// cannot steer a terminal. Line ends and tabs stay.
std::string terminal_text(std::string_view text);

}  // namespace kiai
