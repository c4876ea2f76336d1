#pragma once

#include <string>

#include "go/rules/game.h"

namespace kiai::protocol {

// The board with coordinates and the last move in brackets, then the turn, komi and captures. No
// line is blank, so it fits in a GTP reply.
std::string draw_game(const go::Game& game);

}  // namespace kiai::protocol
