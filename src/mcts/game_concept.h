// All that the search knows of a game and of whatever evaluates it. Two players take turns.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>

namespace kiai::mcts {

using Action = std::uint16_t;

// What a position is worth to the player to move. The search averages these.
struct Evaluation {
  float value = 0;  // From -1, a loss, to 1.
  float score = 0;  // The final lead in points.
  float score_variance = 0;
  float lead = 0;       // Only reported: the points that would make the game even.
  float no_result = 0;  // Only reported.
  float bias = 0;       // The search's own correction, in units of utility.

  Evaluation operator-() const { return {-value, -score, score_variance, -lead, no_result, -bias}; }
};

// What an evaluator says of a leaf: its evaluation, and how sure that is.
struct LeafEvaluation {
  Evaluation evaluation;
  // How far a short search is expected to move the value and the score; negative if unknown.
  float value_error = -1;
  float score_error = -1;
};

template <class G>
concept SearchGame = std::copyable<G> && requires(G game, const G view, Action action,
                                                  std::array<Action, G::kMaxActions> buffer) {
  game.play(action);
  // Never empty.
  { view.legal_actions(buffer) } -> std::same_as<std::span<const Action>>;
  // Set once the game is over.
  { view.outcome() } -> std::same_as<std::optional<Evaluation>>;
  // Equal for transpositions.
  { view.key() } -> std::same_as<std::uint64_t>;
  // Equal where an evaluator is likely to make the same mistake; 0 for none.
  { view.bias_key() } -> std::same_as<std::uint64_t>;
};

// `enqueue` returns a ticket; once its batch is back, `read` gives the evaluation and one policy
// logit for each action. `seed` picks among equivalent ways to evaluate, such as symmetries.
template <class E, class G>
concept Evaluator = requires(E evaluator, const G game, std::span<const Action> actions,
                             std::uint64_t seed, int ticket, std::span<float> logits) {
  { evaluator.enqueue(game, actions, seed) } -> std::same_as<int>;
  { evaluator.read(ticket, actions, logits) } -> std::same_as<LeafEvaluation>;
};

}  // namespace kiai::mcts
