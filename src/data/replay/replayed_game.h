// A finished game, with what several targets need of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/games/game_record.h"

namespace kiai::data {

// A *return* is a mean of what the searches from a turn on expected, with weights that fall by the
// same factor each move, and that ends in the game's result (Sutton, 1988). It is far less noisy
// than the result alone. Its *horizon* is the mean distance to those searches.
class ReplayedGame {
 public:
  using Policy = std::span<const GameRecord::PolicyEntry>;
  // The value's return, and then the three short-term values.
  using Returns = std::array<float, 4>;

  // `record` outlives it, and its moves lead to `end`. The horizon is in moves over the board's
  // area; with 0, the score's return is the final score.
  ReplayedGame(const GameRecord& record, const go::Position& end, float score_horizon = 0);

  const GameRecord& record() const { return record_; }
  // 1 if Black moves at that turn, and -1 if White does.
  int sign(int turn) const { return (turn % 2 == 0) == record_.handicap.empty() ? 1 : -1; }
  // Empty if the turn was not recorded, or lies after the end.
  Policy policy(int turn) const {
    return turn < std::ssize(policies_) ? policies_[turn] : Policy();
  }

  // These two are the mover's.
  const Returns& returns(int turn) const { return returns_[turn]; }
  // Nothing unless the game was counted.
  std::optional<float> score_return(int turn) const;
  // Empty unless the game was counted.
  const std::optional<go::Ownership>& final_ownership() const { return final_ownership_; }

  // What a teacher said at a turn that has a policy. Null or empty if there is no such label.
  const Labels::Chances* taught_chances(int turn) const;
  const Labels::Points* taught_points(int turn) const;
  std::span<const std::uint8_t> taught_ownership(int turn) const;
  // Before that turn's move, and valid until the next call. Rising turns cost one replay in all.
  const go::Position& position(int turn) const;

 private:
  void find_value_returns();
  void find_score_returns(float horizon);

  const GameRecord& record_;
  std::vector<Policy> policies_;
  std::vector<int> label_numbers_;  // By turn.
  std::vector<Returns> returns_;
  std::vector<float> score_returns_;
  std::optional<go::Ownership> final_ownership_;
  mutable std::optional<go::Position> position_;
  mutable int position_turn_ = 0;
};

}  // namespace kiai::data
