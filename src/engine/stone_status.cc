#include "engine/stone_status.h"

#include <algorithm>
#include <utility>

#include "go/counting.h"
#include "go/life.h"
#include "go/regions.h"

namespace kiai {
namespace {

// A chain lives unless its points go to the opponent by about two to one.
constexpr float kDeadBelow = -0.3F;

// The count takes any two groups without eyes for a seki, even in the opening. A true one also has
// a liberty that neither side dares fill.
PointSet stones_in_seki(const Position& position, const PointSet& dead) {
  const Board& board = position.board();
  const PointSet eyeless = count_without(position, dead).seki;
  const auto belongs = [&](Point point) {
    if (board.at(point) != Color::kEmpty) return eyeless[point];
    return std::ranges::any_of(board.neighbors(point), [&](Point stone) { return eyeless[stone]; });
  };
  const auto is_standoff = [&](Point point) {
    return board.at(point) == Color::kEmpty && is_self_atari(board, point, Color::kBlack) &&
           is_self_atari(board, point, Color::kWhite);
  };
  PointSet seki;
  for_each_region(board, belongs, [&](std::span<const Point> region) {
    if (std::ranges::none_of(region, is_standoff)) return;
    for (const Point point : region) seki.set(point);
  });
  return seki & eyeless;
}

}  // namespace

float Judgement::mean_ownership(std::span<const Point> points, Color color) const {
  float total = 0;
  for (const Point point : points) total += ownership[point];
  return sign_of(color) * total / points.size();
}

Judgement judge_stones(const Position& position, std::vector<float> ownership) {
  const Board& board = position.board();
  const Ownership pass_alive = pass_alive_area(position);
  Judgement judgement{std::move(ownership), {}, {}};
  for (Point point = 0; point < board.area(); ++point) {
    if (pass_alive[point] != Color::kEmpty) judgement.ownership[point] = sign_of(pass_alive[point]);
  }

  for (Point point = 0; point < board.area(); ++point) {
    if (board.at(point) == Color::kEmpty || board.chain_of(point) != point) continue;
    JudgedChain& chain = judgement.chains.emplace_back();
    board.for_each_stone(point, [&](Point stone) { chain.stones.push_back(stone); });
    std::ranges::sort(chain.stones);
    if (judgement.mean_ownership(chain.stones, board.at(point)) >= kDeadBelow) continue;
    chain.status = StoneStatus::kDead;
    for (const Point stone : chain.stones) judgement.dead.set(stone);
  }

  const PointSet seki = stones_in_seki(position, judgement.dead);
  for (JudgedChain& chain : judgement.chains) {
    if (seki[chain.stones[0]]) chain.status = StoneStatus::kSeki;
  }
  return judgement;
}

bool is_self_atari(const Board& board, Point point, Color color) {
  const auto is_empty = [&](Point neighbor) { return board.at(neighbor) == Color::kEmpty; };
  const auto is_roomy = [&](Point neighbor) {
    return board.at(neighbor) == color && board.liberties(neighbor) > 2;
  };
  const std::span<const Point> neighbors = board.neighbors(point);
  if (std::ranges::count_if(neighbors, is_empty) > 1 || std::ranges::any_of(neighbors, is_roomy)) {
    return false;
  }
  Board after = board;
  return after.place(point, color).captured == 0 && after.liberties(point) <= 1;
}

// Such a shape is a stone with its neighbours, plus at most the one that completes a square.
bool makes_killing_shape(const Board& board, Point point, Color color) {
  Board after = board;
  if (after.place(point, color).suicided > 0) return false;
  int stones = 0;
  int link_ends = 0;
  int most_links = 0;
  after.for_each_stone(point, [&](Point stone) {
    const int links = std::ranges::count_if(
        after.neighbors(stone), [&](Point neighbor) { return after.at(neighbor) == color; });
    ++stones;
    link_ends += links;
    most_links = std::max(most_links, links);
  });
  return stones == most_links + 1 || (stones == most_links + 2 && link_ends == 2 * stones);
}

}  // namespace kiai
