// Moves that a good net would not choose, but that users' games are full of. They spoil a game's
// result, so they suit games that a teacher labels.
#pragma once

#include <array>
#include <optional>

#include "base/random.h"
#include "go/rules/position.h"
#include "mcts/search_result.h"

namespace kiai {
class Options;
}

namespace kiai::selfplay {

struct CarelessParams {
  float weak_share = 0;    // Of the players.
  float ladder_share = 0;  // Of the games.
  float close_share = 0;   // Of the games.

  bool is_used() const { return weak_share > 0 || ladder_share > 0 || close_share > 0; }
  void declare(Options& options);
};

// The next move of a ladder that the last move began or went on with, whoever wins it.
std::optional<go::Move> next_ladder_move(const go::Position& position);

// Follows one game.
class CarelessPlay {
 public:
  CarelessPlay(const CarelessParams& params, Random& random);

  // One of the result's moves, or nothing if the player takes the usual care.
  std::optional<go::Move> choose(const go::Position& position, const mcts::SearchResult& result,
                                 Random& random) const;

 private:
  std::array<std::optional<float>, 2> temperatures_;  // Of Black and of White, if weak.
  bool plays_ladders_ = false;
  bool stays_close_ = false;
};

}  // namespace kiai::selfplay
