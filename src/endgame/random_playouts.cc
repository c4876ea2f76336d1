#include "endgame/random_playouts.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "go/position.h"
#include "go/regions.h"
#include "go/scoring.h"
#include "go/shapes.h"

namespace kiai {
namespace {

constexpr std::size_t kLargestKillableEye = 6;

// Empty regions inside one colour that are large enough to live. Random play would invade them far
// more often than any player could, so it stays out.
PointSet roomy_territory(const Board& board) {
  const Ownership owners = area_ownership(board);
  PointSet territory;
  const auto is_enclosed = [&](Point point) {
    return board.at(point) == Color::kEmpty && owners[point] != Color::kEmpty;
  };
  for_each_region(board, is_enclosed, [&](std::span<const Point> region) {
    if (region.size() <= kLargestKillableEye || std::ssize(region) > board.area() * 2 / 3) return;
    for (const Point point : region) territory.set(point);
  });
  return territory;
}

class RandomGame {
 public:
  RandomGame(const Board& start, Color to_move, const PointSet& closed, Random& random)
      : position_(start, {.ko = KoRule::kSimple}, to_move), closed_(closed), random_(random) {}

  Ownership play_out() {
    while (!position_.is_over() && position_.move_count() < 3 * board().area()) {
      const Move answer = answer_to_atari();
      position_.play(answer != kPass ? answer : random_move());
    }
    return area_ownership(board());
  }

 private:
  const Board& board() const { return position_.board(); }

  int count_neighbors(Point point, Color color) const {
    return std::ranges::count_if(board().neighbors(point),
                                 [&](Point neighbor) { return board().at(neighbor) == color; });
  }

  bool is_safe(Point point) const {
    return position_.is_legal(point) && !is_self_atari(board(), point, position_.to_move());
  }

  // A point among own stones is filled only to save some of them.
  bool is_eye(Point point) const {
    return std::ranges::all_of(board().neighbors(point), [&](Point neighbor) {
      return board().at(neighbor) == position_.to_move() && board().liberties(neighbor) > 1;
    });
  }

  Point last_liberty(Point chain) const {
    Point liberty = 0;
    board().for_each_stone(chain, [&](Point stone) {
      for (const Point neighbor : board().neighbors(stone)) {
        if (board().at(neighbor) == Color::kEmpty) liberty = neighbor;
      }
    });
    return liberty;
  }

  // Captures the last move, or saves a chain that it put in atari. Otherwise a pass.
  Move answer_to_atari() const {
    const Move last = position_.recent_move(0);
    if (last >= kPass) return kPass;
    if (board().liberties(last) == 1 && is_safe(last_liberty(last))) return last_liberty(last);
    for (const Point stone : board().neighbors(last)) {
      if (board().at(stone) != position_.to_move() || board().liberties(stone) != 1) continue;
      if (is_safe(last_liberty(stone))) return last_liberty(stone);
    }
    return kPass;
  }

  // The vital point of a small eye space is its most central one.
  Point most_central_near(Point point) const {
    if (count_neighbors(point, Color::kEmpty) != 1) return point;
    const auto is_better = [&](Point other) {
      return board().at(other) == Color::kEmpty && count_neighbors(other, Color::kEmpty) > 1 &&
             is_safe(other);
    };
    const std::span<const Point> neighbors = board().neighbors(point);
    const auto found = std::ranges::find_if(neighbors, is_better);
    return found != neighbors.end() ? *found : point;
  }

  // A sacrifice comes last, and only in a shape that kills.
  Move random_move() {
    MoveBuffer points;
    int count = 0;
    for (Point point = 0; point < board().area(); ++point) {
      if (board().at(point) == Color::kEmpty && !closed_[point]) points[count++] = point;
    }
    Move sacrifice = kPass;
    for (; count > 0; --count) {
      const Point point = std::exchange(points[random_.below(count)], points[count - 1]);
      if (is_eye(point) || !position_.is_legal(point)) continue;
      if (is_safe(point)) return most_central_near(point);
      if (sacrifice == kPass && is_killing_sacrifice(board(), point, position_.to_move())) {
        sacrifice = point;
      }
    }
    return sacrifice;
  }

  Position position_;
  const PointSet& closed_;
  Random& random_;
};

}  // namespace

std::vector<float> ownership_by_random_play(const Board& board, int playouts) {
  const PointSet closed = roomy_territory(board);
  Random random(board.hash());
  std::vector<float> ownership(board.area());
  for (int playout = 0; playout < playouts; ++playout) {
    const Color first = playout % 2 == 0 ? Color::kBlack : Color::kWhite;
    const Ownership owners = RandomGame(board, first, closed, random).play_out();
    for (Point point = 0; point < board.area(); ++point) {
      ownership[point] += static_cast<float>(sign_of(owners[point])) / playouts;
    }
  }
  return ownership;
}

}  // namespace kiai
