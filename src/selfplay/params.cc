#include "selfplay/params.h"

#include <algorithm>
#include <cmath>

#include "base/options/options.h"

namespace kiai::selfplay {

float SelfPlayParams::temperature_at(const go::Position& position) const {
  const auto early_moves = static_cast<int>(std::lround(sampling_share * position.size().area()));
  return temperature.at(position.move_count() - early_moves, position.size());
}

std::vector<go::BoardSize> SelfPlayParams::sizes() const {
  std::vector<go::BoardSize> all;
  for (const BoardShare& board : mix.with(size)) all.push_back(board.size);
  return all;
}

go::BoardSize SelfPlayParams::largest_size() const {
  return std::ranges::max(sizes(), {}, &go::BoardSize::area);
}

go::BoardSize SelfPlayParams::largest_played_size() const {
  const auto area_if_played = [](const BoardShare& board) {
    return board.share > 0 ? board.size.area() : 0;
  };
  return std::ranges::max(mix.with(size), {}, area_if_played).size;
}

void SelfPlayParams::declare(Options& options) {
  mix.declare(options);
  go::declare_rules(options, rules);
  start.declare(options);
  options.add("sampling-share", sampling_share, {0, 2},
              "Number of first moves drawn at early-move-temperature, over the board's area");
  temperature.declare(options);
  effort.declare(options);
  resign.declare(options);
  options.add("surprise-weight", surprise_weight, {0, 1},
              "Share of a game's rows that go to its turns by how far search moved the policy");
  options.add_flag("pass-alive", uses_pass_alive,
                   "Never play inside pass-alive territory, and stop once it covers the board");
  search.declare(options);
}

void SelfPlayParams::declare_local(Options& options) {
  options.add("other-rules-share", start.other_rules_share, {0, 1},
              "Share of games under rules that are drawn at random; it needs an extended net");
  careless.declare(options);
}

void SelfPlayParams::check() const {
  mix.check(size);
  start.check(sizes());
  resign.check();
  search.check();
}

}  // namespace kiai::selfplay
