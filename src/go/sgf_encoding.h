// Just enough about text encodings to tell where the characters of an SGF value end. In Shift-JIS,
// GBK and Big5 a character's second byte can be that of `]` or `\`.
#pragma once

#include <cstdint>
#include <string_view>

namespace kiai {

enum class SgfEncoding : std::uint8_t {
  kAsciiSafe,   // UTF-8, Latin-1, EUC: a byte that looks like ASCII is ASCII.
  kDoubleByte,  // GBK, Big5.
  kShiftJis,    // Also has one-byte characters above ASCII.
};

// `name` is the value of CA.
SgfEncoding sgf_encoding_named(std::string_view name);

// Whether the first two bytes of `text` are one character.
bool starts_with_byte_pair(std::string_view text, SgfEncoding encoding);

// The length of the first character of `text`; 0 if it is not valid UTF-8.
int utf8_character_bytes(std::string_view text);
bool is_utf8(std::string_view text);

}  // namespace kiai
