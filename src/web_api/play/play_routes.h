// Playing, counting and analysing one position. Each request carries its whole game.
#pragma once

#include "web_api/play/engine_shelf.h"

namespace kiai::web_api {

// They refer to `shelf`.
http::Routes play_routes(EngineShelf& shelf);

}  // namespace kiai::web_api
