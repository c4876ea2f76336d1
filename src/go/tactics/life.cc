#include "go/tactics/life.h"

#include <algorithm>

#include "go/counting/scoring.h"
#include "go/regions.h"

namespace kiai::go {
namespace {

// Benson's algorithm for one player. A region is a maximal connected set of points that are not the
// player's.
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
    const PointSet roomy = geometry_.flood(interior_ & fillable, open_);
    for_each_region(geometry_, open_ - roomy,
                    [&](const PointSet& region) { add_eye(region & fillable); });
  }

  PointSet pass_alive_points() {
    for (;;) {
      const PointSet alive = chains_with_two_eyes();
      if (alive.none()) return {};
      const PointSet dropped = board_.points_of(player_) - alive;
      const PointSet exposed = geometry_.flood(dropped, open_);
      const auto is_exposed = [&](const Eye& eye) { return exposed[eye.point]; };
      const std::size_t lost = std::ranges::remove_if(eyes(), is_exposed).size();
      if (lost == 0) return alive | territory_in(open_ - exposed);
      eye_count_ -= lost;
    }
  }

 private:
  using Chains = std::array<Point, 4>;  // Distinct, or kNoMove.

  struct Eye {
    Point point;
    Chains vital_to;
  };

  std::span<Eye> eyes() { return {eyes_.data(), eye_count_}; }

  Chains chains_beside(Point point) const {
    Chains chains{kNoMove, kNoMove, kNoMove, kNoMove};
    std::size_t count = 0;
    for (const Point neighbor : board_.neighbors(point)) {
      const Point chain = board_.chain_of(neighbor);
      if (board_.at(neighbor) == player_ && std::ranges::count(chains, chain) == 0) {
        chains[count++] = chain;
      }
    }
    return chains;
  }

  // A region is vital to the chains that touch all of its fillable points.
  void add_eye(const PointSet& fillable) {
    if (fillable.none()) return;
    Eye& eye = eyes_[eye_count_++] = {fillable.lowest(), chains_beside(fillable.lowest())};
    fillable.for_each([&](Point point) {
      if (point == eye.point) return;
      const Chains beside = chains_beside(point);
      for (Point& chain : eye.vital_to) {
        if (std::ranges::count(beside, chain) == 0) chain = kNoMove;
      }
    });
  }

  PointSet chains_with_two_eyes() {
    PointSet with_one;
    PointSet stones;
    for (const Eye& eye : eyes()) {
      for (const Point chain : eye.vital_to) {
        if (chain == kNoMove || stones[chain]) continue;
        if (with_one[chain]) board_.for_each_stone(chain, [&](Point stone) { stones.set(stone); });
        with_one.set(chain);
      }
    }
    return stones;
  }

  // With at most one point that lacks a neighbour of the player's, there is no room for two eyes.
  PointSet territory_in(const PointSet& enclosed) const {
    PointSet territory;
    for_each_region(geometry_, enclosed, [&](const PointSet& region) {
      if ((region & interior_).count() <= 1) territory |= region;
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
};

Ownership with_pass_alive(Ownership area, const Board& board, bool suicide) {
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    const PointSet points = Benson(board, player, suicide).pass_alive_points();
    points.for_each([&](Point point) { area[point] = player; });
  }
  return area;
}

}  // namespace

Ownership pass_alive_area(const Board& board, bool suicide) {
  return with_pass_alive({}, board, suicide);
}

Ownership basic_area(const Board& board, bool as_if_suicide) {
  return with_pass_alive(area_ownership(board), board, as_if_suicide);
}

bool is_settled(const Board& board, const Ownership& pass_alive) {
  return std::none_of(pass_alive.begin(), pass_alive.begin() + board.area(),
                      [](Color owner) { return owner == Color::kEmpty; });
}

Ownership final_ownership(const Position& position) {
  return position.is_over() ? area_ownership(position.board())
                            : basic_area(position.board(), position.rules().suicide);
}

PointSet pointless_moves(const Position& position, const Ownership& pass_alive) {
  const Board& board = position.board();
  const Color player = position.to_move();
  const auto is_territory = [&](Point point) {
    return pass_alive[point] != Color::kEmpty && board.at(point) != pass_alive[point];
  };
  const auto is_prisoner = [&](Point point) {
    return pass_alive[point] == player && board.at(point) != Color::kEmpty;
  };
  PointSet pointless;
  for_each_region(board, is_territory, [&](std::span<const Point> region) {
    if (std::ranges::any_of(region, is_prisoner)) return;
    for (const Point point : region) pointless.set(point);
  });
  return pointless;
}

}  // namespace kiai::go
