// Finds where each game of an SGF file begins and ends, so that a damaged game costs no other.
#pragma once

#include <string_view>
#include <vector>

namespace kiai::go {

// One game's part of a file.
struct RecordText {
  std::string_view text;
  int first_line = 1;
  int stray_moves = 0;  // Around it and in no game, as after a `)` that closed it too early.
};

// Each game of UTF-8 `text`, sound or not. Other text, such as a mail's header, is skipped.
std::vector<RecordText> split_sgf_games(std::string_view text);

// Whether `tree`, which starts with `(`, opens with a property that only a game's first node has.
// Inside another tree, it is taken for the next game.
bool opens_root(std::string_view tree);

}  // namespace kiai::go
