// Relevance zones. A proof's zone holds the nodes on which it depends, so one refuted move outside
// the zone refutes all the others there.
#pragma once

#include "life/fight.h"

namespace kiai::life {

// Adds what keeps the winner's stones in `zone` on the board: their chains, and a liberty of each.
Nodes secured_zone(const Fight& fight, const State& state, Side winner, Nodes zone);

// The zone of a state whose mover wins by going to `after`, whose zone is `zone`.
Nodes zone_of_win(const Fight& fight, const State& before, const State& after, Nodes zone);

// Adds what keeps the mover from playing on the empty `node`.
Nodes zone_with_ban(const Fight& fight, const State& state, int node, Nodes zone);

// Whether the move from `before` to `after` is as good as a pass to a proof with this zone.
bool is_idle_move(const State& before, const State& after, Nodes zone);

}  // namespace kiai::life
