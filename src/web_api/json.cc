#include "web_api/json.h"

namespace kiai::web_api {
namespace {

WebJson step_json(const go::Game::Step& step) {
  if (const auto* play = std::get_if<go::Game::Play>(&step)) {
    return {{"color", go::sign_of(play->color)}, {"move", app::move_json(play->move)}};
  }
  const auto& set_up = std::get<go::Game::SetUp>(step);
  WebJson stones = WebJson::array();
  for (const go::Game::Stone& stone : set_up.stones) {
    stones.push_back({{"color", go::sign_of(stone.color)}, {"point", stone.point}});
  }
  return {{"color", go::sign_of(set_up.to_move)}, {"stones", std::move(stones)}};
}

}  // namespace

http::Routes::mapped_type json_route(std::function<WebJson(const WebJson&)> answer) {
  return [answer = std::move(answer)](const http::WebRequest& request) {
    if (is_nested_too_deeply(request.body)) throw UsageError("the request is nested too deeply");
    try {
      return json_reply(answer(WebJson::parse(request.body)));
    } catch (const WebJson::exception& error) {
      throw UsageError(std::string("the request is malformed: ") + error.what());
    }
  };
}

WebJson game_json(const go::Game& game) {
  WebJson steps = WebJson::array();
  for (const go::Game::Step& step : game.steps()) steps.push_back(step_json(step));
  const go::Position& end = game.position();
  WebJson json{{"width", end.size().width},
               {"height", end.size().height},
               {"komi", end.rules().komi},
               {"rules", go::format_rules(end.rules())},
               {"steps", std::move(steps)}};
  if (game.handicap() > 0) json["handicap"] = game.handicap();
  return json;
}

}  // namespace kiai::web_api
