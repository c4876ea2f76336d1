#include "engine/stone_status.h"

#include <algorithm>

#include "go/life.h"
#include "go/scoring.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

// A chain lives unless the net gives its points to the opponent by about two to one.
constexpr float kDeadBelow = -0.3F;

bool is_dead(const Board& board, std::span<const Point> stones, const Ownership& pass_alive,
             std::span<const float> ownership) {
  const Color color = board.at(stones[0]);
  if (pass_alive[stones[0]] != Color::kEmpty) return pass_alive[stones[0]] != color;
  float total = 0;
  for (const Point stone : stones) total += ownership[stone] * sign_of(color);
  return total < kDeadBelow * stones.size();
}

Board without_dead(const Board& board, std::span<const JudgedChain> chains) {
  Board living(board.size());
  for (const JudgedChain& chain : chains) {
    if (chain.status == StoneStatus::kDead) continue;
    for (const Point stone : chain.stones) living.place(stone, board.at(stone));
  }
  return living;
}

bool is_self_atari(Board board, Point point, Color color) {
  return board.place(point, color).captured == 0 && board.liberties(point) <= 1;
}

// The mark of a seki: a liberty that both colours touch and neither dares fill.
bool has_standoff(const Board& living, std::span<const Point> stones) {
  const Color enemy = opponent(living.at(stones[0]));
  const auto is_enemy = [&](Point point) { return living.at(point) == enemy; };
  const auto is_standoff = [&](Point point) {
    return living.at(point) == Color::kEmpty &&
           std::ranges::any_of(living.neighbors(point), is_enemy) &&
           is_self_atari(living, point, Color::kBlack) &&
           is_self_atari(living, point, Color::kWhite);
  };
  return std::ranges::any_of(stones, [&](Point stone) {
    return std::ranges::any_of(living.neighbors(stone), is_standoff);
  });
}

}  // namespace

std::vector<float> predict_ownership(Backend& backend, const NetHandle& net,
                                     const Position& position) {
  const Geometry& geometry = position.board().geometry();
  const int symmetries = geometry.symmetry_count();
  const auto batch = backend.make_batch({position.size(), net->io(), symmetries});
  MoveBuffer buffer;
  const std::span<const Move> legal = position.legal_moves(buffer);
  for (int s = 0; s < symmetries; ++s) native::encode(position, legal, s, batch->add());
  batch->submit(net);
  batch->wait();

  std::vector<float> ownership(position.board().area());
  const float weight = static_cast<float>(sign_of(position.to_move())) / symmetries;
  for (int s = 0; s < symmetries; ++s) {
    const native::Output output(batch->output(s), geometry, s);
    for (Point point = 0; point < position.board().area(); ++point) {
      ownership[point] += weight * output.ownership(point);
    }
  }
  return ownership;
}

std::vector<JudgedChain> judge_chains(const Position& position, std::span<const float> ownership) {
  const Board& board = position.board();
  const Ownership pass_alive = pass_alive_area(position);
  std::vector<JudgedChain> chains;
  for (Point point = 0; point < board.area(); ++point) {
    if (board.at(point) == Color::kEmpty || board.chain_of(point) != point) continue;
    JudgedChain& chain = chains.emplace_back();
    board.for_each_stone(point, [&](Point stone) { chain.stones.push_back(stone); });
    std::ranges::sort(chain.stones);
    if (is_dead(board, chain.stones, pass_alive, ownership)) chain.status = StoneStatus::kDead;
  }

  const Board living = without_dead(board, chains);
  for (JudgedChain& chain : chains) {
    if (chain.status == StoneStatus::kDead || pass_alive[chain.stones[0]] != Color::kEmpty)
      continue;
    if (has_standoff(living, chain.stones)) chain.status = StoneStatus::kSeki;
  }
  return chains;
}

float black_lead_without_dead(const Position& position, std::span<const JudgedChain> chains) {
  return black_lead(area_ownership(without_dead(position.board(), chains)), position.rules());
}

}  // namespace kiai
