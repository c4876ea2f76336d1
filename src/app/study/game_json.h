// A game of the library, and its analysis, as a page shows them.
#pragma once

#include "app/json.h"
#include "app/study/findings.h"
#include "review/review.h"

namespace kiai::app {

// Its facts, and every node with its stones, comment and marks.
Json tree_json(const library::SavedGame& game);

// By node: the win rate and the lead, and the grade of its move.
Json outlooks_json(const OpenGame& game, const Findings& findings);
// The candidates and the ownership at one node, or null.
Json analysis_json(const OpenGame& game, int node, const Findings& findings);
// The verdict on the move of that node, or null.
Json move_verdict_json(const OpenGame& game, int node, const Findings& findings);
// The worst of the main line, of which `review` is.
Json mistakes_json(const OpenGame& game, const review::Review& review, const Findings& findings);

}  // namespace kiai::app
