// The JSON that the routes share. web/src/api.ts has its types. A move is a point's number, or -1
// for a pass. Black is 1 and White is -1, and every figure is from Black's view.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "base/text/json.h"
#include "go/rules/game.h"
#include "http/server.h"

namespace kiai::web_api {

using WebJson = nlohmann::json;

inline http::WebReply json_reply(const WebJson& json) { return {dump_json(json)}; }

// A handler of requests whose body is JSON. A missing or mistyped member is a UsageError.
http::Routes::mapped_type json_route(std::function<WebJson(const WebJson&)> answer);

WebJson rounded_json(std::span<const float> values, int decimals, float factor = 1);

inline int move_json(go::Move move) { return move == go::kPass ? -1 : move; }

// The board, the rules and the steps. The pages keep their games and send them with each request,
// so the server has no sessions to lose.
WebJson game_json(const go::Game& game);
// Throws UsageError for anything that is no game.
go::Game game_from_json(const WebJson& json);

// Throws UsageError unless it is a whole number within `range`.
int integer_from_json(const WebJson& json, std::string_view name, Range<int> range);
go::Move move_from_json(const WebJson& json, go::BoardSize size);

}  // namespace kiai::web_api
