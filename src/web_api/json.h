// The JSON that the routes share. Moves and colours are as in app/json.h.
#pragma once

#include "app/json.h"
#include "http/server.h"

namespace kiai::web_api {

using WebJson = nlohmann::json;

inline http::WebReply json_reply(const WebJson& json) { return {dump_json(json)}; }

// A handler of requests whose body is JSON. A missing or mistyped member is a UsageError.
http::Routes::mapped_type json_route(std::function<WebJson(const WebJson&)> answer);

// The board, the rules and the steps.
WebJson game_json(const go::Game& game);

}  // namespace kiai::web_api
