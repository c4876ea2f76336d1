// Adapts Go and the back ends to the search in mcts/, which knows neither.
#pragma once

#include <optional>

#include "backend/backend.h"
#include "go/rules/position.h"
#include "mcts/search.h"

namespace kiai::search {

struct GoGame {
  static constexpr int kMaxActions = go::kMaxArea + 1;

  void play(mcts::Action action);
  std::span<const mcts::Action> legal_actions(go::MoveBuffer& buffer) const {
    return position.legal_moves(buffer);
  }
  std::optional<mcts::Evaluation> outcome() const;
  std::uint64_t key() const { return position.key() ^ capture_trail; }
  // A hash of the mover, the last two moves, the ko and the 5x5 points round the last move.
  std::uint64_t bias_key() const;

  go::Position position;
  // Otherwise a finished game is scored by area with every stone alive, as most nets learnt it.
  bool scores_by_rules = false;
  // A hash of the boards that captures made. Only captures let a board recur, so two lines with the
  // same trail agree on nearly every superko ban.
  std::uint64_t capture_trail = 0;
};

// Evaluates through a batch. Outputs stay readable while the batch is cleared and filled again.
class BatchEvaluator {
 public:
  // For kiai's own nets.
  explicit BatchEvaluator(backend::Batch& batch);
  BatchEvaluator(backend::Batch& batch, const net::Codec& codec)
      : batch_(batch), codec_(codec), geometry_(go::Geometry::of(batch.shape().size)) {}

  int room() const { return batch_.room(); }

  // `legal` is every legal move. Without a `symmetry`, the seed and the position pick one.
  int enqueue(const GoGame& game, std::span<const mcts::Action> legal, std::uint64_t seed,
              const net::NetHints& hints = {}, std::optional<int> symmetry = {});
  mcts::LeafEvaluation read(int ticket, std::span<const mcts::Action> actions,
                            std::span<float> logits, float optimism = 0) const;

  net::Prediction prediction(int ticket) const;
  void ownership(int ticket, std::span<float> by_point) const;

 private:
  std::span<const float> row_of(int ticket) const;
  net::Framing framing_of(int ticket) const;

  backend::Batch& batch_;
  const net::Codec& codec_;
  const go::Geometry& geometry_;
};

class GoSearch : public mcts::Search<GoGame> {
 public:
  GoSearch(const go::Position& position, const mcts::SearchParams& params);

  const go::Position& position() const { return game().position; }

  void set_params(const mcts::SearchParams& params);

  // Begins a search that leaves out moves inside settled territory. `pass_alive` is
  // pass_alive_area(position()).
  void begin_turn(int visits, std::uint64_t seed, const go::Ownership& pass_alive);
};

// Leaves that one search should have in flight: enough to keep `backend` busy, and few enough
// that most simulations see the results of earlier ones.
int leaves_in_flight(const backend::BackendInfo& backend, int visits);

}  // namespace kiai::search
