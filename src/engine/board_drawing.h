#pragma once

#include <string>

#include "go/game.h"

namespace kiai {

// The board with coordinates and the last move in brackets, then the turn, komi and captures. No
// line is blank, so it fits in a GTP reply.
std::string draw_game(const Game& game);

}  // namespace kiai
