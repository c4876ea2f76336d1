#include "engine/policy_ownership.h"

#include <algorithm>
#include <functional>

#include "base/stopwatch.h"
#include "engine/playout_ownership.h"

namespace kiai {
namespace {

// Enough for most of a full board's dame. A longer line has more room for blunders.
constexpr int kLongestPolicyLine = 40;
constexpr int kDirectPlayouts = 128;
constexpr int kPlayoutsPerLine = 32;

Move likeliest_move(const Model& model, const Position& position, int symmetry) {
  const std::vector<float> policy = evaluate_raw(model, position, {.symmetry = symmetry}).policy;
  const auto best = std::ranges::max_element(policy) - policy.begin();
  return best == position.board().area() ? kPass : static_cast<Move>(best);
}

}  // namespace

std::vector<float> policy_ownership(const Model& model, const Position& position, int lines,
                                    double seconds, Random& random) {
  const Stopwatch stopwatch;
  const auto seconds_left = [&] { return seconds - stopwatch.seconds(); };
  std::vector<float> ownership = playout_ownership(position, kDirectPlayouts, seconds, random);
  std::vector<float> after_lines(ownership.size());
  int played = 0;
  for (; played < lines && seconds_left() > 0; ++played) {
    // Lines differ in who starts, and in how the board is turned for the net.
    const Color first = played % 2 == 0 ? position.to_move() : opponent(position.to_move());
    Position line(position.board(), {}, first);
    while (!line.is_over() && line.move_count() < kLongestPolicyLine && seconds_left() > 0) {
      line.play(likeliest_move(model, line, played));
    }
    const std::vector<float> end =
        playout_ownership(line, kPlayoutsPerLine, seconds_left(), random);
    std::ranges::transform(after_lines, end, after_lines.begin(), std::plus());
  }
  if (played == 0) return ownership;
  std::ranges::transform(ownership, after_lines, ownership.begin(),
                         [&](float direct, float sum) { return (direct + sum / played) / 2; });
  return ownership;
}

}  // namespace kiai
