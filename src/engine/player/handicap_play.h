// Handicap games. A net that was trained on even games thinks that White has lost them already, and
// would give up.
#pragma once

#include <vector>

#include "backend/model.h"
#include "go/rules/game.h"

namespace kiai::engine {

// The points by which handicap stones and komi put Black ahead of an even game.
float head_start_of(const go::Game& game);

// What is left of it if White catches up steadily and draws level as the game ends.
float head_start_left(const go::Game& game);

// The playout advantage that makes White play for a win by the opponent's mistakes.
float handicap_advantage(const go::Game& game);

// The komi, as close to the true one as it can be, at which `model` gives White a fighting chance
// in `position`. It adds no more than is left of the head start.
float dynamic_komi(const backend::Model& model, const go::Game& game, const go::Position& position);

// The komi at which plain area scoring would give about the same result as the game's rules.
float white_compensation(const go::Game& game);

// Where to place free handicap stones: on the fixed points as far as they go, and then each on the
// point with the most room around it.
// `count` is from 2 to one less than the board's area.
std::vector<go::Point> free_handicap_points(go::BoardSize size, int count);

}  // namespace kiai::engine
