// Runs one game at a time between two seats, by our rules.
#pragma once

#include <array>

#include "play/schedule.h"
#include "play/seat.h"

namespace kiai {

class Referee {
 public:
  Referee(const MatchConfig& config, std::unique_ptr<Seat> first, std::unique_ptr<Seat> second)
      : config_(config),
        seats_{std::move(first), std::move(second)},
        game_(config.size, config.rules) {}

  // A replay opens with one random move for each earlier try.
  void start(Fixture fixture);

  // Lets the player to move think once. Empty until the game is over.
  std::optional<MatchGame> advance();

 private:
  Seat& seat_of(Color color) const { return *seats_[color == first_color() ? 0 : 1]; }
  Color first_color() const { return number_ % 2 == 0 ? Color::kBlack : Color::kWhite; }

  void play(Move move);
  bool is_over() const;
  MatchGame score() const;
  MatchGame forfeit(Move illegal) const;
  MatchGame mover_loses(char reason) const;
  MatchGame finish(std::string result, float black_outcome) const;

  const MatchConfig& config_;
  std::array<std::unique_ptr<Seat>, 2> seats_;
  int number_ = 0;
  Game game_;
  Ownership pass_alive_{};
};

}  // namespace kiai
