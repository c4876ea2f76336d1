// The one judge of dead stones, for GTP, the app, matches and the engine's own passes. It looks
// only at the stones, and always uses the built-in net on the CPU with fixed seeds, so every caller
// gets the same answer at every launch. Any thread may call it.
//
// A chain is alive or dead at once if the net's ownership and random playouts agree on it. The net
// then plays out the chains that are left in doubt.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "go/rules/board.h"

namespace kiai::endgame {

struct Judgement {
  std::vector<float> ownership;  // By point, from -1 for White's to 1 for Black's.
  go::PointSet dead;
};

// From -1 to 1, in `color`'s view.
float mean_ownership(std::span<const float> ownership, const go::PointSet& points, go::Color color);

// The chains that hold their own points by less than `least`, on that scale.
go::PointSet chains_holding_less(const go::Board& board, const std::vector<float>& ownership,
                                 float least);

// Pass-alive areas decide where they can, and elsewhere the mean of `ownership` over each chain.
Judgement judge_by_ownership(const go::Board& board, std::vector<float> ownership);

// Loads the net and readies it for a board, which a player on the clock cannot wait for. Returns
// the seconds by which a judgement of that board may then still overrun its limit.
double prepare_judge(go::BoardSize size);

// Only a player on the clock should limit `seconds`. If they run out, this is judge_at_a_glance().
Judgement judge(const go::Board& board, double seconds = std::numeric_limits<double>::infinity());

// By the net's ownership alone, without playouts, which is cheap enough for every move.
Judgement judge_at_a_glance(const go::Board& board);

}  // namespace kiai::endgame
