#include "go/tactics/benson.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "go/regions.h"

namespace kiai::go {
namespace {

// A region is a maximal connected set of points that are not the player's. It is an eye if the
// player's stones touch all of its points that the opponent could fill, and it is vital to each
// chain that touches them all.
class Benson {
 public:
  Benson(const Board& board, Color player, bool suicide)
      : board_(board),
        geometry_(board.geometry()),
        player_(player),
        open_(geometry_.all_points() - board.points_of(player)),
        interior_(open_ - geometry_.around(board.points_of(player))) {
    // Where suicide is legal the opponent can empty the points of its own stones.
    const PointSet& fillable = suicide ? open_ : board.points_of(Color::kEmpty);
    const PointSet cramped = open_ - geometry_.flood(interior_ & fillable, open_);
    if (cramped.none()) return;
    // Most eyes are one point, and need no flood.
    const PointSet wide = cramped & geometry_.around(cramped);
    ((cramped - wide) & fillable).for_each([&](Point point) { add_small_eye(point); });
    for_each_region(geometry_, wide, [&](const PointSet& region) { add_eye(region, fillable); });
  }

  PointSet pass_alive_points() {
    while (drop_exposed_eyes()) {
    }
    if (eye_count_ == 0) return {};
    PointSet alive;
    for (const Eye& eye : std::span(eyes_.data(), eye_count_)) {
      for (const Point chain : walls_of(eye)) {
        if (!alive[chain]) board_.for_each_stone(chain, [&](Point stone) { alive.set(stone); });
      }
    }
    return alive | territory_apart_from(board_.points_of(player_) - alive);
  }

 private:
  using Chains = std::array<Point, 4>;  // Distinct, or kNoMove.
  static constexpr Chains kNoChains{kNoMove, kNoMove, kNoMove, kNoMove};

  struct Eye {
    Chains vital_to;
    std::size_t first_wall;
    std::size_t end_wall;
  };

  std::span<const Point> walls_of(const Eye& eye) const {
    return {walls_.data() + eye.first_wall, walls_.data() + eye.end_wall};
  }

  static bool holds(const Chains& chains, Point chain) {
    return std::ranges::count(chains, chain) > 0;
  }

  Chains chains_beside(Point point) const {
    Chains chains = kNoChains;
    std::size_t side = 0;
    for (const Point neighbor : board_.neighbors(point)) {
      const Point chain = board_.at(neighbor) == player_ ? board_.chain_of(neighbor) : kNoMove;
      chains[side] = holds(chains, chain) ? kNoMove : chain;
      ++side;
    }
    return chains;
  }

  void add_small_eye(Point point) {
    for (const Point stone : board_.neighbors(point)) add_wall(stone);
    close_eye(chains_beside(point));
  }

  void add_eye(const PointSet& region, const PointSet& all_fillable) {
    const PointSet fillable = region & all_fillable;
    if (fillable.none()) return;
    Chains vital_to = chains_beside(fillable.lowest());
    fillable.for_each([&](Point point) {
      const Chains beside = chains_beside(point);
      for (Point& chain : vital_to) chain = holds(beside, chain) ? chain : kNoMove;
    });
    if (vital_to == kNoChains) return;
    (geometry_.around(region) - region).for_each([&](Point stone) { add_wall(stone); });
    close_eye(vital_to);
  }

  void add_wall(Point stone) { walls_[wall_count_++] = board_.chain_of(stone); }

  // The walls since the last eye are this one's.
  void close_eye(const Chains& vital_to) {
    const std::size_t first_wall = eye_count_ == 0 ? 0 : eyes_[eye_count_ - 1].end_wall;
    eyes_[eye_count_++] = {vital_to, first_wall, wall_count_};
    for (const Point chain : vital_to) ++vital_eyes_[chain];
  }

  // Drops those beside a chain with fewer than two vital eyes. Returns whether there were any.
  bool drop_exposed_eyes() {
    const auto is_weak = [&](Point chain) { return vital_eyes_[chain] < 2; };
    const std::size_t before = std::exchange(eye_count_, 0);
    for (const Eye& eye : std::span(eyes_.data(), before)) {
      if (std::ranges::none_of(walls_of(eye), is_weak)) {
        eyes_[eye_count_++] = eye;
      } else {
        for (const Point chain : eye.vital_to) --vital_eyes_[chain];
      }
    }
    return eye_count_ < before;
  }

  // The regions that do not touch `weak` stones, and have no room for two eyes: at most one of
  // their points lacks a neighbour of the player's.
  PointSet territory_apart_from(const PointSet& weak) const {
    const PointSet interior_pairs = interior_ & geometry_.around(interior_);
    PointSet territory = open_ - geometry_.flood(weak | interior_pairs, open_);
    const PointSet doubtful = geometry_.flood(territory & interior_, territory);
    for_each_region(geometry_, doubtful, [&](const PointSet& region) {
      if ((region & interior_).count() > 1) territory -= region;
    });
    return territory;
  }

  const Board& board_;
  const Geometry& geometry_;
  Color player_;
  PointSet open_;
  PointSet interior_;
  std::array<Eye, kMaxArea / 2 + 1> eyes_;
  std::size_t eye_count_ = 0;
  std::array<Point, 4 * kMaxArea> walls_;  // The chains round each eye in turn, with repeats.
  std::size_t wall_count_ = 0;
  std::array<std::uint8_t, kNoMove + 1> vital_eyes_{};  // By chain.
};

}  // namespace

PointSet pass_alive_points(const Board& board, Color player, bool suicide) {
  return Benson(board, player, suicide).pass_alive_points();
}

}  // namespace kiai::go
