// Where a reader of another program's games delivers them.
#pragma once

#include <functional>
#include <string_view>

#include "data/games/game_record.h"

namespace kiai::data {

// Each game of a file goes to `take` or `skip`, in the file's order.
struct GameSink {
  // The game replays legally from its start, with alternating colours.
  std::function<void(GameRecord game)> take;
  std::function<void(std::string_view cause)> skip;
  // May be empty. What was guessed about, or is missing from, the game that was just taken.
  std::function<void(std::string_view sentence)> note;
};

}  // namespace kiai::data
