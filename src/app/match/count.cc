#include "app/match/count.h"

#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/notation.h"

namespace kiai::app {

go::PointSet stones_among(std::span<const go::Point> points, const go::Board& board) {
  go::PointSet stones;
  for (const go::Point point : points) {
    if (point < board.area() && board.at(point) != go::Color::kEmpty) stones.set(point);
  }
  return stones;
}

Json count_json(const go::Position& position, const go::PointSet& dead) {
  const go::Board& board = position.board();
  const go::Count count = go::count_without(position, dead);
  const bool counts_area = position.rules().scoring == go::Scoring::kArea;
  Json json{{"result", go::format_result(count.black_lead)},
            {"dead", points_json(dead)},
            {"komi", position.rules().komi}};
  for (go::Point point = 0; point < board.area(); ++point)
    json["owners"].push_back(go::sign_of(count.owners[point]));

  float black_lead = -position.rules().komi;
  for (const go::Color color : {go::Color::kBlack, go::Color::kWhite}) {
    const go::PointSet living = board.points_of(color) - dead;
    int territory = 0;
    for (go::Point point = 0; point < board.area(); ++point) {
      territory += count.owners[point] == color && !living[point] ? 1 : 0;
    }
    const int prisoners =
        position.captures(color) + (dead & board.points_of(go::opponent(color))).count();
    const int more = counts_area ? living.count() : prisoners;
    json["territory"].push_back(territory);
    json[counts_area ? "stones" : "prisoners"].push_back(more);
    black_lead += static_cast<float>(go::sign_of(color) * (territory + more));
  }
  // White's, for the handicap, the button or the tax on groups.
  json["bonus"] = rounded(black_lead - count.black_lead, 2);
  return json;
}

}  // namespace kiai::app
