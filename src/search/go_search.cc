#include "search/go_search.h"

#include <cmath>

#include "go/life.h"
#include "go/scoring.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

// A ticket is a place in the batch and a symmetry.
constexpr int kSymmetryLimit = 8;

SearchParams scaled_to(BoardSize size, SearchParams params) {
  params.score_scale = std::sqrt(static_cast<float>(size.area()));
  return params;
}

}  // namespace

std::optional<Evaluation> GoGame::outcome() const {
  if (!position.is_over()) return std::nullopt;
  const float lead = black_lead(position) * static_cast<float>(sign_of(position.to_move()));
  return Evaluation{outcome_of(lead), lead};
}

int BatchEvaluator::enqueue(const GoGame& game, std::span<const Action> actions,
                            std::uint64_t variant) {
  const auto symmetry = static_cast<int>(variant & (geometry_.symmetry_count() - 1));
  const int ticket = batch_.size() * kSymmetryLimit + symmetry;
  native::encode(game.position, actions, symmetry, batch_.add());
  return ticket;
}

Evaluation BatchEvaluator::read(int ticket, std::span<const Action> actions,
                                std::span<float> logits) const {
  const native::Output output(batch_.output(ticket / kSymmetryLimit), geometry_,
                              ticket % kSymmetryLimit);
  for (std::size_t i = 0; i < actions.size(); ++i) logits[i] = output.policy_logit(actions[i]);
  return {output.value(), output.score()};
}

GoSearch::GoSearch(const Position& position, const SearchParams& params)
    : Search(GoGame{position}, scaled_to(position.size(), params)) {}

void GoSearch::begin_turn(int visits, std::uint64_t seed, const Ownership& pass_alive) {
  const std::bitset<kMaxArea> pointless = pointless_moves(position(), pass_alive);
  MoveBuffer excluded;
  std::size_t count = 0;
  for (Point point = 0; point < position().board().area(); ++point) {
    if (pointless[point]) excluded[count++] = point;
  }
  begin(visits, seed, {excluded.data(), count});
}

void GoSearch::run(Batch& batch, const NetHandle& net, const std::function<bool()>& should_stop) {
  BatchEvaluator evaluator(batch);
  while (!is_done()) {
    batch.clear();
    gather(evaluator, batch.room());
    batch.submit(net);
    batch.wait();
    apply(evaluator);
    if (should_stop && should_stop()) return;
  }
}

int leaves_in_flight(const BackendInfo& backend, int threads, int visits) {
  const int wanted = backend.is_gpu ? 256 : threads > 1 ? 4 * threads : 1;
  return std::clamp(visits / 16, 1, wanted);
}

}  // namespace kiai
