#include "data/sgf_collection.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "go/sgf_encoding.h"

namespace kiai {
namespace {

constexpr std::string_view kSgfSpace = " \t\r\n\v\f";

std::string_view after_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kSgfSpace), text.size()));
}

// Whether `text`, which follows a `(`, starts with a property that only a game's first node has.
bool opens_root(std::string_view text) {
  text = after_space(text);
  if (text.starts_with(';')) text = after_space(text.substr(1));
  constexpr std::array kRootProperties{"GM[", "FF[", "SZ[", "CA[", "AP["};
  return std::ranges::any_of(kRootProperties,
                             [&](const char* name) { return text.starts_with(name); });
}

// A node follows the `(`, or the properties of one whose `;` a server left out.
std::size_t find_game_start(std::string_view text) {
  for (std::size_t at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    const std::string_view inside = after_space(text.substr(at + 1));
    if (inside.starts_with(';') || (inside.size() > 2 && inside[2] == '[')) return at;
  }
  return text.size();
}

struct GameExtent {
  std::size_t bytes = 0;
  bool is_sound = true;
};

// `text` starts with the game's `(`. A game that lacks its `)` ends where the next one opens.
GameExtent measure_game(std::string_view text, SgfEncoding encoding) {
  GameExtent extent;
  int depth = 0;
  bool in_value = false;
  for (std::size_t& at = extent.bytes; at < text.size(); ++at) {
    const char next = text[at];
    if (in_value) {
      in_value = next != ']';
      if (next == '\\') ++at;
      if (starts_with_byte_pair(text.substr(at), encoding)) ++at;
    } else if (next == '[') {
      in_value = true;
    } else if (next == '(') {
      if (depth++ > 0 && opens_root(text.substr(at + 1))) return {at, false};
    } else if (next == ')') {
      if (--depth == 0) return {at + 1, extent.is_sound};
    } else if (next != ';' && kSgfSpace.find(next) == std::string_view::npos) {
      extent.is_sound &= std::isalpha(static_cast<unsigned char>(next)) != 0;
    }
  }
  return {text.size(), false};
}

// Where a value ends depends on the encoding, and CA is often missing or wrong.
std::size_t bytes_of_game(std::string_view text) {
  using enum SgfEncoding;
  const GameExtent plain = measure_game(text, kAsciiSafe);
  const std::string_view game = text.substr(0, plain.bytes);
  if (is_utf8(game)) return plain.bytes;

  const std::size_t at = game.find("CA[");
  const SgfEncoding declared =
      at == std::string_view::npos
          ? kAsciiSafe
          : sgf_encoding_named(game.substr(at + 3, game.find(']', at) - at - 3));
  for (const SgfEncoding encoding : {declared, kAsciiSafe, kDoubleByte, kShiftJis}) {
    const GameExtent extent = measure_game(text, encoding);
    if (extent.is_sound) return extent.bytes;
  }
  return plain.bytes;
}

}  // namespace

void for_each_sgf_game(std::string_view text, const std::function<void(std::string_view)>& visit) {
  do {
    const std::size_t start = find_game_start(text);
    const std::size_t end = start + bytes_of_game(text.substr(start));
    visit(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(find_game_start(text));
  } while (!text.empty());
}

}  // namespace kiai
