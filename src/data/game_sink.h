// Where a reader of another program's games delivers them.
#pragma once

#include <functional>
#include <string_view>

#include "data/game_record.h"

namespace kiai {

// Each game of a file goes to one of the two, in the file's order.
struct GameSink {
  // The game replays legally from its start, with alternating colours.
  std::function<void(GameRecord game)> take;
  std::function<void(std::string_view cause)> skip;
};

}  // namespace kiai
