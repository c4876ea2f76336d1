// A game that is not Go, and an evaluator for it.
#pragma once

#include <map>
#include <numeric>

#include "mcts/search.h"

namespace kiai {

// Action a takes a + 1 stones, and whoever takes the last one wins. The player to move loses if
// the pile is a multiple of `width` + 1.
struct Nim {
  static constexpr int kMaxActions = 32;

  void play(mcts::Action action) { stones -= action + 1; }
  std::span<const mcts::Action> legal_actions(std::array<mcts::Action, kMaxActions>& buffer) const {
    std::iota(buffer.begin(), buffer.end(), 0);
    return std::span(buffer).first(std::min(stones, width));
  }
  std::optional<mcts::Evaluation> outcome() const {
    return stones == 0 ? std::optional(mcts::Evaluation{-1, -1}) : std::nullopt;
  }
  std::uint64_t key() const { return stones; }
  std::uint64_t bias_key() const { return scramble(1 + stones % 5); }

  int stones = 0;
  int width = 3;
};

inline constexpr Nim kWideGame{100'000, 20};

// Without `noise` or `slope` it knows nothing.
struct FakeEvaluator {
  int enqueue(const Nim& game, std::span<const mcts::Action> /*actions*/, std::uint64_t /*seed*/) {
    ++evaluations;
    return game.stones;
  }
  mcts::LeafEvaluation read(int ticket, std::span<const mcts::Action> actions,
                            std::span<float> logits) const {
    Random random(ticket);
    for (std::size_t i = 0; i < actions.size(); ++i) {
      logits[i] = 2 * noise * random.normal() - slope * static_cast<float>(actions[i]);
    }
    return {{noise * (2 * random.uniform() - 1), 5 * noise * random.normal()}, error, error};
  }

  float noise = 0;
  float slope = 0;
  float error = -1;
  int evaluations = 0;
};

inline mcts::SearchResult finish(mcts::Search<Nim>& search, FakeEvaluator& evaluator,
                                 int room = 1) {
  while (!search.is_done()) {
    search.gather(evaluator, room);
    search.apply(evaluator);
  }
  mcts::SearchResult result;
  search.report(result);
  return result;
}

inline mcts::SearchResult search_once(Nim game, const mcts::SearchParams& params, int visits,
                                      FakeEvaluator evaluator = {}, std::uint64_t seed = 1,
                                      int room = 1) {
  mcts::Search search(game, params);
  search.begin(visits, seed);
  return finish(search, evaluator, room);
}

inline std::map<mcts::Action, int> visits_by_action(const mcts::SearchResult& result) {
  std::map<mcts::Action, int> visits;
  for (const mcts::RootMove& move : result.moves) visits[move.action] = move.visits;
  return visits;
}

}  // namespace kiai
