#include "go/game_file.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "go/record_text.h"
#include "go/server_records.h"
#include "go/sgf_parser.h"

namespace kiai {
namespace {

// The game is read from the tree, so that the two agree on the moves even in a malformed record.
GameFile game_file_of(SgfTree tree, Rules defaults) {
  if (parse_number<int>(trim(tree.root().text("HA"))) >= 2) defaults.komi = 0.5F;
  // First, so that other programs know it before they meet any text.
  std::vector<SgfNode::Property>& root = tree.root().properties;
  std::erase_if(root, [](const SgfNode::Property& property) { return property.name == "CA"; });
  root.insert(root.begin(), {"CA", {"UTF-8"}});
  Game game = read_sgf(tree.to_sgf(), defaults);
  return {std::move(tree), std::move(game)};
}

GameFile read_utf8_sgf(std::string_view text, const Rules& defaults) {
  ParsedSgf parsed = parse_sgf_tree(text);
  try {
    GameFile file = game_file_of(std::move(parsed.tree), defaults);
    file.has_more_games = parsed.has_more_games;
    return file;
  } catch (const Error&) {
    read_sgf(text, defaults);  // Fails too, with the line of the user's own text.
    throw;
  }
}

// A wrong encoding can hide a bracket, so the first reading that parses wins.
GameFile read_sgf_file(std::string_view bytes, const Rules& defaults) {
  std::exception_ptr first_failure;
  for (const std::string& encoding : likely_encodings(bytes, declared_sgf_charset(bytes))) {
    try {
      return read_utf8_sgf(to_utf8(bytes, encoding), defaults);
    } catch (const Error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

}  // namespace

Rules usual_record_rules() { return *named_rules("japanese"); }

GameFile read_game_file(std::string_view bytes, const Rules& defaults) {
  require_record_size(bytes);
  std::string text = to_utf8(bytes, likely_encodings(bytes, "CP949").front());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  if (is_gib(text)) return game_file_of(read_gib(text), defaults);
  if (is_ngf(text)) return game_file_of(read_ngf(text), defaults);
  if (!holds_sgf_game(text)) throw Error("it holds no game; give an SGF, GIB or NGF file");
  return read_sgf_file(bytes, defaults);
}

}  // namespace kiai
