#include "hosting/validator/audit.h"

#include <algorithm>
#include <cmath>

#include "play/repeatable_search.h"
#include "rating/games.h"

namespace kiai::hosting {
namespace {

// Values run from -1 to 1. A card in fp16 is within 0.01 of the net's own on 99% of positions.
constexpr float kRawValueTolerance = 0.04F;
constexpr float kSearchValueTolerance = 0.1F;
constexpr float kPolicyTolerance = 0.15F;  // The share of the target that has moved.

go::Position position_before(const data::GameRecord& game, int number) {
  go::Position position = game.start();
  for (const data::GameRecord::Turn& turn : std::span(game.turns).first(number))
    position.play(turn.move);
  return position;
}

bool has_values_of(const data::GameRecord::Turn& turn, const mcts::SearchResult& result) {
  return std::fabs(turn.raw_value / data::GameRecord::kValueScale - result.raw.value) <=
             kRawValueTolerance &&
         std::fabs(turn.value / data::GameRecord::kValueScale - result.value) <=
             kSearchValueTolerance;
}

// Both are as a record stores them.
float moved_share(std::span<const data::GameRecord::PolicyEntry> from,
                  std::span<const data::GameRecord::PolicyEntry> to) {
  std::array<int, go::kMaxArea + 1> change{};
  for (const auto& entry : from)
    change[entry.move] -= entry.root_probability * entry.root_probability;
  for (const auto& entry : to)
    change[entry.move] += entry.root_probability * entry.root_probability;
  int moved = 0;
  for (const int each : change) moved += std::abs(each);
  return static_cast<float>(moved) / (2 * 255 * 255);
}

// Repeats the search of one recorded turn, and compares the results.
class Repetition {
 public:
  Repetition(const data::GameRecord& game, int number, const selfplay::SelfPlayParams& params)
      : game_(game), number_(number), params_(params), position_(position_before(game, number)) {}

  bool agrees_on_targets(const backend::Model& model) const {
    const selfplay::TurnPlan plan =
        selfplay::TurnPlanner(params_.effort, params_.search, game_.size, 0)
            .full_turn(number_, turn().visits - 1);
    const std::optional<mcts::SearchResult> repeated = play::repeat_search(
        model, position_, params_.end_rule(), plan.search, turn().visits, game_.seed);
    if (!repeated) return false;
    const mcts::SearchResult& result = *repeated;
    data::GameRecord ours;
    ours.add_turn(go::kPass, 0, 0, 0);
    for (std::size_t i = 0; i < result.moves.size(); ++i)
      ours.add_policy_entry(result.moves[i].action, result.policy[i]);
    return has_values_of(turn(), result) &&
           moved_share(ours.policies, recorded_policy()) <= kPolicyTolerance;
  }

  bool agrees_on_move(const backend::Model& model, const rating::RatingRules& rules) const {
    const std::optional<mcts::SearchResult> repeated =
        play::repeat_search(model, position_, params_.end_rule(), rules.search(),
                            rules.visits_at(position_), game_.seed);
    if (!repeated) return false;
    const mcts::SearchResult& result = *repeated;
    const auto share_of = [&](go::Move move) {
      const auto found = std::ranges::find(result.moves, move, &mcts::RootMove::action);
      return found == result.moves.end() ? 0 : result.policy[found - result.moves.begin()];
    };
    const go::Move ours = rules.choose(result, position_, game_.seed);
    const bool nearly_ties =
        !rules.is_opening(position_) && share_of(turn().move) >= 0.9F * share_of(ours);
    return has_values_of(turn(), result) && (turn().move == ours || nearly_ties);
  }

  go::Color mover() const { return position_.to_move(); }

 private:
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
std::vector<float> audit_weights(const data::GameRecord& game, const Job& job) {
  std::vector<float> weights;
  weights.reserve(game.turns.size());
  for (const data::GameRecord::Turn& turn : game.turns) {
    weights.push_back(job.is_rating() ? 1 : turn.rows);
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
  const std::vector<float> weights = audit_weights(game, job);
  if (std::ranges::count(weights, 0) == std::ssize(weights)) return std::nullopt;
  const int number = random.weighted(weights);
  const Repetition repetition(game, number, params);
  const backend::Model* model = models(
      job.is_rating() ? job.nets[rating::net_playing(game.seed - job.seed, repetition.mover())]
                      : net_of_turn(game, number));
  if (model == nullptr) return std::nullopt;
  return job.is_rating() ? repetition.agrees_on_move(*model, {params, job.terms.rating_visits})
                         : repetition.agrees_on_targets(*model);
}

void Suspicion::add(bool has_agreed) {
  level = std::max(0.0, level + (has_agreed ? std::log(0.5 / 0.9) : std::log(0.5 / 0.1)));
}

}  // namespace kiai::hosting
