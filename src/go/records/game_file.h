// A recorded game that is ready to be studied: what its file leaves unsaid is guessed, and noted.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "go/records/record_file.h"
#include "go/records/sgf/reader.h"
#include "go/rules/game.h"

namespace kiai::go {

inline constexpr std::size_t kMaxGameFileBytes = kMaxSgfBytes;

struct GameFile {
  SgfTree tree;
  Game game;                       // Its main line, up to any move on a stone.
  std::vector<std::string> notes;  // Sentences on what is missing, and on each guess.
  bool is_komi_guessed = false;
};

// What the user knows better than the records.
struct KnownRules {
  std::optional<Rules> rules;  // Without their komi.
  std::optional<float> komi;
};

// Throws with the line and the cause, also if the file's text could not be decoded.
GameFile read_game(const RecordFile& file, int index, const KnownRules& known = {});

// The first game, for a caller that shows neither names nor notes. So a move on a stone is refused,
// text that cannot be decoded is not, and what is missing is logged.
GameFile read_game_file(std::string_view bytes);

}  // namespace kiai::go
