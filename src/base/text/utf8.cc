#include "base/text/utf8.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "base/text/text.h"

namespace kiai {
namespace {

bool is_control_character(std::string_view character) {
  return character < " " || (character >= "\x7f" && character < "\u00a0");
}

// Joins what `rewrite` gives for each character, and for each byte that is none.
template <class Rewrite>
std::string rewrite_characters(std::string_view text, Rewrite rewrite) {
  std::string result;
  while (!text.empty()) {
    const int length = utf8_character_bytes(text);
    const std::string_view character = text.substr(0, std::max(length, 1));
    result += rewrite(character, length > 0);
    text.remove_prefix(character.size());
  }
  return result;
}

}  // namespace

int utf8_character_bytes(std::string_view text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, next + text.size());
  return code == utf::illegal || code == utf::incomplete ? 0 : static_cast<int>(next - text.data());
}

bool is_utf8(std::string_view text) {
  while (const int length = utf8_character_bytes(text)) text.remove_prefix(length);
  return text.empty();
}

std::string valid_utf8(std::string_view bytes) {
  return rewrite_characters(bytes, [](std::string_view character, bool is_valid) {
    return is_valid ? character : kReplacementCharacter;
  });
}

std::string printable(std::string_view text) {
  return rewrite_characters(text, [](std::string_view character, bool is_valid) {
    if (!is_valid) return kReplacementCharacter;
    return is_control_character(character) ? std::string_view(" ") : character;
  });
}

std::string one_line(std::string_view text) {
  constexpr std::size_t kMostBytes = 200;
  std::string line = printable(trim(text));
  if (line.size() <= kMostBytes) return line;
  std::size_t end = kMostBytes;
  while (utf8_character_bytes(std::string_view(line).substr(end)) == 0) --end;
  return line.substr(0, end) + "…";
}

std::string terminal_text(std::string_view text) {
  return rewrite_characters(text, [](std::string_view character, bool is_valid) {
    const bool is_layout = character == "\n" || character == "\t";
    if (is_layout || (is_valid && !is_control_character(character))) return std::string(character);
    std::string spelt;
    for (const unsigned char byte : character) spelt += fmt::format("\\x{:02x}", byte);
    return spelt;
  });
}

}  // namespace kiai
