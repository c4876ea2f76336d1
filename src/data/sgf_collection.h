// Finds where each game of an SGF file begins and ends.
#pragma once

#include <functional>
#include <string_view>

namespace kiai {

// Calls `visit` with the text of each game, sound or not. The first includes whatever stands before
// it, and a text without any game is passed on whole.
void for_each_sgf_game(std::string_view text, const std::function<void(std::string_view)>& visit);

}  // namespace kiai
