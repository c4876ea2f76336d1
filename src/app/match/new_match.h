// How a game against kiai comes into the library.
#pragma once

#include "app/calls.h"
#include "app/nets.h"
#include "library/store/library.h"

namespace kiai::app {

// match/current names the game to go on with, match/offer shows what some terms would give, and
// match/start begins a game. match/adopt takes the game that the first release kept in the browser.
// The calls refer to both arguments.
Calls new_match_calls(library::Library& library, Nets& nets);

}  // namespace kiai::app
