#pragma once

#include "app/calls.h"
#include "app/study/reviews.h"

namespace kiai::app {

// How long a call may read or add games before it answers with how far it has come.
inline constexpr Seconds kLibraryPatience{0.5};

// The calls under library/: to list, add, remove and export games. They refer to the arguments.
Calls library_calls(library::Library& library, Findings& findings, Reviews& reviews);

// What a list shows of a game.
Json listed_game_json(const library::ListedGame& game);

}  // namespace kiai::app
