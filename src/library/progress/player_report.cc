#include "library/progress/player_report.h"

#include <algorithm>
#include <map>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace kiai::library {
namespace {

constexpr std::size_t kMostPeriods = 20;
constexpr std::size_t kCostliestListed = 10;

std::vector<PlayerReport::Period> trend_of(std::span<const PlayerReport::CountedGame> games) {
  std::vector<PlayerReport::Period> trend(std::min(games.size(), kMostPeriods));
  for (std::size_t i = 0; i < games.size(); ++i) {
    PlayerReport::Period& period = trend[i * trend.size() / games.size()];
    period.last_day = games[i].game->summary.known_day();
    if (period.games++ == 0) period.first_day = period.last_day;
    period.losses.add(games[i].losses);
  }
  return trend;
}

}  // namespace

bool is_same_player(std::string_view a, std::string_view b) {
  return !trim(a).empty() && to_lower(trim(a)) == to_lower(trim(b));
}

std::vector<PlayerCount> players_in(GameList games) {
  std::map<std::string, PlayerCount> by_name;
  for (const ListedGame* game : games) {
    for (const SideSummary& side : game->summary.sides) {
      if (!side.name.empty() && !side.name.starts_with(kEngineName))
        ++by_name.try_emplace(to_lower(side.name), PlayerCount{side.name}).first->second.games;
    }
  }
  std::vector<PlayerCount> players;
  players.reserve(by_name.size());
  for (auto& [key, player] : by_name) players.push_back(std::move(player));
  std::ranges::stable_sort(players, std::greater(), &PlayerCount::games);
  return players;
}

PlayerReport report_on(std::string_view name, GameList games) {
  PlayerReport report{one_line(name)};
  const auto is_theirs = [&](const SideSummary& side) {
    return is_same_player(side.name, report.name);
  };
  std::vector<const ListedGame*> theirs;
  for (const ListedGame* game : games) {
    if (game->summary.moves > 0 && std::ranges::any_of(game->summary.sides, is_theirs))
      theirs.push_back(game);
  }
  std::ranges::sort(theirs, is_older);
  for (const ListedGame* game : theirs) {
    if (!game->summary.is_reviewed || !game->summary.has_score) {
      report.unreviewed.push_back(game);
      continue;
    }
    Losses losses;
    for (const SideSummary& side : game->summary.sides) {
      if (!is_theirs(side)) continue;
      for (int phase = 0; phase < kPhases; ++phase) {
        report.by_phase[phase].add(side.by_phase[phase]);
        losses.add(side.by_phase[phase]);
      }
      for (int kind = 0; kind < review::kKinds; ++kind)
        report.by_kind[kind].add(side.by_kind[kind]);
      for (const Moment& moment : side.moments) report.costliest.push_back({game, &moment});
    }
    report.games.push_back({game, losses});
    report.total.add(losses);
  }
  report.trend = trend_of(report.games);
  std::ranges::stable_sort(
      report.costliest, std::greater(),
      [](const PlayerReport::CostlyMoment& one) { return one.moment->points_lost; });
  if (report.costliest.size() > kCostliestListed) report.costliest.resize(kCostliestListed);
  return report;
}

std::string_view phase_name(int phase) {
  constexpr std::array<const char*, kPhases> kNames{"Opening", "Middle game", "Endgame"};
  return kNames[phase];
}

}  // namespace kiai::library
