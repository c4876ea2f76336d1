#include "web_api/json.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text/json.h"
#include "go/records/sgf/reader.h"

namespace kiai::web_api {
namespace {

go::Color color_from_json(const WebJson& json) {
  const int sign = integer_from_json(json, "a colour", {-1, 1});
  return sign > 0 ? go::Color::kBlack : sign < 0 ? go::Color::kWhite : go::Color::kEmpty;
}

void take_json_step(const WebJson& step, go::Game& game) {
  const int last_point = game.position().board().area() - 1;
  const go::Color color = color_from_json(step.at("color"));
  if (color == go::Color::kEmpty) throw UsageError("a step needs a player");
  if (step.contains("move"))
    return game.play(color, move_from_json(step["move"], game.position().size()));
  std::vector<go::Game::Stone> stones;
  for (const WebJson& stone : step.at("stones")) {
    stones.push_back(
        {color_from_json(stone.at("color")),
         static_cast<go::Point>(integer_from_json(stone.at("point"), "a point", {0, last_point}))});
  }
  game.set_up(stones, color);
}

WebJson step_json(const go::Game::Step& step) {
  if (const auto* play = std::get_if<go::Game::Play>(&step)) {
    return {{"color", go::sign_of(play->color)}, {"move", move_json(play->move)}};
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

WebJson rounded_json(std::span<const float> values, int decimals, float factor) {
  WebJson json = WebJson::array();
  for (const float value : values) json.push_back(rounded(factor * value, decimals));
  return json;
}

int integer_from_json(const WebJson& json, std::string_view name, Range<int> range) {
  if (json.is_number_integer() && json.get<double>() >= range.min &&
      json.get<double>() <= range.max) {
    return json.get<int>();
  }
  throw UsageError(
      fmt::format("{} must be a whole number from {} to {}", name, range.min, range.max));
}

go::Move move_from_json(const WebJson& json, go::BoardSize size) {
  const int move = integer_from_json(json, "a move", {-1, size.area() - 1});
  return move < 0 ? go::kPass : static_cast<go::Move>(move);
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

go::Game game_from_json(const WebJson& json) {
  const go::BoardSize size{
      integer_from_json(json.at("width"), "the width", {go::kMinSide, go::kMaxSide}),
      integer_from_json(json.at("height"), "the height", {go::kMinSide, go::kMaxSide})};
  std::optional<go::Rules> rules = go::parse_rules(json.at("rules").get<std::string>());
  if (!rules) throw UsageError("these rules are unknown; use a name such as japanese");
  const auto komi = json.at("komi").get<double>();
  if (std::fabs(komi) > go::kMaxKomi)
    throw UsageError(fmt::format("komi may be at most {}", go::kMaxKomi));
  rules->komi = static_cast<float>(komi);
  if (json.at("steps").size() > go::kMaxSgfSteps) {
    throw UsageError(fmt::format("a game may have at most {} moves", go::kMaxSgfSteps));
  }

  go::Game game(size, *rules);
  game.expect_handicap(
      integer_from_json(json.value("handicap", WebJson(0)), "the handicap", {0, go::kMaxArea}));
  http::blame_user([&] {
    for (const WebJson& step : json["steps"]) take_json_step(step, game);
  });
  return game;
}

}  // namespace kiai::web_api
