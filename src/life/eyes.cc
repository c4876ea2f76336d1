#include "life/eyes.h"

#include <algorithm>

namespace kiai::life {
namespace {

constexpr int kFar = 12;

// For the few bits of a neighbourhood this beats a popcount in software.
int count_few(Nodes nodes) {
  int count = 0;
  for (; nodes != 0; nodes &= nodes - 1) ++count;
  return count;
}

// Benson's algorithm. Returns the living chains with their eyes if a vital stone is among them.
Nodes pass_alive_zone(const Fight& fight, const State& state) {
  const Nodes stones = state.stones[kDefender];
  const Nodes empty = fight.empty(state);
  const Nodes open = fight.all & ~stones;
  const Nodes leaks = (open & fight.anchors[kAttacker]) | (empty & ~fight.around(stones));
  Nodes eyes = open & ~fight.flood(leaks, open);
  while (eyes != first_of(eyes)) {
    Nodes alive = 0;
    const Nodes walls = fight.around(eyes) & stones;
    for (Nodes rest = walls; rest != 0;) {
      const Nodes chain = fight.flood(first_of(rest), stones);
      rest &= ~chain;
      const Nodes beside = fight.around(chain);
      const Nodes own = eyes & ~fight.flood(eyes & empty & ~beside, eyes);
      const bool has_two = (own & beside & ~fight.flood(first_of(own & beside), own)) != 0;
      if (has_two || (chain & fight.anchors[kDefender]) != 0) alive |= chain;
    }
    if ((alive & fight.vital) == 0) return 0;
    if ((walls & ~alive) == 0) return alive | eyes;
    eyes &= ~fight.flood(fight.around(walls & ~alive) & eyes, eyes);
  }
  return 0;
}

// The points among `room` whose diagonals the attacker does not hold for good.
Nodes possible_eyes(const Fight& fight, Nodes room, Nodes safe_attackers) {
  for_each_node(room & ~fight.merged, [&](int node) {
    const int lost = fight.lost_diagonals[node] + count_few(fight.diagonals[node] & safe_attackers);
    if (lost >= ((fight.on_edge & only(node)) != 0 ? 1 : 2)) room &= ~only(node);
  });
  return room;
}

bool has_two_apart(const Fight& fight, Nodes nodes) {
  bool found = false;
  for_each_node(nodes, [&](int node) { found |= (nodes & ~fight.neighbors[node]) != only(node); });
  return found;
}

// Whether an attacking stone stands on the vital point of all `eyes` (nakade). The attacker can
// then fill them, and play there again after each capture.
bool is_vital_point_taken(const Fight& fight, const State& state, Nodes eyes, Nodes candidates) {
  const auto [own, enemy] = state.stones;
  bool is_taken = false;
  for_each_node(candidates, [&](int node) {
    const Nodes beyond = eyes & ~fight.neighbors[node] & ~only(node);
    // One diagonal point is no eye either, as long as the attacker gets one of the two ways to it.
    if (beyond != first_of(beyond & fight.diagonals[node] & ~enemy)) return;
    const Nodes ways = fight.around(beyond) & fight.neighbors[node];
    is_taken |= (ways & own) == 0 || (ways & enemy) != 0;
  });
  return is_taken;
}

// The stones that may yet give way to an eye: small chains that are short of liberties.
Nodes possible_sacrifices(const Fight& fight, const State& state, Nodes stones) {
  Nodes found = 0;
  while (stones != 0) {
    const Nodes chain = fight.flood(first_of(stones), state.stones[kDefender]);
    stones &= ~chain;
    if (count_few(fight.around(chain) & fight.empty(state)) <= 2) found |= chain;
  }
  return found;
}

// About how many moves in a row make an eye of the node.
int moves_to_eye(const Fight& fight, const State& state, int node) {
  const auto [own, enemy] = state.stones;
  const Nodes sides = fight.neighbors[node];
  const Nodes corners = fight.diagonals[node];
  const int spare = (fight.on_edge & only(node)) != 0 ? 0 : 1 - fight.lost_diagonals[node];
  return count_few(sides & ~own) + std::max(0, count_few(corners & ~own) - spare) +
         count_few((sides | corners) & enemy) + ((own & only(node)) != 0 ? 4 : 0);
}

std::array<int, 2> efforts_for_eyes(const Fight& fight, const State& state, Nodes eyes) {
  std::array<int, kMaxNodes> moves;
  int best = -1;
  int to_spoil = 0;
  for_each_node(eyes, [&](int node) {
    moves[node] = moves_to_eye(fight, state, node);
    if (best < 0 || moves[node] < moves[best]) best = node;
    to_spoil += std::max(2, 5 - moves[node]);
  });
  if (best < 0) return {kFar, 0};
  int second = kFar / 2;
  for_each_node(eyes & ~fight.neighbors[best] & ~only(best),
                [&](int node) { second = std::min(second, moves[node]); });
  return {moves[best] + second, to_spoil / 3};
}

int steps_to(const Fight& fight, const State& state, Nodes from, Nodes goals) {
  const Nodes empty = fight.empty(state);
  int steps = 0;
  for (Nodes front = from; (front & goals) == 0; from |= front, ++steps) {
    front = fight.flood(fight.around(front) & empty & ~from, state.stones[kDefender] & ~from);
    if (front == 0) return kFar;
  }
  return steps;
}

}  // namespace

Outlook look_at(const Fight& fight, const State& state) {
  const auto [own, enemy] = state.stones;
  const Nodes core = fight.flood(own & fight.vital, own);
  if (core == 0) return {kAttacker, fight.vital};
  const Nodes ways_out = fight.exits | fight.anchors[kDefender];
  if ((core & ways_out) != 0) return {kDefender, core};
  const Nodes core_liberties = fight.around(core) & fight.empty(state);
  if (const Nodes prize = core_liberties & fight.merged; prize != 0)
    return {kDefender, core | prize};
  if (const Nodes zone = pass_alive_zone(fight, state); zone != 0) return {kDefender, zone};

  const Nodes safe = fight.flood(enemy & fight.anchors[kAttacker], enemy);
  const Nodes reach = fight.flood(core, ~safe);
  const Nodes room = reach & ~fight.anchors[kAttacker] & ~fight.around(safe);
  const Nodes sacrifices = possible_sacrifices(fight, state, room & own & ~core & ~fight.merged);
  const Nodes eyes = possible_eyes(fight, room & (~own | sacrifices), safe);
  const bool may_escape = (reach & ways_out) != 0;
  if (!may_escape && (room & enemy & fight.merged) == 0 &&
      (!has_two_apart(fight, eyes) || is_vital_point_taken(fight, state, eyes, room & enemy))) {
    return {kAttacker, room};
  }

  auto [to_live, to_kill] = efforts_for_eyes(fight, state, eyes & ~fight.merged);
  if (may_escape) {
    const int steps = steps_to(fight, state, core, ways_out);
    to_live = std::min(to_live, 3 * steps);
    to_kill += std::max(0, 4 - steps);
  }
  to_kill = std::min(to_kill, 3 * count_few(core_liberties));
  return {std::nullopt, 0, {to_live, to_kill}};
}

}  // namespace kiai::life
