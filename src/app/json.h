// The JSON of the app's calls. web/src/types.ts has its types. A move is a point's number, or -1
// for a pass. Black is 1 and White is -1, and every figure is from Black's view.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "base/text/json.h"
#include "go/rules/game.h"
#include "review/verdict.h"

namespace kiai::app {

using Json = nlohmann::json;

inline int move_json(go::Move move) { return move == go::kPass ? -1 : move; }
Json line_json(std::span<const go::Move> line);
Json points_json(const go::PointSet& points);
Json rounded_json(std::span<const float> values, int decimals);
// The stones, the turn and the prisoners.
Json position_json(const go::Game& game);
// Its grade, its losses, the better line, and the line that punishes it.
Json verdict_json(const review::PositionReview& before, const review::PlayedMove& played,
                  bool has_score);

// These throw UsageError for a value that is out of range.
std::int64_t integer_from(const Json& json, std::string_view name, Range<std::int64_t> range);
go::Move move_from(const Json& json, go::BoardSize size);
go::Point point_from(const Json& json, go::BoardSize size);
go::Color color_from(const Json& json);
go::Color player_from(const Json& json);
std::uint64_t node_id_from(const Json& json);
// From the members `width` and `height`, and from `rules` and `komi`.
go::BoardSize size_from(const Json& json);
go::Rules rules_from(const Json& json);

}  // namespace kiai::app
