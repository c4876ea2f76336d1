#include "rating/games.h"

#include <deque>

#include "play/game_end.h"
#include "play/repeatable_search.h"

namespace kiai::rating {
namespace {

class RatingGame {
 public:
  RatingGame(const RatingRules& rules, std::uint64_t first_seed, int number)
      : rules_(rules),
        number_(number),
        record_{
            .size = rules.params.size, .rules = rules.params.rules, .seed = first_seed + number},
        search_(record_.start(), rules.search()) {
    begin_turn();
  }

  bool is_over() const { return is_over_; }
  const data::GameRecord& record() const { return record_; }

  // Takes in the last batch, and plays on until it has put leaves into the next.
  void advance(std::span<search::BatchEvaluator> seats) {
    const auto mover = [&]() -> search::BatchEvaluator& {
      return seats[rating_seat(number_, search_.position().to_move())];
    };
    if (search_.has_pending()) search_.apply(mover());
    while (!is_over_ && !search_.has_pending()) {
      search_.is_done() ? finish_turn() : search_.gather(mover(), play::kRepeatableLeaves);
    }
  }

 private:
  void begin_turn() {
    const go::Position& position = search_.position();
    const bool uses_pass_alive = rules_.params.uses_pass_alive;
    if (const auto pass_alive = play::pass_alive_unless_over(position, uses_pass_alive)) {
      search_.begin_turn(rules_.visits_at(position), play::turn_seed(record_.seed, position),
                         *pass_alive);
    } else {
      record_.black_lead = play::final_black_lead(position, uses_pass_alive);
      is_over_ = true;
    }
  }

  void finish_turn() {
    search_.report(result_);
    search::GoGame next = search_.game();
    const go::Move move = rules_.choose(result_, next.position, record_.seed);
    record_.add_turn(move, rules_.visits_at(next.position), result_.value, result_.raw.value);
    next.play(move);
    search_.reset(next);
    begin_turn();
  }

  const RatingRules& rules_;
  int number_;
  data::GameRecord record_;
  search::GoSearch search_;
  mcts::SearchResult result_;
  bool is_over_ = false;
};

}  // namespace

bool RatingRules::is_opening(const go::Position& position) const {
  return position.move_count() < 2 * std::max(2, position.size().area() / 40);
}

go::Move RatingRules::choose(const mcts::SearchResult& result, const go::Position& position,
                             std::uint64_t game_seed) const {
  if (!is_opening(position)) return result.choice;
  // Unlike a draw along the list, this does not depend on the order of moves that nearly tie.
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
  std::vector<std::unique_ptr<backend::Batch>> batches;
  std::vector<search::BatchEvaluator> seats;
  for (const backend::Model& net : nets) {
    batches.push_back(net.make_batch(rules.params.size, count * play::kRepeatableLeaves));
    seats.emplace_back(*batches.back(), *net.codec);
  }
  std::deque<RatingGame> games;
  for (int number = 0; number < count; ++number) games.emplace_back(rules, seed, number);

  while (!std::ranges::all_of(games, &RatingGame::is_over)) {
    if (!goes_on()) return {};
    for (RatingGame& game : games) game.advance(seats);
    for (const int seat : {0, 1}) batches[seat]->submit(nets[seat].net);
    for (const std::unique_ptr<backend::Batch>& batch : batches) {
      batch->wait();
      batch->clear();
    }
  }
  std::vector<data::GameRecord> records(count);
  std::ranges::transform(games, records.begin(), &RatingGame::record);
  return records;
}

match::GameTally tally_rating_games(std::span<const data::GameRecord> games) {
  match::GameTally tally;
  for (std::size_t i = 0; i < games.size(); ++i) {
    const float black = go::outcome_of(games[i].black_lead);
    tally.add(rating_seat(i, go::Color::kBlack) == 0 ? black : -black);
  }
  return tally;
}

}  // namespace kiai::rating
