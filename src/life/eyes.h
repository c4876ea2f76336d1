// What can be said about a state without search.
#pragma once

#include <optional>

#include "life/fight.h"

namespace kiai::life {

struct Outlook {
  std::optional<Side> winner;
  Nodes zone = 0;               // With a winner: the nodes on which its win depends.
  std::array<int, 2> effort{};  // Without: a rough measure of what each side still has to do.
};

// The defender has won once a vital stone is pass-alive, has reached an exit or has joined safe
// stones. The attacker has won once none of that can happen any more.
Outlook look_at(const Fight& fight, const State& state);

}  // namespace kiai::life
