// Weak play that looks like a person's. People rarely play a senseless move: they fail to see the
// better ones, above all those far from the last stone.
#pragma once

#include "base/random.h"
#include "engine/player/turn.h"

namespace kiai::engine {

// Goes down the net's ranking of the sensible moves, and plays the first that it notices. Each is
// overlooked with chance `miss_chance`, or less near the last move. If no move is sensible, the
// search's best.
go::Move choose_noticed_move(const Turn& turn, float miss_chance, Random& random);

}  // namespace kiai::engine
