#include "train/players/game_supply.h"

#include <cmath>
#include <utility>

namespace kiai::train {
namespace {

selfplay::SelfPlayLayout layout_for(const backend::Backend& backend, const Recipe& recipe) {
  const double simulations = recipe.selfplay.effort.mean_simulations(recipe.simulations);
  selfplay::SelfPlayLayout layout =
      selfplay::SelfPlayLayout::suited_to(backend.info(), recipe.selfplay.largest_played_size(),
                                          static_cast<int>(std::ceil(simulations)), recipe.threads);
  layout.thins_rare_boards = recipe.has_teacher();
  return layout;
}

}  // namespace

GameSupply::GameSupply(data::RunDirectory& directory, backend::Backend& backend,
                       const Recipe& recipe, selfplay::SelfPlayer player,
                       selfplay::Teacher* teacher)
    : games_(recipe.threads),
      recorder_(directory, games_, recipe.round_rows, recipe.to_public_toml(),
                [this, expander = recipe.expander()](const data::Chunk& chunk) {
                  expander.expand(
                      chunk, [&](GameRows piece) { return game_rows_.push(std::move(piece)); });
                }),
      selfplay_(backend, recipe.selfplay, layout_for(backend, recipe), std::move(player),
                derive_seed(recipe.seed, directory.totals().games), games_, teacher) {}

std::optional<GameRows> GameSupply::next(Seconds timeout) {
  recorder_.check();
  selfplay_.check();
  return game_rows_.pop_within(timeout);
}

void GameSupply::stop() {
  game_rows_.close();
  selfplay_.stop();
  recorder_.join();
}

}  // namespace kiai::train
