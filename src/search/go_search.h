// Where Go and the back ends meet the search.
#pragma once

#include <functional>

#include "backend/backend.h"
#include "go/position.h"
#include "search/search.h"

namespace kiai {

// Two passes end the game, and every stone left on the board then counts as alive.
struct GoGame {
  static constexpr int kMaxActions = kMaxArea + 1;

  void play(Action action) { position.play(action); }
  std::span<const Action> legal_actions(MoveBuffer& buffer) const {
    return position.legal_moves(buffer);
  }
  std::optional<Evaluation> outcome() const;
  std::uint64_t key() const { return position.key(); }

  Position position;
};

// Evaluates through a batch. Outputs stay readable while the batch is cleared and filled again.
class BatchEvaluator {
 public:
  explicit BatchEvaluator(Batch& batch)
      : batch_(batch), geometry_(Geometry::of(batch.shape().size)) {}

  int enqueue(const GoGame& game, std::span<const Action> actions, std::uint64_t variant);
  Evaluation read(int ticket, std::span<const Action> actions, std::span<float> logits) const;

 private:
  Batch& batch_;
  const Geometry& geometry_;
};

class GoSearch : public Search<GoGame> {
 public:
  GoSearch(const Position& position, const SearchParams& params);

  const Position& position() const { return game().position; }

  // Begins a search that leaves out moves inside settled territory. `pass_alive` is
  // pass_alive_area(position()).
  void begin_turn(int visits, std::uint64_t seed, const Ownership& pass_alive);

  // Runs the search alone on `batch`, until it is done or, after at least one evaluation,
  // `should_stop` says so.
  void run(Batch& batch, const NetHandle& net, const std::function<bool()>& should_stop = {});
};

// Leaves that one search should have in flight: enough to keep `backend` busy, and few enough
// that most simulations see the results of earlier ones.
int leaves_in_flight(const BackendInfo& backend, int threads, int visits);

}  // namespace kiai
