#include "hosting/validator/audit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hosting/validator/evidence.h"
#include "hosting/validator/jitter.h"
#include "play/repeatable_search.h"
#include "rating/games.h"

namespace kiai::hosting {
namespace {

constexpr float kTieTolerance = 0.04F;  // Values run from -1 to 1.
// Of an honest worker's drawn moves, at most this share is too unlikely to be allowed.
constexpr float kUnlikelyDraws = 1e-3F;

go::Position position_before(const data::GameRecord& game, int number) {
  go::Position position = game.start();
  for (const data::GameRecord::Turn& turn : std::span(game.turns).first(number))
    position.play(turn.move);
  return position;
}

// Its place in `result.moves` and `result.policy`. A search leaves out some legal moves.
std::optional<std::size_t> index_in(const mcts::SearchResult& result, go::Move move) {
  const auto found = std::ranges::find(result.moves, move, &mcts::RootMove::action);
  if (found == result.moves.end()) return std::nullopt;
  return found - result.moves.begin();
}

bool is_nearly_best(go::Move move, const mcts::SearchResult& result) {
  if (move == result.choice) return true;
  const std::optional<std::size_t> index = index_in(result, move);
  const std::optional<std::size_t> choice = index_in(result, result.choice);
  if (!index || !choice) return false;
  const mcts::RootMove& played = result.moves[*index];
  const mcts::RootMove& best = result.moves[*choice];
  return played.visits > 0 && 2 * played.visits >= best.visits &&
         played.mean.value >= best.mean.value - kTieTolerance;
}

bool could_be_drawn(go::Move move, const mcts::SearchResult& result, float temperature) {
  const std::optional<std::size_t> index = index_in(result, move);
  if (temperature < play::kColdestTemperature || !index) return false;
  std::vector<float> weights = result.policy;
  play::apply_temperature(weights, temperature);
  const float mean =
      std::reduce(weights.begin(), weights.end()) / static_cast<float>(weights.size());
  return weights[*index] >= kUnlikelyDraws * mean;
}

// Repeats the search of one recorded turn, and compares the results.
class Repetition {
 public:
  Repetition(const data::GameRecord& game, int number, const selfplay::SelfPlayParams& params)
      : game_(game), number_(number), params_(params), position_(position_before(game, number)) {}

  bool agrees_with_selfplay(const backend::Model& model, Random& random) const {
    const selfplay::TurnPlan plan =
        selfplay::TurnPlanner(params_.effort, params_.search, game_.size, 0)
            .full_turn(number_, turn().visits - 1);
    // A game from the book has the late temperature throughout, and its record does not tell.
    const float temperature = std::max(params_.temperature_at(position_), params_.temperature.late);
    return agrees(model, plan.search, turn().visits, kInt8Rounding, random,
                  [&](const mcts::SearchResult& result) {
                    return is_nearly_best(turn().move, result) ||
                           could_be_drawn(turn().move, result, temperature);
                  });
  }

  bool agrees_with_rating(const backend::Model& model, const rating::RatingRules& rules,
                          Random& random) const {
    const auto allows_move = [&](const mcts::SearchResult& result) {
      const auto share_of = [&](go::Move move) {
        const std::optional<std::size_t> index = index_in(result, move);
        return index ? result.policy[*index] : 0;
      };
      const go::Move ours = rules.choose(result, position_, game_.seed);
      return turn().move == ours ||
             (!rules.is_opening(position_) && share_of(turn().move) >= 0.9F * share_of(ours));
    };
    // Within the errors of INT8, one net could pass for its neighbour.
    return agrees(model, rules.search(), rules.visits_at(position_), kFp16Rounding, random,
                  allows_move);
  }

  go::Color mover() const { return position_.to_move(); }

 private:
  // The first search is exact, and nearly always enough. The others try what rounding could do.
  bool agrees(const backend::Model& model, const mcts::SearchParams& search, int visits,
              Rounding rounding, Random& random,
              const std::function<bool(const mcts::SearchResult&)>& allows_move) const {
    Evidence evidence(turn(), recorded_policy(), rounding);
    for (int count = 0; count <= rounding.jittered_searches; ++count) {
      const float scale =
          rounding.jitter * (1 + static_cast<float>(count) / rounding.jittered_searches);
      const std::optional<mcts::SearchResult> result =
          play::repeat_search(count == 0 ? model : with_jitter(model, scale, random.next()),
                              position_, params_.end_rule(), search, visits, game_.seed);
      if (!result) return false;
      evidence.add(*result, allows_move(*result));
      if (evidence.supports_record()) return true;
    }
    return false;
  }

  const data::GameRecord::Turn& turn() const { return game_.turns[number_]; }

  std::span<const data::GameRecord::PolicyEntry> recorded_policy() const {
    std::size_t first = 0;
    for (const data::GameRecord::Turn& earlier : std::span(game_.turns).first(number_))
      first += earlier.policy_size;
    return std::span(game_.policies).subspan(first, turn().policy_size);
  }

  const data::GameRecord& game_;
  int number_;
  const selfplay::SelfPlayParams& params_;
  go::Position position_;
};

// Each row is as likely as any other.
std::vector<float> weights_of_rows(const data::GameRecord& game) {
  std::vector<float> weights(game.turns.size());
  std::ranges::transform(game.turns, weights.begin(), &data::GameRecord::Turn::rows);
  return weights;
}

// A blunder that changes the result shows as a fall of its player's values. To move that fall
// elsewhere, a cheat must falsify a value at one of its ends. So audits go mostly to those ends.
std::vector<float> weights_of_falls(const data::GameRecord& game) {
  const std::size_t turns = game.turns.size();
  std::vector<float> weights(turns, 0.1F / static_cast<float>(turns));
  for (std::size_t i = 0; i + 2 < turns; ++i) {
    const float fall = std::max(
        0.0F, (game.turns[i].value - game.turns[i + 2].value) / data::GameRecord::kValueScale);
    weights[i] += fall * fall;
    weights[i + 2] += fall * fall / 4;
  }
  return weights;
}

std::string net_of_turn(const data::GameRecord& game, int number) {
  const auto after =
      std::ranges::upper_bound(game.nets, number, {}, &data::GameRecord::NetUse::first_turn);
  return to_hex(std::prev(after)->net);
}

}  // namespace

std::optional<bool> audit_game(const data::GameRecord& game, const Job& job,
                               const selfplay::SelfPlayParams& params, const ModelSource& models,
                               Random& random) {
  const std::vector<float> weights =
      job.is_rating() ? weights_of_falls(game) : weights_of_rows(game);
  if (std::ranges::count(weights, 0) == std::ssize(weights)) return std::nullopt;
  const int number = random.weighted(weights);
  const Repetition repetition(game, number, params);
  const backend::Model* model = models(
      job.is_rating() ? job.nets[rating::net_playing(game.seed - job.seed, repetition.mover())]
                      : net_of_turn(game, number));
  if (model == nullptr) return std::nullopt;
  return job.is_rating()
             ? repetition.agrees_with_rating(*model, {params, job.terms.rating_visits}, random)
             : repetition.agrees_with_selfplay(*model, random);
}

void Suspicion::add(bool has_agreed) {
  level = std::max(0.0, level + (has_agreed ? std::log((1 - false_rate) / (1 - honest_rate))
                                            : std::log(false_rate / honest_rate)));
}

}  // namespace kiai::hosting
