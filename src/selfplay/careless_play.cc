#include "selfplay/careless_play.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/numeric.h"
#include "base/options/options.h"
#include "selfplay/draws.h"

namespace kiai::selfplay {
namespace {

constexpr Range<float> kWeakTemperatures{1.2F, 2.2F};
// At each move of a ladder. So some stop early, and some cross the board.
constexpr float kLadderPersistence = 0.95F;
// In a close game. It doubles for a player who is sure to win, and halves for the other.
constexpr float kEvenTemperature = 0.7F;

int empty_neighbors(const go::Board& board, go::Point point) {
  return static_cast<int>(std::ranges::count_if(board.neighbors(point), [&](go::Point neighbor) {
    return board.at(neighbor) == go::Color::kEmpty;
  }));
}

// The chain's liberty with the most room around it.
go::Point widest_liberty(const go::Board& board, go::Point chain) {
  go::Point widest = go::kNoMove;
  board.for_each_stone(chain, [&](go::Point stone) {
    for (const go::Point point : board.neighbors(stone)) {
      if (board.at(point) != go::Color::kEmpty) continue;
      if (widest == go::kNoMove || empty_neighbors(board, point) > empty_neighbors(board, widest)) {
        widest = point;
      }
    }
  });
  return widest;
}

go::Move draw_at(float temperature, const mcts::SearchResult& result, Random& random) {
  std::vector<float> shares(result.moves.size());
  std::ranges::transform(result.moves, shares.begin(),
                         [&](const mcts::RootMove& move) { return move.logit / temperature; });
  softmax(shares);
  return result.moves[random.weighted(shares)].action;
}

}  // namespace

void CarelessParams::declare(Options& options) {
  options.add("weak-share", weak_share, {0, 1},
              "Share of players who draw all their moves from a flattened policy");
  options.add("ladder-share", ladder_share, {0, 1},
              "Share of games in which ladders are played out, whoever wins them");
  options.add("close-share", close_share, {0, 1},
              "Share of games that stay close, because whoever is ahead plays with less care");
}

std::optional<go::Move> next_ladder_move(const go::Position& position) {
  const go::Board& board = position.board();
  const go::Move last = position.recent_move(0);
  if (last >= go::kPass || board.at(last) != go::opponent(position.to_move())) return std::nullopt;
  for (const go::Point neighbor : board.neighbors(last)) {
    if (board.at(neighbor) != position.to_move() || board.liberties(neighbor) != 1) continue;
    const go::Point run = widest_liberty(board, neighbor);
    if (empty_neighbors(board, run) == 2) return run;
  }
  if (board.liberties(last) != 2) return std::nullopt;
  // From the open side, so that the chain has only two liberties again when it runs.
  const go::Point atari = widest_liberty(board, last);
  return empty_neighbors(board, atari) == 3 ? std::optional(atari) : std::nullopt;
}

CarelessPlay::CarelessPlay(const CarelessParams& params, Random& random) {
  for (std::optional<float>& temperature : temperatures_) {
    if (!happens(params.weak_share, random)) continue;
    temperature = std::lerp(kWeakTemperatures.min, kWeakTemperatures.max, random.uniform());
  }
  plays_ladders_ = happens(params.ladder_share, random);
  stays_close_ = happens(params.close_share, random);
}

std::optional<go::Move> CarelessPlay::choose(const go::Position& position,
                                             const mcts::SearchResult& result,
                                             Random& random) const {
  if (const auto move = plays_ladders_ ? next_ladder_move(position) : std::nullopt) {
    const bool is_allowed = std::ranges::count(result.moves, *move, &mcts::RootMove::action) > 0;
    if (is_allowed && random.chance(kLadderPersistence)) return move;
  }
  if (const auto weak = temperatures_[position.to_move() == go::Color::kWhite ? 1 : 0]) {
    return draw_at(*weak, result, random);
  }
  if (stays_close_) return draw_at(kEvenTemperature * std::exp2(result.value), result, random);
  return std::nullopt;
}

}  // namespace kiai::selfplay
