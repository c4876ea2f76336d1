// Games between two nets in which every move follows from the game's seed, so that a
// machine that did not play them can check any one. The first moves are drawn from the policy.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "backend/model.h"
#include "match/elo/elo.h"
#include "selfplay/params.h"

namespace kiai::rating {

struct RatingRules {
  const selfplay::SelfPlayParams& params;
  int visits;

  mcts::SearchParams search() const { return params.search.without_exploration(); }
  bool is_opening(const go::Position& position) const;
  int visits_at(const go::Position& position) const { return is_opening(position) ? 1 : visits; }
  go::Move choose(const mcts::SearchResult& result, const go::Position& position,
                  std::uint64_t game_seed) const;
};

// Which of the two nets has `color`: 0 or 1. Games count from 0, and net 0 has Black in the even
// ones.
inline int net_playing(std::uint64_t game, go::Color color) {
  return static_cast<int>(game + (color == go::Color::kBlack ? 0 : 1)) & 1;
}

// The games' seeds count up from `seed`. They have no policies. `goes_on` is asked between batches;
// if it says no, there are no games.
std::vector<data::GameRecord> play_rating_games(const RatingRules& rules,
                                                const std::array<backend::Model, 2>& nets,
                                                std::uint64_t seed, int count,
                                                const std::function<bool()>& goes_on);

// The first net's results in all the games of one such call.
match::GameTally tally_rating_games(std::span<const data::GameRecord> games);

// How many games to play in one call, so that batches are full and a call does not take long.
inline int rating_games_at_once(const backend::BackendInfo& backend) {
  return backend.is_gpu ? 64 : 8;
}

}  // namespace kiai::rating
