#include "engine/player/levels.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/options/options.h"
#include "engine/session/session.h"

namespace kiai::engine {
namespace {

// At a rank the search decides only when to pass and to resign.
constexpr std::int64_t kVisitsAtRank = 16;

Level level_of_rank(const std::string& rank) {
  return {.name = rank,
          .description = fmt::format("Imitates {} players", rank),
          .visits = kVisitsAtRank,
          .profile = net::parse_human_profile("rank_" + rank)};
}

}  // namespace

std::span<const Level> numbered_levels() {
  static const std::vector<Level> levels{{"1", "Beginner: sees few of the good moves", 1, 0.9F},
                                         {"2", "Misses most threats", 1, 0.8F},
                                         {"3", "Misses many threats", 1, 0.68F},
                                         {"4", "Misses the best move half the time", 1, 0.54F},
                                         {"5", "Often misses the best move", 1, 0.38F},
                                         {"6", "Slips now and then", 1, 0.2F},
                                         {"7", "Plays on instinct, without reading", 1},
                                         {"8", "Reads a little", 12},
                                         {"9", "Reads well", 80},
                                         {"10", "Full strength"}};
  return levels;
}

std::span<const Level> rank_levels() {
  static const std::vector<Level> levels = [] {
    std::vector<Level> ranks;
    for (int kyu = 20; kyu >= 1; --kyu) ranks.push_back(level_of_rank(fmt::format("{}k", kyu)));
    for (int dan = 1; dan <= 9; ++dan) ranks.push_back(level_of_rank(fmt::format("{}d", dan)));
    return ranks;
  }();
  return levels;
}

void set_level(Session& session, std::string_view name) {
  session.configure([&](const Options& options) { options.set("level", name); });
}

void declare_level(Options& options, Level& level) {
  const auto parse = [&level](std::string_view text) {
    for (const std::span<const Level> table : {numbered_levels(), rank_levels()}) {
      const auto found = std::ranges::find(table, to_lower(text), &Level::name);
      if (found == table.end()) continue;
      level = *found;
      return true;
    }
    return false;
  };
  options.add(
      {"level", Option::Kind::kText,
       fmt::format("1 to {}, or with a human-style net a rank from {} to {}",
                   numbered_levels().size(), rank_levels().front().name, rank_levels().back().name),
       "How strongly to play", parse, [&level] { return level.name; }});
}

}  // namespace kiai::engine
