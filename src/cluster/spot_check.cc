#include "cluster/spot_check.h"

#include <algorithm>
#include <cmath>

#include "play/game_end.h"
#include "play/rating_games.h"
#include "play/repeatable_search.h"

namespace kiai {
namespace {

// Values run from -1 to 1. A card in fp16 is within 0.01 of the net's own on 99% of positions.
constexpr float kRawValueTolerance = 0.04F;
constexpr float kSearchValueTolerance = 0.1F;
constexpr float kPolicyTolerance = 0.15F;  // The share of the target that has moved.

Position position_before(const GameRecord& game, int number) {
  Position position = game.start();
  for (const GameRecord::Turn& turn : std::span(game.turns).first(number)) position.play(turn.move);
  return position;
}

bool has_values_of(const GameRecord::Turn& turn, const SearchResult& result) {
  return std::fabs(turn.raw_value / GameRecord::kValueScale - result.raw.value) <=
             kRawValueTolerance &&
         std::fabs(turn.value / GameRecord::kValueScale - result.value) <= kSearchValueTolerance;
}

// Both are as a record stores them.
float moved_share(std::span<const GameRecord::PolicyEntry> from,
                  std::span<const GameRecord::PolicyEntry> to) {
  std::array<int, kMaxArea + 1> change{};
  for (const auto& entry : from)
    change[entry.move] -= entry.root_probability * entry.root_probability;
  for (const auto& entry : to)
    change[entry.move] += entry.root_probability * entry.root_probability;
  int moved = 0;
  for (const int each : change) moved += std::abs(each);
  return static_cast<float>(moved) / (2 * 255 * 255);
}

// A turn, and the same search here.
class Repetition {
 public:
  Repetition(const GameRecord& game, int number, const SelfPlayParams& params)
      : game_(game),
        number_(number),
        params_(params),
        position_(position_before(game, number)),
        pass_alive_(pass_alive_unless_over(position_, params.uses_pass_alive)) {}

  bool agrees_on_targets(const Model& model) const {
    if (!pass_alive_) return false;
    const TurnPlan plan = TurnPlanner(params_.effort, params_.search, game_.size, 0)
                              .full_turn(number_, turn().visits - 1);
    const SearchResult result =
        repeat_search(model, position_, plan.search, turn().visits, game_.seed, *pass_alive_);
    GameRecord ours;
    ours.add_turn(kPass, 0, 0, 0);
    for (std::size_t i = 0; i < result.moves.size(); ++i)
      ours.add_policy_entry(result.moves[i].action, result.policy[i]);
    return has_values_of(turn(), result) &&
           moved_share(ours.policies, recorded_policy()) <= kPolicyTolerance;
  }

  bool agrees_on_move(const Model& model, const RatingRules& rules) const {
    if (!pass_alive_) return false;
    const SearchResult result = repeat_search(model, position_, rules.search(),
                                              rules.visits_at(position_), game_.seed, *pass_alive_);
    const auto share_of = [&](Move move) {
      const auto found = std::ranges::find(result.moves, move, &RootMove::action);
      return found == result.moves.end() ? 0 : result.policy[found - result.moves.begin()];
    };
    const Move ours = rules.choose(result, position_, game_.seed);
    const bool nearly_ties =
        !rules.is_opening(position_) && share_of(turn().move) >= 0.9F * share_of(ours);
    return has_values_of(turn(), result) && (turn().move == ours || nearly_ties);
  }

  Color mover() const { return position_.to_move(); }

 private:
  const GameRecord::Turn& turn() const { return game_.turns[number_]; }

  std::span<const GameRecord::PolicyEntry> recorded_policy() const {
    std::size_t first = 0;
    for (const GameRecord::Turn& earlier : std::span(game_.turns).first(number_))
      first += earlier.policy_size;
    return std::span(game_.policies).subspan(first, turn().policy_size);
  }

  const GameRecord& game_;
  int number_;
  const SelfPlayParams& params_;
  Position position_;
  std::optional<Ownership> pass_alive_;
};

// Each row is as likely as any other.
std::vector<float> audit_weights(const GameRecord& game, const Job& job) {
  std::vector<float> weights;
  weights.reserve(game.turns.size());
  for (const GameRecord::Turn& turn : game.turns) {
    weights.push_back(job.is_rating() ? 1 : turn.rows);
  }
  return weights;
}

std::string net_of_turn(const GameRecord& game, int number) {
  const auto after =
      std::ranges::upper_bound(game.nets, number, {}, &GameRecord::NetUse::first_turn);
  return to_hex(std::prev(after)->net);
}

}  // namespace

std::optional<bool> spot_check(const GameRecord& game, const Job& job, const SelfPlayParams& params,
                               const ModelSource& models, Random& random) {
  const std::vector<float> weights = audit_weights(game, job);
  if (std::ranges::count(weights, 0) == std::ssize(weights)) return std::nullopt;
  const int number = random.weighted(weights);
  const Repetition repetition(game, number, params);
  const Model* model =
      models(job.is_rating() ? job.nets[rating_seat(game.seed - job.seed, repetition.mover())]
                             : net_of_turn(game, number));
  if (model == nullptr) return std::nullopt;
  return job.is_rating() ? repetition.agrees_on_move(*model, {params, job.terms.rating_visits})
                         : repetition.agrees_on_targets(*model);
}

void Suspicion::add(bool has_agreed) {
  level = std::max(0.0, level + (has_agreed ? std::log(0.5 / 0.9) : std::log(0.5 / 0.1)));
}

}  // namespace kiai
