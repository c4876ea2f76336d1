#include "play/selfplay_game.h"

#include <algorithm>
#include <cmath>

#include "base/options.h"
#include "go/life.h"
#include "go/scoring.h"

namespace kiai {
namespace {

// A few games get a far wider komi, so that the net has seen lopsided ones.
constexpr double kWideKomiShare = 0.05;
constexpr float kWideKomiFactor = 10;

// A game is decided once the loser's win rate has stayed this low for this many turns. It then
// goes on with little search and few rows: nearly as cheap as resigning, and it keeps the score
// and ownership targets.
constexpr float kDecidedWinRate = 0.05F;
constexpr int kDecidedTurns = 5;

float losers_win_rate(float value) { return (1 - std::fabs(value)) / 2; }

}  // namespace

void SelfPlayParams::declare(Options& options) {
  declare_rules(options, rules);
  options.add("komi-spread", komi_spread, {0, 100},
              "Standard deviation of each game's komi; ten times as much in 5% of games");
  options.add("opening-share", opening_share, {0, 1},
              "Mean number of first moves played from the raw policy, over the board's area");
  options.add("sampling-share", sampling_share, {0, 2},
              "Number of first moves sampled from the search's policy, over the board's area");
  options.add("decided-simulations", decided_simulations, {1, 10'000},
              "Simulations a move once a game is decided");
  search.declare(options);
}

SelfPlayGame::SelfPlayGame(const SelfPlayParams& params, std::uint64_t seed)
    : params_(params), seeds_(seed), search_(Position(params.size, params.rules), params.search) {
  start_game();
}

float SelfPlayGame::draw_komi() {
  const float spread = params_.komi_spread * (random_.chance(kWideKomiShare) ? kWideKomiFactor : 1);
  const float offset = spread * std::clamp(random_.normal(), -3.0F, 3.0F);
  return params_.rules.komi + std::round(2 * offset) / 2;
}

void SelfPlayGame::start_game() {
  record_ = {.size = params_.size, .rules = params_.rules, .seed = seeds_.next()};
  random_ = Random(record_.seed);
  record_.rules.komi = draw_komi();
  const auto area = static_cast<float>(params_.size.area());
  opening_turns_ = static_cast<int>(random_.exponential() * params_.opening_share * area);
  decided_turns_ = 0;
  search_.reset({Position(params_.size, record_.rules)});
}

void SelfPlayGame::advance(Batch& batch, const SelfPlayer& player,
                           std::vector<GameRecord>& finished) {
  BatchEvaluator evaluator(batch, *player.codec);
  if (search_.has_pending()) search_.apply(evaluator);
  while (batch.room() > 0 && !search_.has_pending()) {
    if (!is_searching_ && !begin_turn(player)) {
      record_.black_lead = black_lead(final_ownership(search_.position()), record_.rules);
      finished.push_back(std::move(record_));
      start_game();
    } else if (search_.is_done()) {
      finish_turn();
    } else {
      if (record_.nets.empty() || record_.nets.back().net != player.digest) {
        record_.nets.push_back({static_cast<std::uint16_t>(record_.turns.size()), player.digest});
      }
      search_.gather(evaluator, batch.room());
    }
  }
}

bool SelfPlayGame::begin_turn(const SelfPlayer& player) {
  const Position& position = search_.position();
  if (position.is_over() || position.move_count() >= 2 * params_.size.area()) return false;
  const Ownership pass_alive = pass_alive_area(position);
  if (is_settled(position.board(), pass_alive)) return false;

  int simulations = player.simulations;
  is_recorded_ = position.move_count() >= opening_turns_;
  if (!is_recorded_) {
    simulations = 0;
  } else if (decided_turns_ >= kDecidedTurns) {
    const float doubt = losers_win_rate(black_value_) / kDecidedWinRate;
    const int fewest = std::min(params_.decided_simulations, simulations);
    simulations = fewest + static_cast<int>(doubt * static_cast<float>(simulations - fewest));
    is_recorded_ = random_.chance(0.1 + 0.9 * doubt);
  }
  visits_ = simulations + 1;
  search_.begin_turn(visits_, derive_seed(record_.seed, position.move_count()), pass_alive);
  is_searching_ = true;
  return true;
}

void SelfPlayGame::finish_turn() {
  search_.report(result_);
  const Position& position = search_.position();
  const bool sampled =
      position.move_count() < opening_turns_ ||
      position.move_count() < std::lround(params_.sampling_share * params_.size.area());
  const Move move =
      sampled ? result_.moves[random_.weighted(result_.policy)].action : result_.choice;

  record_.add_turn(move, visits_, result_.value, result_.raw.value);
  for (std::size_t i = 0; is_recorded_ && i < result_.moves.size(); ++i) {
    record_.add_policy_entry(result_.moves[i].action, result_.policy[i]);
  }

  const float black_value = result_.value * static_cast<float>(sign_of(position.to_move()));
  if (black_value * black_value_ < 0) decided_turns_ = 0;
  decided_turns_ = losers_win_rate(black_value) < kDecidedWinRate ? decided_turns_ + 1 : 0;
  black_value_ = black_value;

  search_.advance(move);
  is_searching_ = false;
}

}  // namespace kiai
