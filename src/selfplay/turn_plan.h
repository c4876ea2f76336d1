// How each turn of a self-play game is searched, and whether it is trained on.
#pragma once

#include "base/random.h"
#include "go/types.h"
#include "mcts/params.h"

namespace kiai::selfplay {

enum class TreeReuse : std::uint8_t {
  kAlways,
  kFast,  // A full search starts afresh, so that old visits do not drown its noise.
  kNever,
};

struct EffortParams {
  // Playout cap randomisation (Wu, 2019): values need many games, and policies deep searches.
  float full_share = 1;
  int fast_simulations = 0;
  int fast_candidates = 4;
  // A decided game goes on with little search and few rows: nearly as cheap as resigning, and it
  // keeps the score and ownership targets.
  float decided_win_rate = 0.05F;
  int decided_simulations = 8;
  float early_root_temperature = 0;
  TreeReuse tree_reuse = TreeReuse::kAlways;

  // Both take those of a full search.
  int simulations_when_fast(int simulations) const;
  double mean_simulations(int simulations) const;

  void declare(Options& options);
};

struct TurnPlan {
  mcts::SearchParams search;
  int simulations = 0;  // With none, the move is drawn from the net's policy.
  bool is_recorded = false;
  bool keeps_tree = true;
};

// Follows one game.
class TurnPlanner {
 public:
  // The first `policy_moves` are not searched.
  TurnPlanner(const EffortParams& effort, const mcts::SearchParams& search, go::BoardSize size,
              int policy_moves)
      : effort_(effort), search_(search), size_(size), policy_moves_(policy_moves) {}

  // `simulations` are those of a full search.
  TurnPlan plan(int move_count, int simulations, Random& random) const;
  TurnPlan full_turn(int move_count, int simulations) const;
  // Takes each search's value.
  void observe(float black_value);

 private:
  TurnPlan fast_turn(int simulations) const;
  void shorten_if_decided(TurnPlan& plan, Random& random) const;

  EffortParams effort_;
  mcts::SearchParams search_;
  go::BoardSize size_;
  int policy_moves_;
  int decided_turns_ = 0;  // In a row, with the same side far ahead.
  float black_value_ = 0;
};

}  // namespace kiai::selfplay
