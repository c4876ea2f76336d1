// Audits: one search of a game that passed game_check.h is run again here, and compared. Rounding
// can turn an honest search another way, so one disagreement proves nothing; Suspicion weighs them.
#pragma once

#include <functional>
#include <optional>

#include "backend/model.h"
#include "hosting/protocol/messages.h"
#include "selfplay/params.h"

namespace kiai::hosting {

// Finds a net by its hash. Null if the run no longer has it.
using ModelSource = std::function<const backend::Model*(const std::string& sha256)>;

// Whether a search drawn at random agrees. Of self-play it takes one that is trained on. Empty if
// there is none, or its net is gone.
std::optional<bool> audit_game(const data::GameRecord& game, const Job& job,
                               const selfplay::SelfPlayParams& params, const ModelSource& models,
                               Random& random);

// The CUSUM test (Page, "Continuous Inspection Schemes", 1954), between two rates of disagreement.
// A worker at the lower rate reaches the limit less than once in e^16 = 9 million audits.
struct Suspicion {
  static constexpr double kLimit = 16;

  // Audits of rating games go to the turns that are least stable, and most likely false.
  static Suspicion of(bool rating_games) {
    return rating_games ? Suspicion{0.015, 0.08} : Suspicion{0.005, 0.04};
  }

  double honest_rate;
  double false_rate;
  double level = 0;

  void add(bool has_agreed);
  bool is_over_limit() const { return level >= kLimit; }
};

}  // namespace kiai::hosting
