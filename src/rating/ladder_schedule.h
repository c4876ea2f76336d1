// Which match a run plays next, to rate its nets or to gate them. The answer follows from the
// matches so far, so a run that was stopped, or lost games to a purge, goes on where it has to.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rating/gate.h"
#include "rating/pool.h"

namespace kiai::rating {

struct LadderPlan {
  int games = 2;        // In a rating match.
  int visits = 1;       // A move, in any match.
  int simulations = 1;  // A move, in self-play.
  GateParams gate;
  double goal_seconds = 0;
  bool is_over = false;  // The newest net is the last.
};

struct LadderMatch {
  struct Side {
    std::int64_t number = 0;  // A reference's is negative.
    std::string sha256;
  };

  Side net;
  Side opponent;
  int games = 0;  // Even. A gate may need fewer.
  bool is_gate = false;
};

// The run's net of that number, if it has a rating or could be played for one.
using NetFinder = std::function<std::optional<data::NetEntry>(std::int64_t number)>;

// `pool` lists only the nets and references that can be played, and at least one net. `champion`
// plays the run's games.
std::optional<LadderMatch> next_match(RatingPool pool, const data::NetEntry& newest,
                                      const data::NetEntry& champion, const LadderPlan& plan,
                                      const NetFinder& find_net);

}  // namespace kiai::rating
