#include "app/match/opponent.h"

#include <algorithm>
#include <utility>

#include "app/study/watch.h"

namespace kiai::app {
namespace {

constexpr double kThinkingStep = 0.25;
constexpr double kLongestThinking = 15;
constexpr double kClockMargin = 0.5;

engine::PlaySettings settings_for(const Engine& engine, go::BoardSize size,
                                  const std::string& level, double budget) {
  engine::PlaySettings settings = engine::PlaySettings::of(engine::Dialect::kKiai);
  Options options;
  engine::declare_level(options, settings.level);
  options.set("level", level);
  settings.size = size;
  settings.quiet = true;
  settings.resign_turns = 1;  // The game's record counts the hopeless turns.
  settings.engine.visits = engine.pool->model().backend->info().is_gpu ? 10'000 : 800;
  // A level that is held back starts each search anew.
  settings.engine.seconds = settings.level.visits > 0 ? budget : std::min(kThinkingStep, budget);
  return settings;
}

double budget_for(const search::Clock& clock, const go::Position& position) {
  const int moves_left = position.board().points_of(go::Color::kEmpty).count() / 3;
  return std::clamp(clock.allowance(moves_left, kClockMargin).usual, 0.01, kLongestThinking);
}

}  // namespace

Opponent::Opponent(Engine engine, go::Game game, const std::string& level,
                   const search::Clock& clock)
    : engine_(std::move(engine)),
      session_(
          *engine_.pool,
          settings_for(engine_, game.position().size(), level, budget_for(clock, game.position())),
          engine_.human),
      budget_(budget_for(clock, game.position())) {
  game.set_rules(with_friendly_pass(game.position().rules()));
  session_.start(std::move(game));
}

std::optional<Opponent::Choice> Opponent::think() {
  const engine::Decision& decision = session_.decide({.color = session_.position().to_move()});
  const double step = decision.thinking.seconds();
  seconds_ += step;
  const bool wants_more = session_.settings().level.visits == 0 && seconds_ + step < budget_ &&
                          decision.report.playouts > 0 && decision.move != go::kPass &&
                          decision.report.root.visits < *session_.settings().engine.visits;
  return wants_more ? std::nullopt : std::optional(Choice{decision.move, decision.resigns});
}

}  // namespace kiai::app
