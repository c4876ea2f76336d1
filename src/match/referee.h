// Runs one game at a time between two players: its moves, its clocks and its score.
#pragma once

#include <array>

#include "base/active_stopwatch.h"
#include "base/random.h"
#include "match/game_player.h"
#include "match/game_queue.h"
#include "play/game_end.h"

namespace kiai::match {

class Referee {
 public:
  Referee(const MatchConfig& config, std::unique_ptr<GamePlayer> first,
          std::unique_ptr<GamePlayer> second);

  // A replay opens with one random move for each earlier try.
  void start(Attempt attempt);

  // Lets the player to move think once. Empty until the game is over.
  std::optional<MatchGame> advance();

 private:
  go::Color first_color() const { return number_ % 2 == 0 ? go::Color::kBlack : go::Color::kWhite; }
  int side_to_move() const { return game_.position().to_move() == first_color() ? 0 : 1; }

  std::optional<MatchGame> take_turn();
  // False if the mover has run out of time.
  bool end_turn();
  void impose(go::Move move);
  void play(go::Move move);

  bool is_cut_short() const { return end_rule_.cuts_short(game_.position(), pass_alive_); }
  go::PointSet dead_after_passes();
  go::PointSet dead_when_cut_short() const;
  MatchGame score(const go::PointSet& dead) const;
  MatchGame forfeit(go::Move illegal) const;
  MatchGame mover_loses(char reason) const;
  MatchGame finish(std::string result, float black_outcome) const;

  const MatchConfig& config_;
  std::array<std::unique_ptr<GamePlayer>, 2> players_;
  play::EndRule end_rule_;
  bool counts_exactly_;
  int number_ = 0;
  Random random_{0};
  go::Game game_;
  go::Ownership pass_alive_{};
  std::optional<ActiveStopwatch> turn_;  // Set while the mover thinks.
  std::array<search::Clock, 2> clocks_;
  std::array<Thinking, 2> thinking_{};
};

}  // namespace kiai::match
