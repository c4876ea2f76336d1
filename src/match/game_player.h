// One player in one game of a match at a time, as the referee sees it.
#pragma once

#include <memory>
#include <optional>

#include "match/match.h"

namespace kiai::match {

inline constexpr go::Move kResign = go::kNoMove + 1;

class GamePlayer {
 public:
  virtual ~GamePlayer() = default;

  virtual bool is_net() const = 0;

  virtual void start_game(const go::Position& empty, std::uint64_t seed) = 0;

  // Comes before the turn's first `think`, and is not on the clock.
  virtual void begin_turn(const search::Clock& /*clock*/) {}

  // Thinks a little about the turn, and is empty until it has decided. Then it returns the move
  // that it has played, or kResign, or kNoMove for something that is not on the board.
  virtual std::optional<go::Move> think() = 0;

  // A move that this player did not choose.
  virtual void observe(go::Move move) = 0;

  // The stones that it takes for dead after two passes. Empty if it cannot say.
  virtual std::optional<go::PointSet> dead_stones(const go::Position& position) = 0;
};

// Each `think` that is empty has added at most `leaves` positions to `batch`, which the caller
// runs before the next.
std::unique_ptr<GamePlayer> make_net_player(const NetPlayer& player, const MatchConfig& config,
                                            backend::Batch& batch, int leaves);

std::unique_ptr<GamePlayer> make_gtp_player(const GtpPlayer& player, const MatchConfig& config);

}  // namespace kiai::match
