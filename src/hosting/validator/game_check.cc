#include "hosting/validator/game_check.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiai::hosting {
namespace {

bool has_its_start(const data::GameRecord& game, const Job& job,
                   const selfplay::SelfPlayParams& params) {
  if (game.is_counted_by_rules != params.counts_by_rules) return false;
  if (job.is_rating())
    return game.size == params.size && game.rules == params.rules && game.handicap.empty();

  const std::vector<go::BoardSize> sizes = params.sizes();
  if (std::ranges::count(sizes, game.size) == 0) return false;

  // A fork depends on an earlier game, and a fair komi on the net.
  const bool has_sane_komi = std::fabs(game.rules.komi) <= static_cast<float>(game.size.area());
  Random random(game.seed);
  const selfplay::GameStart start(params.start, {.size = game.size, .rules = params.rules}, {},
                                  nullptr, random);
  go::Rules rules = start.record().rules;
  const bool has_its_komi = start.question() ? has_sane_komi : game.rules.komi == rules.komi;
  rules.komi = game.rules.komi;
  // A fork has the rules of the game before. With a book, the seed's draws come in another order.
  const bool may_have_any_rules = params.start.other_rules_share > 0 &&
                                  (params.start.fork_share > 0 || params.start.book.is_used());
  if (game.rules != rules && !may_have_any_rules) return false;

  const bool is_as_drawn = game.handicap == start.record().handicap && has_its_komi;
  const bool may_be_fork =
      params.start.fork_share > 0 && has_sane_komi && game.handicap.size() <= 9;
  return is_as_drawn || may_be_fork;
}

bool has_sound_counts(const data::GameRecord& game, const Job& job,
                      const selfplay::SelfPlayParams& params) {
  if (!game.has_values || !game.has_last_move || !game.exact_probabilities.empty()) return false;
  if (game.nets.size() > game.turns.size() + 1) return false;
  if (!std::ranges::is_sorted(game.nets, {}, &data::GameRecord::NetUse::first_turn)) return false;
  const int first_with_net = game.nets.empty() ? INT_MAX : game.nets.front().first_turn;
  int searches = 0;
  for (int number = 0; number < std::ssize(game.turns); ++number) {
    const data::GameRecord::Turn& turn = game.turns[number];
    if (turn.policy_size == 0) continue;
    ++searches;
    if (job.is_rating() || number < first_with_net) return false;
    if (turn.visits < job.terms.least_visits || turn.visits > job.terms.most_visits) return false;
  }
  // Weighting by surprise moves rows between turns, and rounds each turn's up or down.
  return game.row_count() <= (params.surprise_weight > 0 ? 2 * searches : searches);
}

// Entries are rounded, and the smallest are left out.
bool is_policy(std::span<const data::GameRecord::PolicyEntry> entries,
               const go::Position& position) {
  int squares = 0;
  // Training would take a repeated move's last entry, and an audit their sum.
  std::array<bool, go::kMaxArea + 1> is_listed{};
  for (const data::GameRecord::PolicyEntry& entry : entries) {
    if (std::exchange(is_listed[entry.move], true) || !position.is_legal(entry.move)) return false;
    squares += entry.root_probability * entry.root_probability;
  }
  const double total = squares / (255.0 * 255.0);
  return entries.empty() || (total > 0.55 && total < 1.15);
}

bool was_resigned(const data::GameRecord& game, const go::Position& end,
                  const selfplay::SelfPlayParams& params) {
  constexpr float kRounding = 1e-3F;
  if (params.resign.below == 0 || game.turns.empty()) return false;
  const float win_rate = (1 + game.turns.back().value / data::GameRecord::kValueScale) / 2;
  return win_rate < params.resign.below + kRounding &&
         game.black_lead == static_cast<float>(go::sign_of(end.to_move()));
}

bool has_its_result(const data::GameRecord& game, const go::Position& end, const Job& job,
                    const selfplay::SelfPlayParams& params) {
  if (params.counts_by_rules && end.has_no_result())
    return !game.is_counted && game.black_lead == 0;
  if (!game.is_counted) return !job.is_rating() && was_resigned(game, end, params);
  return !params.end_rule().pass_alive_unless_over(end) &&
         game.black_lead == params.end_rule().black_lead(end);
}

}  // namespace

std::string find_forgery(const data::GameRecord& game, const Job& job,
                         const selfplay::SelfPlayParams& params) {
  if (game.seed - job.seed >= static_cast<std::uint64_t>(job.games))
    return "a game's seed is not one of its job's";
  if (!has_its_start(game, job, params))
    return "a game has the wrong board, rules, komi or handicap";
  if (std::ssize(game.turns) > 2 * game.size.area()) return "a game is too long";
  if (!has_sound_counts(game, job, params))
    return "a game's visits or rows are not as its job asks";

  go::Position position = game.start();
  std::span<const data::GameRecord::PolicyEntry> policies = game.policies;
  for (const data::GameRecord::Turn& turn : game.turns) {
    if (position.is_over() || !position.is_legal(turn.move)) return "a game has an illegal move";
    if (!is_policy(policies.first(turn.policy_size), position))
      return "a game has a policy that no search gives";
    policies = policies.subspan(turn.policy_size);
    position.play(turn.move);
  }
  return has_its_result(game, position, job, params) ? "" : "a game has the wrong result";
}

}  // namespace kiai::hosting
