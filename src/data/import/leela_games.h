// Leela Zero's training data, as text. It lists positions, 19 lines each, and neither moves nor
// where a game ends, so both are recovered from the positions' histories.
#pragma once

#include <string>
#include <string_view>

#include "data/import/game_sink.h"

namespace kiai::data {

inline constexpr float kLeelaKomi = 7.5F;
inline constexpr std::size_t kMaxLeelaTurns = 10'000;

bool is_leela_data(std::string_view text);

// The data states no rules, so its games get `rules`. Throws, naming the line, where the text stops
// being such data; the games that ended before it have been delivered.
void read_leela_games(std::string_view text, const go::Rules& rules, const GameSink& sink);

// A turn without a policy gets all its weight on the move played. Throws with the cause if the
// format cannot hold the game.
std::string write_leela_game(const GameRecord& game);

}  // namespace kiai::data
