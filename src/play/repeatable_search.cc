#include "play/repeatable_search.h"

#include <span>

#include "play/batch_loop.h"

namespace kiai::play {
namespace {

class OneSearch final : public MovePolicy {
 public:
  explicit OneSearch(const TurnSearch& search) : search_(search) {}

  TurnSearch plan_turn(const go::Position& /*position*/) override { return search_; }
  go::Move choose_move(const go::Position& /*position*/,
                       const mcts::SearchResult& result) override {
    return result.choice;
  }

 private:
  TurnSearch search_;
};

}  // namespace

std::optional<mcts::SearchResult> repeat_search(const backend::Model& model,
                                                const go::Position& position, EndRule end_rule,
                                                const mcts::SearchParams& params, int visits,
                                                std::uint64_t game_seed) {
  if (!end_rule.pass_alive_unless_over(position)) return std::nullopt;
  BatchLoop loop;
  search::BatchEvaluator evaluator(loop.add_batch(model, position.size(), kRepeatableLeaves),
                                   *model.codec);
  OneSearch policy({params, visits, turn_seed(game_seed, position)});
  GameRunner runner(position, end_rule, kRepeatableLeaves);
  runner.start_game({position, end_rule.counts_by_rules});
  std::span games(&runner, 1);
  loop.run(games, [&](GameRunner& game) {
    return game.advance(policy, evaluator) == GameRunner::Step::kWaiting;
  });
  return runner.result();
}

}  // namespace kiai::play
