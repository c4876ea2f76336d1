// Reads game records as servers and editors write them.
#pragma once

#include <climits>
#include <cstddef>
#include <string_view>

#include "go/rules/game.h"

namespace kiai::go {

// Larger records are refused. A step is a move or a node with set-up stones.
inline constexpr std::size_t kMaxSgfBytes = 8 << 20;
inline constexpr std::size_t kMaxSgfSteps = 10000;

// Throws if there are more than kMaxSgfBytes.
void require_record_size(std::string_view bytes);

// The main line of the first game, up to but without move number `stop_before_move`, counted from
// 1. KM and a known RU replace their parts of `defaults`. Throws with the line and the cause.
Game read_sgf(std::string_view text, const Rules& defaults, int stop_before_move = INT_MAX);

}  // namespace kiai::go
