// A game as a user brings it: an SGF, Tygem GIB or WBaduk NGF file, known by its content, in any of
// the encodings that servers write.
#pragma once

#include <string_view>

#include "go/game.h"
#include "go/sgf_reader.h"
#include "go/sgf_tree.h"

namespace kiai {

inline constexpr std::size_t kMaxGameFileBytes = kMaxSgfBytes;

struct GameFile {
  SgfTree tree;  // All of the file's first game, with CA[UTF-8].
  Game game;     // Its main line.
  bool has_more_games = false;
};

// Japanese, which most records without RU were played under.
Rules usual_record_rules();

// `defaults` stand in for what the record does not state, except that a handicap game's komi is
// then 0.5. Throws with the line and the cause.
GameFile read_game_file(std::string_view bytes, const Rules& defaults = usual_record_rules());

}  // namespace kiai
