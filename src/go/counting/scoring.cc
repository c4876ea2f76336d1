#include "go/counting/scoring.h"

#include <algorithm>

#include "go/regions.h"
#include "go/tactics/life.h"

namespace kiai::go {
namespace {

int point_lead(const Ownership& owners) {
  int lead = 0;
  for (const Color owner : owners) lead += sign_of(owner);
  return lead;
}

// The groups of the basic area that owe their life to no seki, and the tax on them.
ScoredArea independent_area(const Board& board, const Ownership& basic, Tax tax) {
  ScoredArea area;
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    const auto is_owned = [&](Point point) { return basic[point] == player; };
    const auto is_dame = [&](Point point) { return basic[point] == Color::kEmpty; };
    const auto hints_at_seki = [&](Point point) {
      return (board.at(point) == player && board.liberties(point) == 1) ||
             std::ranges::any_of(board.neighbors(point), is_dame);
    };
    for_each_region(board, is_owned, [&](std::span<const Point> group) {
      if (std::ranges::any_of(group, hints_at_seki)) return;
      for (const Point point : group) area.owners[point] = player;
      if (tax == Tax::kAll) area.group_tax += kGroupTax * sign_of(player);
    });
  }
  return area;
}

// Who gets a point outside the independent area.
Color dependent_owner(const Position& position, Point point, Color basic) {
  const Rules& rules = position.rules();
  const Color stone = position.board().at(point);
  if (rules.tax == Tax::kNone && stone != basic) return basic;
  if (rules.scoring == Scoring::kArea) return stone == basic ? stone : Color::kEmpty;
  // Stones of phase 2 were not charged for, so they earn nothing.
  const bool was_charged = position.phase() < 2 || position.stone_at_phase_two(point) == stone;
  return was_charged ? stone : Color::kEmpty;
}

}  // namespace

Ownership area_ownership(const Board& board) {
  const auto reach_of = [&](Color player) {
    return board.geometry().flood(board.points_of(player), board.points_of(Color::kEmpty));
  };
  const PointSet black = reach_of(Color::kBlack);
  const PointSet white = reach_of(Color::kWhite);
  Ownership ownership{};
  (black - white).for_each([&](Point point) { ownership[point] = Color::kBlack; });
  (white - black).for_each([&](Point point) { ownership[point] = Color::kWhite; });
  return ownership;
}

float black_lead(const Ownership& ownership, const Rules& rules) {
  return static_cast<float>(point_lead(ownership)) - rules.komi;
}

int ScoredArea::black_lead() const { return point_lead(owners) - group_tax; }

ScoredArea final_area(const Position& position, bool as_if_suicide) {
  const Board& board = position.board();
  const Rules& rules = position.rules();
  const Ownership basic = basic_area(board, rules.suicide || as_if_suicide);
  if (rules.scoring == Scoring::kArea && rules.tax == Tax::kNone) return {.owners = basic};
  ScoredArea area = independent_area(board, basic, rules.tax);
  for (Point point = 0; point < board.area(); ++point) {
    if (area.owners[point] != Color::kEmpty) continue;
    area.owners[point] = dependent_owner(position, point, basic[point]);
  }
  return area;
}

ScoredArea scored_area(const Position& position, bool as_if_suicide) {
  return position.is_in_last_phase() ? final_area(position, as_if_suicide) : ScoredArea{};
}

float final_white_points(const Position& position) {
  const float button = position.button_available() ? kButtonPoints : 0;
  return position.rules().komi + position.white_bonus() - button * sign_of(position.to_move());
}

float black_lead_by_rules(const Position& position, bool as_if_suicide) {
  return static_cast<float>(final_area(position, as_if_suicide).black_lead()) -
         final_white_points(position);
}

}  // namespace kiai::go
