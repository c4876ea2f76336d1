#include "search/analysis/evaluator.h"

#include <algorithm>
#include <cmath>

namespace kiai::search {
namespace {

// From its low bits up, a ticket holds the line's first move, whether it is the opponent's turn,
// and the BatchEvaluator's ticket.
constexpr int kOpponentBit = 512;
constexpr int kTicketsPerBatchTicket = 2 * kOpponentBit;
static_assert(go::kNoMove < kOpponentBit);

}  // namespace

int AnalysisEvaluator::enqueue(const AnalysisGame& game, std::span<const mcts::Action> /*actions*/,
                               std::uint64_t seed) {
  // The net is told what the rules forbid, not what the search leaves out.
  go::MoveBuffer buffer;
  const auto symmetry = settings_.symmetry < 0 ? std::nullopt : std::optional(settings_.symmetry);
  const int ticket =
      batch_.enqueue(game.go(), game.position().legal_moves(buffer), seed, game.hints(), symmetry);
  const bool is_opponent = game.position().to_move() != root_.position().to_move();
  return ticket * kTicketsPerBatchTicket + (is_opponent ? kOpponentBit : 0) + game.first_move();
}

mcts::LeafEvaluation AnalysisEvaluator::read(int ticket, std::span<const mcts::Action> actions,
                                             std::span<float> logits) {
  const int batch_ticket = ticket / kTicketsPerBatchTicket;
  const auto first_move = static_cast<go::Move>(ticket % kOpponentBit);
  const bool is_root = first_move == go::kNoMove;
  if (is_root) note_root(batch_ticket);
  if (settings_.tracks_ownership) {
    std::array<float, go::kMaxArea> buffer;
    const std::span<float> ownership(buffer.data(), root_.position().board().area());
    batch_.ownership(batch_ticket, ownership);
    if ((ticket & kOpponentBit) != 0) {
      for (float& share : ownership) share = -share;
    }
    notes_.add_ownership(first_move, ownership);
  }
  const mcts::LeafEvaluation leaf = batch_.read(
      batch_ticket, actions, logits, is_root ? settings_.root_optimism : settings_.optimism);
  if (const std::vector<float>& policy = settings_.root_policy; is_root && !policy.empty()) {
    std::ranges::transform(actions, logits.begin(), [&](mcts::Action move) {
      return std::log(std::max(move == go::kPass ? policy.back() : policy[move], 1e-9F));
    });
  }
  return leaf;
}

void AnalysisEvaluator::note_root(int batch_ticket) {
  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = root_.position().legal_moves(buffer);
  std::vector<float> logits(legal.size());
  batch_.read(batch_ticket, legal, logits, settings_.root_optimism);
  notes_.set_root(batch_.prediction(batch_ticket), root_.position().board().area(), legal, logits);
}

}  // namespace kiai::search
