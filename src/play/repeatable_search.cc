#include "play/repeatable_search.h"

namespace kiai::play {

mcts::SearchResult repeat_search(const backend::Model& model, const go::Position& position,
                                 const mcts::SearchParams& params, int visits,
                                 std::uint64_t game_seed, const go::Ownership& pass_alive) {
  const std::unique_ptr<backend::Batch> batch =
      model.make_batch(position.size(), kRepeatableLeaves);
  search::BatchEvaluator evaluator(*batch, *model.codec);
  search::GoSearch search(position, params);
  search.begin_turn(visits, turn_seed(game_seed, position), pass_alive);
  while (!search.is_done()) {
    batch->clear();
    search.gather(evaluator, kRepeatableLeaves);
    if (!search.has_pending()) continue;
    batch->submit(model.net);
    batch->wait();
    search.apply(evaluator);
  }
  mcts::SearchResult result;
  search.report(result);
  return result;
}

}  // namespace kiai::play
