// Policy surprise weighting: a game's rows go to the turns where the search most changed the net's
// mind. Rows are repeated or dropped, so the loss needs no weights. The method is in KataGo's
// docs/KataGoMethods.md.
#pragma once

#include <span>

#include "base/random.h"
#include "data/games/game_record.h"
#include "mcts/search_result.h"

namespace kiai::selfplay {

// KL(policy || prior), for the priors that a search with `params` used.
float policy_surprise(const mcts::SearchResult& result, const mcts::SearchParams& params);

// `surprises` has one entry for each turn with a policy. Such a turn gets, on average,
// 1 - share + share * surprise / mean surprise rows.
void weigh_by_surprise(data::GameRecord& game, std::span<const float> surprises, float share,
                       Random& random);

}  // namespace kiai::selfplay
