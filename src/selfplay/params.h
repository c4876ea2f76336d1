// Every setting of self-play. Each method declares its options in its own file.
#pragma once

#include <string>
#include <vector>

#include "net/inputs/codec.h"
#include "play/game_end.h"
#include "play/move_temperature.h"
#include "selfplay/board_mix.h"
#include "selfplay/careless_play.h"
#include "selfplay/game_start.h"
#include "selfplay/resignation.h"
#include "selfplay/turn_plan.h"

namespace kiai::selfplay {

// What has been said of the rules. A run's settings come from several sources in turn, and a part
// must win over the ruleset whichever comes first.
struct RuleChoices {
  std::string ruleset;  // Empty if none was named.
  Settings parts;

  // Declares `rules` and each part but the handicap bonus, which no record of a game holds.
  void declare(Options& options, go::Rules& rules);
};

struct SelfPlayParams {
  go::BoardSize size;
  go::Rules rules;
  RuleChoices rule_choices;
  mcts::SearchParams search{
      .root = mcts::RootRule::kGumbel, .gumbel_temperature = 1.1F, .gumbel_noise = true};
  BoardMix mix;
  StartParams start;
  EffortParams effort;
  float sampling_share = 0.1F;
  play::MoveTemperature temperature;
  CarelessParams careless;
  ResignParams resign;
  float surprise_weight = 0;
  bool uses_pass_alive = true;
  // Not an option. It is set for a host's workers, whose games are checked: the games' seeds then
  // count up from self-play's seed, and each search that is trained on can be repeated from its
  // record (see play/repeatable_search.h).
  bool is_audited = false;
  // Not an option. Games are counted as nets that are told the rules have learnt it.
  bool counts_by_rules = false;
  // Not an option. Games hold the scores that their searches expected.
  bool keeps_scores = false;

  play::EndRule end_rule() const {
    return {.uses_pass_alive = uses_pass_alive, .counts_by_rules = counts_by_rules};
  }
  // The settings that need a net which is told the rules, as in "scoring = territory, tax = seki".
  // Empty if there are none.
  std::string settings_beyond_plain_rules() const;
  // For games of that net outside a run. Throws UsageError if it cannot be told their rules.
  void suit(const net::NetTraits& net);

  // For the choice of the next move, in a game that is not from the book.
  float temperature_at(const go::Position& position) const;
  // `size` first.
  std::vector<go::BoardSize> sizes() const;
  // By area.
  go::BoardSize largest_size() const;
  // Likewise, but `size` counts only if the others leave it some games.
  go::BoardSize largest_played_size() const;

  // All but the size and the local ones.
  void declare(Options& options);
  // The methods that a host's workers lack, as their games could not be checked.
  void declare_local(Options& options);
  bool has_local_methods() const { return careless.is_used(); }
  // Throws for settings that contradict each other.
  void check() const;
};

}  // namespace kiai::selfplay
