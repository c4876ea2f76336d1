#include "go/records/sgf/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "go/notation.h"
#include "go/records/sgf/points.h"
#include "go/records/sgf/reader.h"

namespace kiai::go {
namespace {

// Follows a record node by node.
class Replay {
 public:
  using Node = std::span<const SgfProperty>;

  Replay(const SgfMainLine& record, const Rules& rules, int stop_before_move)
      : size_(record.size()), game_(size_, rules), stop_before_move_(stop_before_move) {
    game_.expect_handicap(record.handicap());
    if (record.handicap() >= 2) first_mover_ = Color::kWhite;
    if (const SgfProperty* first = record.first_move()) first_mover_ = *first->mover();
  }

  // False once the move to stop before is reached.
  bool follow(Node node) {
    current_ = &node.front();
    try {
      set_up(node);
      const bool goes_on = play_moves(node);
      if (game_.steps().size() <= kMaxSgfSteps) return goes_on;
      throw Error(fmt::format("a record may have at most {} moves; shorten it", kMaxSgfSteps));
    } catch (const MoveOnStone&) {
      throw;
    } catch (const Error& error) {
      throw Error(current_->complaint(error.what()));
    }
  }

  Game take_game() { return std::move(game_); }

 private:
  void set_up(Node node) {
    std::vector<Game::Stone> stones;
    std::optional<Color> to_move;
    for (const SgfProperty& property : node) {
      if (property.name == "PL") to_move = parse_color(property.value);
      const std::optional<Color> color = property.set_up_color();
      if (!color) continue;
      current_ = &property;
      for (const Point point : read_sgf_points(property.value, size_))
        stones.push_back({*color, point});
      if (stones.size() > kMaxSgfSteps)
        throw Error("the node sets up the same points over and over");
    }
    if (stones.empty() && !to_move) return;
    const Color usual = moves_ == 0 ? first_mover_ : game_.position().to_move();
    game_.set_up(stones, to_move.value_or(usual));
  }

  bool play_moves(Node node) {
    for (const SgfProperty& property : node) {
      const std::optional<Color> mover = property.mover();
      if (!mover) continue;
      current_ = &property;
      if (++moves_ >= stop_before_move_) {
        game_.set_up({}, *mover);
        return false;
      }
      const Move move = property.is_pass() ? kPass : read_sgf_point(property.value, size_);
      if (move != kPass && game_.position().board().at(move) != Color::kEmpty) {
        throw MoveOnStone(property.complaint(format_move(move, size_) + " is occupied"), moves_);
      }
      game_.play(*mover, move);
    }
    return true;
  }

  BoardSize size_;
  Game game_;
  int stop_before_move_;
  int moves_ = 0;
  Color first_mover_ = Color::kBlack;     // Whose turn an opening set-up without PL leaves.
  const SgfProperty* current_ = nullptr;  // The one to blame for a failure.
};

}  // namespace

Game replay_sgf(const SgfMainLine& record, const Rules& rules, int stop_before_move) {
  Replay replay(record, rules, stop_before_move);
  const std::span<const SgfProperty> all = record.properties();
  for (auto begin = all.begin(); begin != all.end();) {
    const auto end = std::ranges::upper_bound(all, begin->node, {}, &SgfProperty::node);
    if (!replay.follow({begin, end})) break;
    begin = end;
  }
  return replay.take_game();
}

}  // namespace kiai::go
