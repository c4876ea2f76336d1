#include "play/repeatable_search.h"

namespace kiai {

SearchResult repeat_search(const Model& model, const Position& position, const SearchParams& params,
                           int visits, std::uint64_t game_seed, const Ownership& pass_alive) {
  const std::unique_ptr<Batch> batch = model.make_batch(position.size(), kRepeatableLeaves);
  BatchEvaluator evaluator(*batch, *model.codec);
  GoSearch search(position, params);
  search.begin_turn(visits, turn_seed(game_seed, position), pass_alive);
  while (!search.is_done()) {
    batch->clear();
    search.gather(evaluator, kRepeatableLeaves);
    if (!search.has_pending()) continue;
    batch->submit(model.net);
    batch->wait();
    search.apply(evaluator);
  }
  SearchResult result;
  search.report(result);
  return result;
}

}  // namespace kiai
