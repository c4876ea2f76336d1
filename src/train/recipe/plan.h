// How a run changes as it goes. It starts on small boards, where games are cheap. As its games add
// up, its net grows, its searches deepen and its learning slows. A setting that the user has chosen
// is left alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "train/recipe/request.h"

namespace kiai::train {

// A stretch of a run with one recipe.
struct Stage {
  int tier = 0;         // In the table of plan.cc.
  int small_board = 0;  // Its side, or 0 once the games are on the run's own boards.

  bool operator==(const Stage&) const = default;
};

// What a checkpoint keeps of the plan.
struct PlanState {
  Stage stage;
  // The rows so far, each as its share of a 19x19 board. Tiers follow this and not the clock, so
  // one table serves every machine, and a hosted run whose speed nobody knows.
  double experience = 0;
  std::int64_t first_game = 0;  // The run's totals when it last changed its board.
  std::int64_t first_row = 0;
  double extended_at = 0;  // The progress at which a run that was ending got more time, or 0.
  bool grows_net = false;
  bool extends_net = false;
};

double experience_of(std::int64_t rows, go::BoardSize size);
// The highest tier that is due.
int tier_at(double experience);

class Plan {
 public:
  // `request` has all that the run remembers.
  Plan(RecipeRequest request, const Hardware& hardware);

  // For a new run.
  PlanState first_state() const;
  // The stage that is due. It never goes back.
  Stage stage_at(const PlanState& state, double progress) const;

  // With the net of that stage, which a run remembers as if it had been chosen.
  RecipeRequest request_for(const PlanState& state) const;
  // Throws UsageError if settings contradict each other.
  Recipe recipe_for(const PlanState& state) const;

  // A line for each thing that is yet to change, in a run that ends at `goal_seconds`.
  std::vector<std::string> describe(const PlanState& state, double goal_seconds) const;

 private:
  struct SmallBoard {
    int side;
    double last_progress;
    double most_experience;
  };

  std::vector<SmallBoard> choose_small_boards() const;
  int first_tier() const;
  Recipe resolved(const RecipeRequest& request, const PlanState& state) const;
  std::string describe_moment(double progress, double goal_seconds) const;
  std::string describe_boards(const PlanState& state, double goal_seconds) const;
  std::string describe_tiers(const PlanState& state, double goal_seconds) const;

  RecipeRequest request_;
  Recipe asked_;
  Hardware hardware_;
  std::vector<SmallBoard> small_boards_;
};

// What the plan may still change of the net, once the user has asked for `request`.
void yield_net_to(const RecipeRequest& request, PlanState& state);

}  // namespace kiai::train
