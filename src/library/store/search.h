// Finds games by player, date and result.
#pragma once

#include <string>
#include <vector>

#include "library/progress/player_report.h"

namespace kiai::library {

struct GameQuery {
  // The last two are from the view of the player that `words` name.
  enum class Result : std::uint8_t { kAny, kBlackWon, kWhiteWon, kOther, kWon, kLost };

  std::string words;      // Each is part of a player's name or of the event, in either case.
  std::string first_day;  // "2024-03-09", or empty for no limit.
  std::string last_day;
  Result result = Result::kAny;
};

// The newest first.
std::vector<const ListedGame*> search_games(GameList games, const GameQuery& query);

}  // namespace kiai::library
