// A session's state. Its searches are in session_search.cc.
#include "engine/session/session.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/options/options.h"
#include "endgame/judge.h"
#include "go/rules/katago_rules.h"

namespace kiai::engine {
namespace {

// A net for one size starts on it, unless the user asked for a size.
go::BoardSize first_board_size(const backend::Model& model, go::BoardSize asked) {
  if (asked == PlaySettings().size) return model.codec->traits().only_size.value_or(asked);
  model.require_size(asked);
  return asked;
}

// All changes to a game's rules pass through here, so that a forced komi always holds.
go::Rules admitted_rules(go::Rules rules, const PlaySettings& settings) {
  rules.komi = settings.forced_komi.value_or(rules.komi);
  return go::require_consistent(rules);
}

// KataGo's clients may send a handicap as moves, with passes for White.
go::Game ready_for_moves(go::Game game, const PlaySettings& settings) {
  if (game.steps().empty() && settings.engine.dialect != Dialect::kKiai)
    game.expect_handicap(go::kMaxArea);
  return game;
}

}  // namespace

Session::Session(search::AnalysisPool& pool, PlaySettings settings,
                 std::optional<backend::Model> human)
    : pool_(pool),
      settings_(std::move(settings)),
      human_(std::move(human)),
      random_(settings_.engine.seed ? *settings_.engine.seed : fresh_seed()),
      game_seed_(random_.next()),
      game_(ready_for_moves({first_board_size(pool.model(), settings_.size),
                             admitted_rules(settings_.rules, settings_)},
                            settings_)),
      time_manager_(settings_.time),
      analysis_(pool) {
  check_profile(settings_);
}

void Session::configure(const std::function<void(const Options&)>& change) {
  PlaySettings changed = settings_;
  changed.rules = position().rules();
  Options options;
  changed.declare(options);
  change(options);
  check_profile(changed);
  changed.rules.komi = position().rules().komi;  // A named ruleset brings its own.
  changed.rules = admitted_rules(changed.rules, changed);

  if (changed.engine.layout != settings_.engine.layout) pool_.set_layout(changed.engine.layout);
  if (!changed.ponder) stop();
  if (changed.rules != position().rules()) game_.set_rules(changed.rules);
  settings_ = std::move(changed);
}

const backend::Model* Session::human_model() const {
  if (human_) return &*human_;
  return traits().takes_profile ? &model() : nullptr;
}

std::optional<net::HumanProfile> Session::human_profile() const {
  if (settings_.level.profile) return settings_.level.profile;
  return net::parse_human_profile(settings_.engine.human_profile);
}

void Session::check_profile(const PlaySettings& settings) const {
  if (settings.level.profile && human_model() == nullptr) {
    throw UsageError(fmt::format(
        "level {} needs a human-style net; name one with --human-net, or give a level from 1 to {}",
        settings.level.name, numbered_levels().size()));
  }
  const std::string& name = settings.engine.human_profile;
  if (name.empty()) return;
  if (!net::parse_human_profile(name)) {
    throw UsageError(fmt::format(
        "'{}' is no human profile; give one such as rank_5k, preaz_1d or proyear_1950", name));
  }
  if (human_model() == nullptr) {
    throw UsageError("a human profile needs a human-style net; name one with -human-model");
  }
}

go::Position Session::position_for(go::Color color) const {
  go::Position turned = position();
  turned.set_to_move(color);
  return turned;
}

void Session::set_clock(go::Color color, const search::Clock& clock) {
  prepare_for(clock, position().size());
  player(color).clock = clock;
}

// A net's first evaluation on a board costs as much as dozens of later ones.
void Session::prepare_for(const search::Clock& clock, go::BoardSize size) {
  if (clock.control().kind == search::TimeControl::Kind::kNone || size == prepared_size_) return;
  const go::Position empty(size, position().rules());
  search::Analysis first_search(pool_);
  first_search.start(empty, settings_for_search({}), {.visits = 1});
  first_search.wait();
  if (human_) {
    backend::RawRequest request;
    request.hints.profile = human_profile();
    if (request.hints.profile) backend::evaluate_raw(*human_, empty, request);
  }
  judge_overrun_ = endgame::prepare_judge(size);
  time_manager_.hold_back(judge_overrun_);
  prepared_size_ = size;
}

void Session::start(go::Game game) {
  model().require_size(game.position().size());
  edit(ready_for_moves(std::move(game), settings_));
  for (Player& each : players_) each.clock.restart();
}

void Session::edit(go::Game game) {
  const go::Rules rules = admitted_rules(game.position().rules(), settings_);
  if (rules != game.position().rules()) game.set_rules(rules);
  for (const Player& each : players_) prepare_for(each.clock, game.position().size());
  stop();
  const bool has_new_komi = rules.komi != position().rules().komi;
  game_ = std::move(game);
  decision_.reset();
  for (Player& each : players_) each = {each.clock};
  if (has_new_komi) warn_of_komi();
}

void Session::play(go::Color color, go::Move move) {
  pause();
  game_.play(color, move);
}

void Session::warn_of_komi() {
  komi_warning_.check(traits(), position().rules().komi, settings_.corrects_komi());
}

void Session::pause() {
  if (std::exchange(is_searching_, false)) analysis_.stop();
}

void Session::stop() {
  ponder_settings_.reset();
  pause();
}

void Session::forget_searches() {
  stop();
  analysis_.clear();
}

}  // namespace kiai::engine
