#include "go/counting/dame.h"

#include <algorithm>

#include "go/tactics/ladder_reader.h"
#include "go/tactics/shapes.h"

namespace kiai::go {
namespace {

// Fills the dame one at a time, as far as possible with the opponent's stones, and lets the player
// answer each threat that arises.
class DameFilling {
 public:
  DameFilling(const Board& board, const Ownership& owners, Color player)
      : board_(board),
        geometry_(board.geometry()),
        player_(player),
        dame_(points_owned(owners, Color::kEmpty)),
        enemy_area_(points_owned(owners, opponent(player))),
        border_(dame_ | geometry_.around(dame_ | enemy_area_)) {}

  PointSet forced_points() {
    do {
      defend();
    } while (join_chains() || fill_beside(opponent(player_)) || fill_beside(player_));
    return forced_;
  }

 private:
  // The player's living stones that the opponent could capture, in a ladder if need be. A chain
  // that touches only its own territory is left out: dame do not affect it, and the stones that
  // threaten it are dead even so.
  PointSet threatened(const Board& board) const {
    PointSet stones;
    LadderReader reader(board);
    (board.points_of(player_) - enemy_area_).for_each([&](Point stone) {
      if (board.chain_of(stone) != stone || board.liberties(stone) > 2) return;
      if ((chain_at(board, stone) & border_).none()) return;
      const auto catches = [&](Point atari) { return reader.is_caught_by(stone, atari); };
      if (board.liberties(stone) == 1 || std::ranges::any_of(reader.liberties_of(stone), catches)) {
        stones |= chain_at(board, stone);
      }
    });
    return stones;
  }

  // On or beside a liberty of `stones`, or on one of an enemy chain that touches them.
  PointSet defences_of(const PointSet& stones) const {
    const PointSet& enemy = board_.points_of(opponent(player_));
    const PointSet besiegers = geometry_.flood(geometry_.around(stones) & enemy, enemy);
    const PointSet liberties = liberties_of(board_, stones);
    return (liberties | liberties_of(board_, liberties | besiegers)) - enemy_area_;
  }

  // Plays the move that saves most, and a dame where that saves as much, until none helps.
  void defend() {
    for (PointSet stones = threatened(board_); stones.any(); stones = threatened(board_)) {
      Point best = kNoMove;
      int least_cost = 2 * stones.count();
      defences_of(stones).for_each([&](Point point) {
        if (board_.is_suicide(point, player_)) return;
        Board after = board_;
        after.place(point, player_);
        const int cost = 2 * threatened(after).count() + (dame_[point] ? 0 : 1);
        if (cost >= least_cost) return;
        least_cost = cost;
        best = point;
      });
      if (best == kNoMove) return;
      if (!dame_[best]) forced_.set(best);
      board_.place(best, player_);
    }
  }

  template <class Wanted>
  bool fill(Color color, Wanted is_wanted) {
    PointSet points = dame_ & liberties_of(board_, board_.points_of(color));
    for (Point point = points.lowest(); point != kNoMove; point = points.lowest()) {
      points.reset(point);
      if (!is_wanted(point) || is_self_atari(board_, point, color)) continue;
      board_.place(point, color);
      dame_.reset(point);
      return true;
    }
    return false;
  }

  bool fill_beside(Color color) {
    return fill(color, [](Point /*point*/) { return true; });
  }

  // A player takes such a dame first, since it may save a connection inside.
  bool join_chains() {
    return fill(player_, [&](Point point) { return joins_chains(board_, point, player_); });
  }

  Board board_;
  const Geometry& geometry_;
  Color player_;
  PointSet dame_;
  PointSet enemy_area_;
  PointSet border_;
  PointSet forced_;
};

}  // namespace

PointSet forced_connections(const Board& board, const Ownership& owners, Color player) {
  return DameFilling(board, owners, player).forced_points();
}

}  // namespace kiai::go
