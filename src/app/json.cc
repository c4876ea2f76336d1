#include "app/json.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "review/kinds.h"

namespace kiai::app {

Json line_json(std::span<const go::Move> line) {
  Json json = Json::array();
  for (const go::Move move : line) json.push_back(move_json(move));
  return json;
}

Json points_json(const go::PointSet& points) {
  Json json = Json::array();
  points.for_each([&](go::Point point) { json.push_back(point); });
  return json;
}

Json rounded_json(std::span<const float> values, int decimals) {
  Json json = Json::array();
  for (const float value : values) json.push_back(rounded(value, decimals));
  return json;
}

Json position_json(const go::Game& game) {
  const go::Position& position = game.position();
  Json json{{"width", position.size().width},
            {"height", position.size().height},
            {"toMove", go::sign_of(position.to_move())},
            {"captures", {game.captures(go::Color::kBlack), game.captures(go::Color::kWhite)}}};
  for (go::Point point = 0; point < position.board().area(); ++point) {
    json["stones"].push_back(go::sign_of(position.board().at(point)));
  }
  const auto* last =
      game.steps().empty() ? nullptr : std::get_if<go::Game::Play>(&game.steps().back());
  if (last != nullptr)
    json["last"] = {{"color", go::sign_of(last->color)}, {"move", move_json(last->move)}};
  return json;
}

Json verdict_json(const review::PositionReview& before, const review::PlayedMove& played,
                  bool has_score) {
  const review::Verdict verdict = review::judge_move(before, played, has_score);
  const bool has_kind =
      verdict.grade >= review::Grade::kInaccuracy && played.kind != review::Kind::kOther;
  return {{"color", go::sign_of(before.to_move)},
          {"move", move_json(played.move)},
          {"grade", review::grade_name(verdict.grade)},
          {"pointsLost", has_score ? Json(rounded(verdict.points_lost, 2)) : Json()},
          {"winRateLost", rounded(verdict.win_rate_lost, 4)},
          {"kind", has_kind ? review::kind_name(played.kind) : ""},
          {"better", line_json(verdict.better.line)},
          {"reply", line_json(played.reply)}};
}

std::int64_t integer_from(const Json& json, std::string_view name, Range<std::int64_t> range) {
  if (json.is_number_integer() && json.get<double>() >= static_cast<double>(range.min) &&
      json.get<double>() <= static_cast<double>(range.max)) {
    return json.get<std::int64_t>();
  }
  throw UsageError(
      fmt::format("{} must be a whole number from {} to {}", name, range.min, range.max));
}

go::Move move_from(const Json& json, go::BoardSize size) {
  const std::int64_t move = integer_from(json, "a move", {-1, size.area() - 1});
  return move < 0 ? go::kPass : static_cast<go::Move>(move);
}

go::Point point_from(const Json& json, go::BoardSize size) {
  return static_cast<go::Point>(integer_from(json, "a point", {0, size.area() - 1}));
}

go::Color color_from(const Json& json) {
  const std::int64_t sign = integer_from(json, "a colour", {-1, 1});
  return sign > 0 ? go::Color::kBlack : sign < 0 ? go::Color::kWhite : go::Color::kEmpty;
}

go::Color player_from(const Json& json) {
  const go::Color color = color_from(json);
  if (color == go::Color::kEmpty) throw UsageError("a player is 1 or -1");
  return color;
}

std::uint64_t node_id_from(const Json& json) {
  return integer_from(json, "a node", {0, 1LL << 52});
}

go::BoardSize size_from(const Json& json) {
  const auto side = [&](const char* name) {
    return static_cast<int>(
        integer_from(json.at(name), fmt::format("the {}", name), {go::kMinSide, go::kMaxSide}));
  };
  return {side("width"), side("height")};
}

go::Rules rules_from(const Json& json) {
  std::optional<go::Rules> rules = go::parse_rules(json.at("rules").get<std::string>());
  if (!rules) throw UsageError("these rules are unknown; use a name such as japanese");
  const auto komi = json.at("komi").get<double>();
  if (std::fabs(komi) > go::kMaxKomi)
    throw UsageError(fmt::format("komi may be at most {}", go::kMaxKomi));
  rules->komi = static_cast<float>(komi);
  return *rules;
}

}  // namespace kiai::app
