// A session's searches: for a move, for analysis, and on the opponent's time.
#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/player/handicap_play.h"
#include "engine/player/move_choice.h"
#include "engine/player/passing.h"
#include "engine/player/weak_play.h"
#include "engine/session/session.h"

namespace kiai::engine {
namespace {

// Without any limit or clock.
constexpr search::SearchLimits kCpuMoveLimits{.visits = 800, .seconds = 15};
constexpr search::SearchLimits kGpuMoveLimits{.visits = 10'000, .seconds = 15};

search::SearchLimits scaled_limits(search::SearchLimits limits, double effort) {
  const auto scale = [&](std::int64_t& count) {
    if (count != search::SearchLimits::kUnlimited)
      count = std::max<std::int64_t>(count * effort, 1);
  };
  if (effort >= 1) return limits;
  scale(limits.visits);
  scale(limits.playouts);
  if (std::isfinite(limits.seconds)) limits.seconds *= effort;
  return limits;
}

go::Rules with_every_stone_alive(go::Rules rules) {
  if (rules.scoring == go::Scoring::kTerritory) rules.tax = go::Tax::kNone;
  rules.scoring = go::Scoring::kArea;
  rules.friendly_pass = false;
  return rules;
}

}  // namespace

search::AnalysisSettings Session::settings_for_search(const SearchRequest& request) const {
  search::AnalysisSettings search = settings_.engine.analysis;
  search.seed = game_seed_;
  search.filters = request.filters;
  search.tracks_ownership =
      request.watcher.options.ownership || request.watcher.options.move_ownership;
  if (traits().takes_profile) search.profile = human_profile();
  if (settings_.corrects_komi() && traits().takes_assumed_komi) {
    search.assumed_komi = white_compensation(game_);
  }
  return search;
}

search::AnalysisSettings Session::settings_for_move(const SearchRequest& request,
                                                    const go::Position& position) const {
  search::AnalysisSettings search = settings_for_search(request);
  search.engine_color = request.color;
  if (search.assumed_komi && settings_.dynamic_komi) {
    search.assumed_komi = dynamic_komi(model(), game_, position);
  }
  if (search.playout_advantage == 0 && settings_.handicap_play &&
      request.color == go::Color::kWhite && traits().family == net::NetTraits::Family::kKataGo) {
    search.playout_advantage = handicap_advantage(game_);
  }
  // Name the colour, or while pondering the advantage would pass to the opponent.
  if (search.playout_advantage != 0 && search.advantaged == go::Color::kEmpty) {
    search.advantaged = request.color;
  }
  return search;
}

double Session::longest_think(go::Color color) {
  return clock(color)
      .allowance(position().board().area() / 2, settings_.time.lag, judge_overrun_)
      .maximum;
}

search::SearchLimits Session::limits_for_move(go::Color color) {
  search::SearchLimits limits = settings_.engine.limits();
  if (!settings_.engine.is_limited() &&
      clock(color).control().kind == search::TimeControl::Kind::kNone) {
    limits = model().backend->info().is_gpu ? kGpuMoveLimits : kCpuMoveLimits;
  }
  if (settings_.level.visits > 0) limits.visits = std::min(limits.visits, settings_.level.visits);
  float effort = player(color).is_winning ? settings_.effort_when_winning : 1;
  if (position().recent_move(0) == go::kPass) {
    // Keep a quarter of the time for judging which stones are dead.
    limits.seconds = std::min(limits.seconds, 0.75 * longest_think(color));
    effort =
        std::min(effort, position().recent_move(2) == go::kPass ? settings_.effort_after_two_passes
                                                                : settings_.effort_after_pass);
  }
  return scaled_limits(limits, effort);
}

const Decision& Session::decide(const SearchRequest& request) {
  Decision decision;
  stop();
  warn_of_komi();
  // Some controllers replay the game before every move, and the cache only hits with the same seed.
  if (game_.steps().size() < decided_at_step_) game_seed_ = random_.next();

  // A weak level must not profit from the tree that an analysis has left.
  const bool is_held_back = settings_.level.visits > 0;
  if (is_held_back) analysis_.clear();

  go::Position position = position_for(request.color);
  if (request.is_cleanup) position.set_rules(with_every_stone_alive(position.rules()));
  search::AnalysisSettings search = settings_for_move(request, position);
  search.judge_seconds = longest_think(request.color) / 2;
  decision.report = search_for_move(request, position, search);

  const Turn turn{game_, position, decision.report, traits()};
  decision.move = choose(turn, request);
  Player& mover = player(request.color);
  const bool is_new_turn = !decision_ || decided_at_step_ != game_.steps().size();
  const std::optional<float> net_komi =
      search.assumed_komi ? search.assumed_komi : traits().only_komi;
  const bool is_lost = !request.is_cleanup && is_hopeless(turn, settings_, net_komi);
  mover.hopeless_turns = is_lost ? mover.hopeless_turns + static_cast<int>(is_new_turn) : 0;
  mover.is_winning = turn.best_stats().win_rate > settings_.winning_above;
  decision.resigns = mover.hopeless_turns >= settings_.resign_turns;

  decided_at_step_ = game_.steps().size();
  search.filters.clear();
  if (!decision.resigns && !is_held_back) ponder_settings_ = std::move(search);
  return decision_.emplace(std::move(decision));
}

go::Move Session::choose(const Turn& turn, const SearchRequest& request) {
  go::Move move = choose_move(turn, settings_, random_);
  if (!request.filters.empty()) return move;

  const double seconds_left = longest_think(turn.color()) - turn.report.seconds;
  if (request.is_cleanup) return adjust_for_cleanup(turn, move, seconds_left);

  if (move != go::kPass && settings_.level.miss_chance > 0 && turn.report.human_policy.empty()) {
    move = choose_noticed_move(turn, settings_.level.miss_chance, random_);
  }
  return adjust_for_passing(turn, move, seconds_left);
}

void Session::carry_out() {
  const go::Color color = decision_->report.to_move;
  play(color, decision_->move);
  player(color).clock.spend(decision_->thinking.seconds() +
                            clock(color).believed_lag(settings_.time.lag));
}

search::Analysis& Session::analyze(const SearchRequest& request) {
  stop();
  warn_of_komi();
  search::AnalysisSettings search = settings_for_search(request);
  search.search.wide_root_noise = settings_.engine.wide_root_noise;
  search.ignore_history = settings_.analysis_ignores_history;
  analysis_.start(position_for(request.color), search, {});
  is_searching_ = true;
  return analysis_;
}

search::AnalysisReport Session::search_afresh(std::int64_t visits) {
  forget_searches();
  analysis_.start(position(), settings_for_search({}), {.visits = visits});
  analysis_.wait();
  return analysis_.report();
}

void Session::ponder() {
  // After a pass a search may begin by judging the game, and would answer no command meanwhile.
  if (!settings_.ponder || is_searching_ || !ponder_settings_ ||
      position().recent_move(0) == go::kPass || position().is_over() ||
      position().to_move() == decision_->report.to_move) {
    return;
  }
  analysis_.start(position(), *ponder_settings_, settings_.ponder_limits());
  is_searching_ = true;
}

}  // namespace kiai::engine
