// Settles doubtful groups by letting a net's policy play both sides. The net finds the vital points
// and the answers to threats. Fixed rules make up for what it lacks: a player may not pass while it
// can take a liberty of a doubtful chain, fill its own eye, or break a seki.
#pragma once

#include <vector>

#include "backend/model.h"

namespace kiai::endgame {

struct NetPlayouts {
  go::PointSet doubtful;  // The stones to attack.
  go::PointSet dead;      // Attacked only where they keep an attacker short of liberties.
  float komi = 0;
  int lines = 0;  // They differ in who starts, and in how the board is turned for the net.
  int most_moves = 0;
  double seconds = 0;
};

// For each line, the doubtful stones that died in it. Empty if the time ran out. `batch` has room
// for all lines.
std::vector<go::PointSet> play_out_with_net(const backend::Model& model, backend::Batch& batch,
                                            const go::Board& board, const NetPlayouts& playouts);

}  // namespace kiai::endgame
