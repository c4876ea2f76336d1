// SGF as training data: each move is its position's whole policy, and RE is the result.
#pragma once

#include <string>
#include <string_view>

#include "data/import/game_sink.h"

namespace kiai::data {

// What a file leaves unsaid.
struct AssumedRules {
  go::Rules rules;
  // A wrong komi would teach wrong values, so an SGF game without one is skipped unless this is
  // set.
  bool has_komi = false;
  std::string encoding;  // If not empty, it replaces the one that the file names.
};

// The main line of each game in a file of SGF, GIB, NGF or UGF. Throws if it holds none.
void read_sgf_games(std::string_view bytes, const AssumedRules& assumed, const GameSink& sink);

// As in SGF: "B+3.5", "0", "B+" for a game that was not counted, or "Void" after a long cycle.
std::string result_of_game(const GameRecord& record);

// The moves, the rules and the result. Throws if a move is on an occupied point.
std::string write_sgf_game(const GameRecord& record);

}  // namespace kiai::data
