#include "review/kinds.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "endgame/judge.h"
#include "go/regions.h"
#include "go/tactics/ladder.h"

namespace kiai::review {
namespace {

// A chain changes hands if its ownership goes from above this to below its negative.
constexpr float kClearOwnership = 0.25F;
constexpr int kFewestStonesOfGroup = 3;
// Distances, in king's moves.
constexpr int kNear = 2;
constexpr int kFar = 4;

// A pass is far from everything.
int distance_between(go::Move a, go::Move b, go::BoardSize size) {
  if (a >= size.area() || b >= size.area()) return go::kMaxSide;
  return std::max(std::abs(size.x_of(a) - size.x_of(b)), std::abs(size.y_of(a) - size.y_of(b)));
}

// The stones of `color` that are the mover's with the better move, and the opponent's after the
// played one.
go::PointSet stones_given_away(const go::Board& board, go::Color color,
                               const PositionReview& before, std::span<const float> after) {
  go::PointSet stones;
  go::for_each_region(board.geometry(), board.points_of(color), [&](const go::PointSet& chain) {
    const auto held = [&](std::span<const float> owners) {
      return endgame::mean_ownership(owners, chain, before.to_move);
    };
    if (held(before.ownership) > kClearOwnership && held(after) < -kClearOwnership) stones |= chain;
  });
  return stones;
}

bool is_near_any(go::Move move, const go::PointSet& stones, go::BoardSize size) {
  bool is_near = false;
  stones.for_each(
      [&](go::Point stone) { is_near |= distance_between(move, stone, size) <= kNear; });
  return is_near;
}

}  // namespace

Kind kind_of(const go::Position& position, const PositionReview& before, const PlayedMove& played,
             std::span<const float> owners_after, bool has_score) {
  const Verdict verdict = judge_move(before, played, has_score);
  if (verdict.grade < Grade::kInaccuracy) return Kind::kOther;
  const go::Board& board = position.board();
  const go::BoardSize size = board.size();
  const go::Move better = verdict.better.move;
  const go::Color mover = before.to_move;

  if (played.move != go::kPass && go::futile_ladder_moves(position)[played.move]) {
    return Kind::kMissedCapture;
  }
  if (before.ownership.empty() || owners_after.empty()) return Kind::kOther;
  const go::PointSet lost = stones_given_away(board, mover, before, owners_after);
  const go::PointSet spared = stones_given_away(board, go::opponent(mover), before, owners_after);
  if (lost.count() >= std::max(kFewestStonesOfGroup, spared.count())) return Kind::kGroupLeftToDie;
  if (is_near_any(better, spared, size)) return Kind::kMissedCapture;
  if ((lost | spared).any() || played.move == go::kPass || better == go::kPass) return Kind::kOther;

  const auto distance = [&](go::Move a, go::Move b) { return distance_between(a, b, size); };
  if (distance(played.move, better) < kFar) return Kind::kOther;
  const go::Move last = position.recent_move(0);
  if (distance(played.move, last) <= kNear) {
    return distance(better, last) >= kFar ? Kind::kNeedlessReply : Kind::kOther;
  }
  // Slow means that the opponent takes the lead elsewhere. Not answering is another fault.
  const bool is_ignored = !played.reply.empty() && distance(played.reply[0], played.move) >= kFar;
  return is_ignored && distance(better, last) > kNear ? Kind::kSlow : Kind::kOther;
}

std::string_view kind_name(Kind kind) {
  constexpr std::array<const char*, kKinds> kNames{"Other", "A group left to die",
                                                   "A missed capture or ladder", "A slow move",
                                                   "A needless reply"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace kiai::review
