// Playing, counting and analysing one position. Each request carries its whole game.
#pragma once

#include "server/engine_shelf.h"

namespace kiai {

// They refer to `shelf`.
Routes play_routes(EngineShelf& shelf);

}  // namespace kiai
