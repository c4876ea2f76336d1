#include "life/zones.h"

namespace kiai::life {
namespace {

Nodes with_chains(const Fight& fight, const State& state, Side side, Nodes stones, Nodes usable,
                  Nodes zone) {
  while (stones != 0) {
    const Nodes chain = fight.flood(first_of(stones), state.stones[side]);
    stones &= ~chain;
    zone |= chain;
    if ((chain & fight.anchors[side]) != 0) continue;
    const Nodes liberties = fight.around(chain) & usable;
    if ((liberties & zone) == 0) zone |= first_of(liberties);
  }
  return zone;
}

}  // namespace

Nodes secured_zone(const Fight& fight, const State& state, Side winner, Nodes zone) {
  return with_chains(fight, state, winner, zone & state.stones[winner], fight.empty(state), zone);
}

Nodes zone_of_win(const Fight& fight, const State& before, const State& after, Nodes zone) {
  const Side winner = before.mover;
  const Nodes placed = after.stones[winner] & ~before.stones[winner];
  const Nodes captured = before.stones[after.mover] & ~after.stones[after.mover];
  zone |= captured | fight.around(captured);
  if (after.ko != 0) zone |= fight.around(placed);
  zone = with_chains(fight, after, winner, placed, fight.empty(after), zone);
  return secured_zone(fight, before, winner, zone);
}

Nodes zone_with_ban(const Fight& fight, const State& state, int node, Nodes zone) {
  const Side winner = other(state.mover);
  const Nodes chain = fight.flood(only(node), state.stones[state.mover]);
  const Nodes walls = fight.around(chain) & state.stones[winner];
  return with_chains(fight, state, winner, walls, fight.empty(state) & ~only(node), zone | chain);
}

bool is_idle_move(const State& before, const State& after, Nodes zone) {
  const Nodes placed = after.stones[before.mover] & ~before.stones[before.mover];
  return (placed & zone) == 0 && after.stones[after.mover] == before.stones[after.mover] &&
         after.threats == before.threats;
}

}  // namespace kiai::life
