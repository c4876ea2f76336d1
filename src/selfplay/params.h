// Every setting of self-play. Each method declares its options in its own file.
#pragma once

#include <vector>

#include "play/game_end.h"
#include "play/move_temperature.h"
#include "selfplay/board_mix.h"
#include "selfplay/game_start.h"
#include "selfplay/resignation.h"
#include "selfplay/turn_plan.h"

namespace kiai::selfplay {

struct SelfPlayParams {
  go::BoardSize size;
  go::Rules rules;
  mcts::SearchParams search{
      .root = mcts::RootRule::kGumbel, .gumbel_temperature = 1.1F, .gumbel_noise = true};
  BoardMix mix;
  StartParams start;
  EffortParams effort;
  float sampling_share = 0.1F;
  play::MoveTemperature temperature;
  ResignParams resign;
  float surprise_weight = 0;
  bool uses_pass_alive = true;
  // Not an option. It is set for a host's workers, whose games are checked: the games' seeds then
  // count up from self-play's seed, and each search that is trained on can be repeated from its
  // record (see play/repeatable_search.h).
  bool is_audited = false;

  play::EndRule end_rule() const { return {uses_pass_alive}; }
  // `size` first.
  std::vector<go::BoardSize> sizes() const;
  // By area.
  go::BoardSize largest_size() const;

  // All but the size.
  void declare(Options& options);
  // Throws for settings that contradict each other.
  void check() const;
};

}  // namespace kiai::selfplay
