// Playing, counting and analysing one position. Each request carries its whole game.
#pragma once

#include "web_api/play/engine_cache.h"

namespace kiai::web_api {

// The handlers refer to `engines`.
http::Routes play_routes(EngineCache& engines);

}  // namespace kiai::web_api
