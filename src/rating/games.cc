#include "rating/games.h"

#include <deque>

#include "play/batch_loop.h"
#include "play/openings.h"
#include "play/repeatable_search.h"

namespace kiai::rating {
namespace {

class RatingGame final : private play::MovePolicy {
 public:
  RatingGame(const RatingRules& rules, std::uint64_t first_seed, int number)
      : rules_(rules),
        number_(number),
        record_{.size = rules.params.size,
                .rules = rules.params.rules,
                .seed = first_seed + number,
                .is_counted_by_rules = rules.params.counts_by_rules},
        runner_(record_.start(), rules.params.end_rule(), play::kRepeatableLeaves) {
    runner_.start_game({record_.start(), rules.params.counts_by_rules});
  }

  const data::GameRecord& record() const { return record_; }

  // Plays on until it has to wait for one of the nets. False once the game is over.
  bool advance(std::span<search::BatchEvaluator> nets) {
    using Step = play::GameRunner::Step;
    while (!is_over_) {
      const Step step =
          runner_.advance(*this, nets[net_playing(number_, runner_.position().to_move())]);
      if (step == Step::kWaiting) return true;
      if (step == Step::kMoved) continue;
      record_.black_lead = rules_.params.end_rule().black_lead(runner_.position());
      record_.is_counted = !record_.is_counted_by_rules || !runner_.position().has_no_result();
      is_over_ = true;
    }
    return false;
  }

 private:
  play::TurnSearch plan_turn(const go::Position& position) override {
    return {.params = rules_.search(),
            .visits = rules_.visits_at(position),
            .seed = play::turn_seed(record_.seed, position),
            .keeps_tree = false};
  }

  go::Move choose_move(const go::Position& position, const mcts::SearchResult& result) override {
    const go::Move move = rules_.choose(result, position, record_.seed);
    record_.add_turn(move, rules_.visits_at(position), result.value, result.raw.value);
    return move;
  }

  const RatingRules& rules_;
  int number_;
  data::GameRecord record_;
  play::GameRunner runner_;
  bool is_over_ = false;
};

}  // namespace

bool RatingRules::is_opening(const go::Position& position) const {
  return position.move_count() < 2 * play::drawn_moves_each(position.size());
}

go::Move RatingRules::choose(const mcts::SearchResult& result, const go::Position& position,
                             std::uint64_t game_seed) const {
  if (!is_opening(position)) return result.choice;
  // A draw from the policy in which each move has a random number of its own (the Gumbel-max
  // trick). Another machine may list moves that nearly tie in another order, and must draw the same
  // one.
  const auto merit = [&](std::size_t i) {
    Random random(derive_seed(~play::turn_seed(game_seed, position), result.moves[i].action));
    return result.policy[i] / random.exponential();
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < result.moves.size(); ++i) {
    if (merit(i) > merit(best)) best = i;
  }
  return result.moves[best].action;
}

std::vector<data::GameRecord> play_rating_games(const RatingRules& rules,
                                                const std::array<backend::Model, 2>& nets,
                                                std::uint64_t seed, int count,
                                                const std::function<bool()>& goes_on) {
  play::BatchLoop loop;
  const auto evaluator_of = [&](const backend::Model& net) -> search::BatchEvaluator {
    return {
        loop.add_batch(net, rules.params.size, count * play::kRepeatableLeaves, std::ssize(nets)),
        *net.codec};
  };
  std::array evaluators{evaluator_of(nets[0]), evaluator_of(nets[1])};
  std::deque<RatingGame> games;
  for (int number = 0; number < count; ++number) games.emplace_back(rules, seed, number);

  const auto advance = [&](RatingGame& game) { return game.advance(evaluators); };
  if (!loop.run(games, advance, goes_on)) return {};
  std::vector<data::GameRecord> records(count);
  std::ranges::transform(games, records.begin(), &RatingGame::record);
  return records;
}

match::GameTally tally_rating_games(std::span<const data::GameRecord> games) {
  match::GameTally tally;
  for (std::size_t i = 0; i < games.size(); ++i) {
    const float black = go::outcome_of(games[i].black_lead);
    tally.add(net_playing(i, go::Color::kBlack) == 0 ? black : -black);
  }
  return tally;
}

}  // namespace kiai::rating
