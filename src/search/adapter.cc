#include "search/adapter.h"

#include <cmath>

#include "go/counting/scoring.h"
#include "go/tactics/life.h"
#include "net/inputs/native_codec.h"

namespace kiai::search {
namespace {

// A ticket's low bits hold a net::Framing, and the rest the row in the batch.
constexpr int kSymmetryMask = 7;
constexpr int kWhiteBit = 8;
constexpr int kNoResultBit = 16;
constexpr int kTicketsPerRow = 32;

const net::Codec& own_codec() {
  static const std::shared_ptr<const net::Codec> codec = net::native::codec();
  return *codec;
}

mcts::SearchParams scaled_to(go::BoardSize size, mcts::SearchParams params) {
  params.score_scale = std::sqrt(static_cast<float>(size.area()));
  return params;
}

}  // namespace

void GoGame::play(mcts::Action action) {
  const go::Color mover = position.to_move();
  const int captures = position.captures(mover);
  position.play(action);
  if (position.rules().ko != go::KoRule::kSimple && position.captures(mover) != captures) {
    capture_trail ^= scramble(position.board().hash());
  }
}

std::optional<mcts::Evaluation> GoGame::outcome() const {
  if (!position.is_over()) return std::nullopt;
  if (position.has_no_result()) return mcts::Evaluation{.no_result = 1};
  const float lead =
      (scores_by_rules ? go::black_lead_by_rules(position) : go::black_lead(position)) *
      static_cast<float>(go::sign_of(position.to_move()));
  return mcts::Evaluation{.value = go::outcome_of(lead), .score = lead, .lead = lead};
}

std::uint64_t GoGame::bias_key() const {
  const go::Move last = position.recent_move(0);
  if (last >= go::kPass) return 0;
  const go::Board& board = position.board();
  const go::BoardSize size = board.size();
  std::uint64_t pattern = 0;
  for (int y = std::max(size.y_of(last) - 2, 0); y < std::min(size.y_of(last) + 3, size.height);
       ++y) {
    for (int x = std::max(size.x_of(last) - 2, 0); x < std::min(size.x_of(last) + 3, size.width);
         ++x) {
      const go::Point point = size.point(x, y);
      pattern =
          5 * pattern + static_cast<int>(board.at(point)) + (board.liberties(point) == 1 ? 2 : 0);
    }
  }
  const std::uint64_t moves = last | position.recent_move(1) << 9 | position.ko_point() << 18 |
                              static_cast<int>(position.to_move()) << 27;
  return derive_seed(pattern, moves);
}

BatchEvaluator::BatchEvaluator(backend::Batch& batch) : BatchEvaluator(batch, own_codec()) {}

int BatchEvaluator::enqueue(const GoGame& game, std::span<const mcts::Action> legal,
                            std::uint64_t seed, const net::NetHints& hints,
                            std::optional<int> symmetry) {
  // Under one seed a position always gets the same symmetry, so that a cache can answer it.
  const std::uint64_t drawn = symmetry ? *symmetry : scramble(seed ^ game.position.key());
  const auto turn = static_cast<int>(drawn & (geometry_.symmetry_count() - 1));
  const net::Framing framing = net::Framing::of(game.position, turn);
  const int row = batch_.size();
  codec_.encode(game.position, legal, turn, hints, batch_.add());
  return row * kTicketsPerRow + turn + (framing.to_move == go::Color::kWhite ? kWhiteBit : 0) +
         (framing.may_have_no_result ? kNoResultBit : 0);
}

std::span<const float> BatchEvaluator::row_of(int ticket) const {
  return batch_.output(ticket / kTicketsPerRow);
}

net::Framing BatchEvaluator::framing_of(int ticket) const {
  return {&geometry_, static_cast<std::uint8_t>(ticket & kSymmetryMask),
          (ticket & kWhiteBit) != 0 ? go::Color::kWhite : go::Color::kBlack,
          (ticket & kNoResultBit) != 0};
}

mcts::LeafEvaluation BatchEvaluator::read(int ticket, std::span<const mcts::Action> actions,
                                          std::span<float> logits, float optimism) const {
  codec_.policy_logits(row_of(ticket), framing_of(ticket), optimism, actions, logits);
  const net::Prediction said = prediction(ticket);
  const float variance = std::max(said.score_square - said.score * said.score, 0.0F);
  return {{said.value(), said.score, variance, said.lead, said.no_result},
          said.value_error,
          said.score_error};
}

net::Prediction BatchEvaluator::prediction(int ticket) const {
  return codec_.prediction(row_of(ticket), framing_of(ticket));
}

void BatchEvaluator::ownership(int ticket, std::span<float> by_point) const {
  codec_.ownership(row_of(ticket), framing_of(ticket), by_point);
}

GoSearch::GoSearch(const go::Position& position, const mcts::SearchParams& params)
    : Search(GoGame{position}, scaled_to(position.size(), params)) {}

void GoSearch::set_params(const mcts::SearchParams& params) {
  Search::set_params(scaled_to(position().size(), params));
}

void GoSearch::begin_turn(int visits, std::uint64_t seed, const go::Ownership& pass_alive) {
  const go::PointSet pointless = go::pointless_moves(position(), pass_alive);
  go::MoveBuffer excluded;
  std::size_t count = 0;
  pointless.for_each([&](go::Point point) { excluded[count++] = point; });
  begin(visits, seed, {excluded.data(), count});
}

int leaves_in_flight(const backend::BackendInfo& backend, int visits) {
  return backend.is_gpu ? std::clamp(visits / 16, 1, 256) : 1;
}

}  // namespace kiai::search
