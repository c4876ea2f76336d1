// SGF's syntax, without its meaning.
#pragma once

#include <cstdint>

#include "go/records/sgf/collection.h"
#include "go/records/sgf/tree.h"

namespace kiai::go {

// A larger tree is refused. Its nodes and its values count.
inline constexpr std::size_t kMaxSgfTreeSize = 1'000'000;

enum class Variations : std::uint8_t { kKeep, kSkip };

// What the reader of any format gives.
struct ParsedRecord {
  SgfTree tree;
  bool is_cut_off = false;  // The text ends before the game does.
};

// `game` is from split_sgf_games. Throws with the line and the cause.
ParsedRecord parse_sgf(const RecordText& game, Variations variations);

}  // namespace kiai::go
