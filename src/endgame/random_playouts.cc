#include "endgame/random_playouts.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "base/stopwatch.h"
#include "go/counting/scoring.h"
#include "go/regions.h"
#include "go/rules/position.h"
#include "go/tactics/shapes.h"

namespace kiai::endgame {
namespace {

constexpr std::size_t kLargestKillableEye = 6;

// Empty regions inside one colour that are large enough to live. Random play would invade them far
// more often than any player could, so it stays out.
go::PointSet roomy_territory(const go::Board& board) {
  const go::Ownership owners = go::area_ownership(board);
  go::PointSet territory;
  const auto is_enclosed = [&](go::Point point) {
    return board.at(point) == go::Color::kEmpty && owners[point] != go::Color::kEmpty;
  };
  go::for_each_region(board, is_enclosed, [&](std::span<const go::Point> region) {
    if (region.size() <= kLargestKillableEye || std::ssize(region) > board.area() * 2 / 3) return;
    for (const go::Point point : region) territory.set(point);
  });
  return territory;
}

class RandomGame {
 public:
  RandomGame(const go::Board& start, go::Color to_move, const go::PointSet& closed, Random& random)
      : position_(start, {.ko = go::KoRule::kSimple}, to_move), closed_(closed), random_(random) {}

  go::Ownership play_out() {
    while (!position_.is_over() && position_.move_count() < 3 * board().area()) {
      const go::Move answer = answer_to_atari();
      position_.play(answer != go::kPass ? answer : random_move());
    }
    return go::area_ownership(board());
  }

 private:
  const go::Board& board() const { return position_.board(); }

  int count_neighbors(go::Point point, go::Color color) const {
    return std::ranges::count_if(board().neighbors(point),
                                 [&](go::Point neighbor) { return board().at(neighbor) == color; });
  }

  bool is_safe(go::Point point) const {
    return position_.is_legal(point) && !go::is_self_atari(board(), point, position_.to_move());
  }

  // A point among own stones is filled only to save some of them.
  bool is_eye(go::Point point) const {
    return std::ranges::all_of(board().neighbors(point), [&](go::Point neighbor) {
      return board().at(neighbor) == position_.to_move() && board().liberties(neighbor) > 1;
    });
  }

  go::Point last_liberty(go::Point chain) const {
    go::Point liberty = 0;
    board().for_each_stone(chain, [&](go::Point stone) {
      for (const go::Point neighbor : board().neighbors(stone)) {
        if (board().at(neighbor) == go::Color::kEmpty) liberty = neighbor;
      }
    });
    return liberty;
  }

  // Captures the last move, or saves a chain that it put in atari. Otherwise a pass.
  go::Move answer_to_atari() const {
    const go::Move last = position_.recent_move(0);
    if (last >= go::kPass) return go::kPass;
    if (board().liberties(last) == 1 && is_safe(last_liberty(last))) return last_liberty(last);
    for (const go::Point stone : board().neighbors(last)) {
      if (board().at(stone) != position_.to_move() || board().liberties(stone) != 1) continue;
      if (is_safe(last_liberty(stone))) return last_liberty(stone);
    }
    return go::kPass;
  }

  // The vital point of a small eye space is its most central one.
  go::Point most_central_near(go::Point point) const {
    if (count_neighbors(point, go::Color::kEmpty) != 1) return point;
    const auto is_better = [&](go::Point other) {
      return board().at(other) == go::Color::kEmpty &&
             count_neighbors(other, go::Color::kEmpty) > 1 && is_safe(other);
    };
    const std::span<const go::Point> neighbors = board().neighbors(point);
    const auto found = std::ranges::find_if(neighbors, is_better);
    return found != neighbors.end() ? *found : point;
  }

  // A sacrifice comes last, and only in a shape that kills.
  go::Move random_move() {
    go::MoveBuffer points;
    int count = 0;
    for (go::Point point = 0; point < board().area(); ++point) {
      if (board().at(point) == go::Color::kEmpty && !closed_[point]) points[count++] = point;
    }
    go::Move sacrifice = go::kPass;
    for (; count > 0; --count) {
      const go::Point point = std::exchange(points[random_.below(count)], points[count - 1]);
      if (is_eye(point) || !position_.is_legal(point)) continue;
      if (is_safe(point)) return most_central_near(point);
      if (sacrifice == go::kPass && go::is_killing_sacrifice(board(), point, position_.to_move())) {
        sacrifice = point;
      }
    }
    return sacrifice;
  }

  go::Position position_;
  const go::PointSet& closed_;
  Random& random_;
};

}  // namespace

std::vector<float> ownership_by_random_play(const go::Board& board, int playouts, double seconds) {
  const Stopwatch stopwatch;
  const go::PointSet closed = roomy_territory(board);
  Random random(board.hash());
  std::vector<float> ownership(board.area());
  for (int playout = 0; playout < playouts; ++playout) {
    if (stopwatch.seconds() > seconds) return {};
    const go::Color first = playout % 2 == 0 ? go::Color::kBlack : go::Color::kWhite;
    const go::Ownership owners = RandomGame(board, first, closed, random).play_out();
    for (go::Point point = 0; point < board.area(); ++point) {
      ownership[point] += static_cast<float>(go::sign_of(owners[point])) / playouts;
    }
  }
  return ownership;
}

}  // namespace kiai::endgame
