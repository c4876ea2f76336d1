// What several codecs have in common.
#pragma once

#include "net/inputs/codec.h"

namespace kiai::net {

// The komi and every bonus, for the player to move.
float mover_komi(const go::Position& position);

// Whether the net is to be shown no moves, and not that a pass would end the game. A net that sees
// that values the position as if the dead stones counted.
bool hides_history(const go::Position& position, const NetHints& hints,
                   bool pass_alive_as_if_suicide = false);

// Leela Zero counts rows from the bottom, so it transposes about our other diagonal.
std::span<const go::Point> leela_symmetry(const go::Geometry& geometry, int symmetry);

// ln(1 + e^x), which makes an output positive.
float softplus(float x);

}  // namespace kiai::net
