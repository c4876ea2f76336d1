// One round of games that depend only on the player and a seed.
//
// Games are numbered, and each takes its seed from its number and has a batch to itself. So it does
// not matter which thread plays it, or when. The round is the fewest first games that have enough
// rows.
#pragma once

#include <atomic>
#include <stop_token>
#include <vector>

#include "selfplay/teacher.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

struct RepeatableRound {
  const Recipe& recipe;
  backend::Backend& backend;
  selfplay::SelfPlayer player;
  selfplay::Teacher* teacher;  // Null for none.
  std::uint64_t seed;
  std::atomic<std::int64_t>& evaluations;  // It adds its own.

  // On the recipe's threads. Empty if it was stopped.
  std::vector<data::GameRecord> play(const std::stop_token& stop) const;
};

}  // namespace kiai::train
