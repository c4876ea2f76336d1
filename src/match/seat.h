// One player at one game of a match.
#pragma once

#include <memory>
#include <optional>

#include "match/match.h"

namespace kiai::match {

inline constexpr go::Move kResign = go::kNoMove + 1;

class Seat {
 public:
  virtual ~Seat() = default;

  virtual void start_game(const go::Position& empty, std::uint64_t seed) = 0;

  // Comes before the turn's first `think`, and is not on the clock.
  virtual void begin_turn(const search::Clock& /*clock*/) {}

  // Thinks a little about the turn, and is empty until it has decided. A seat that decides has
  // played its move: kResign, or kNoMove for something that is not on the board.
  virtual std::optional<go::Move> think(const go::Ownership& pass_alive) = 0;

  // A move that this seat did not choose.
  virtual void observe(go::Move move) = 0;

  // A game is cut short at the larger of its two players' limits.
  virtual int most_moves_per_point() const = 0;

  // After two passes. Empty if this player has no opinion.
  virtual std::optional<go::PointSet> dead_stones(const go::Position& position) = 0;
};

// Each `think` that is empty has added at most `leaves` positions to `batch`, which the caller
// runs before the next.
std::unique_ptr<Seat> make_net_seat(const NetPlayer& player, const MatchConfig& config,
                                    backend::Batch& batch, int leaves);

std::unique_ptr<Seat> make_gtp_seat(const GtpPlayer& player, const MatchConfig& config);

}  // namespace kiai::match
