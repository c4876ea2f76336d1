// One game being played, with its clocks and the search tree that follows it. A call that throws
// changes nothing.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "engine/play_settings.h"
#include "engine/stone_status.h"
#include "go/game.h"
#include "search/go_search.h"
#include "search/time_control.h"

namespace kiai {

struct SessionConfig {
  BoardSize size{19, 19};
  Rules rules;
  SearchParams search;
  int visits = 0;
  int threads = 0;
  float resign_below = 0.02F;
  double lag = 0.2;
  std::int64_t seed = 0;
  std::string human_profile;

  void declare(Options& options);
};

class Session {
 public:
  // `config.threads` is the number that `backend` was made with.
  Session(Model model, const SessionConfig& config, std::optional<Model> human = {});

  const PlaySettings& settings() const { return settings_; }
  const Model& model() const { return model_; }
  const Model* human_model() const { return human_ ? &*human_ : nullptr; }
  std::optional<HumanProfile> human_profile() const {
    return parse_human_profile(config_.human_profile);
  }

  const Game& game() const { return game_; }
  const Position& position() const { return game_.position(); }
  // The position, were it `color`'s turn.
  Position position_for(Color color) const;
  Clock& clock(Color color) { return state_of(color).clock; }
  // Visits that the next search inherits.
  int reusable_visits() const;

  // Also restarts the clocks.
  void start(Game game);
  // Continues with a changed copy of game().
  void edit(Game game);
  void play(Color color, Move move);

  // The best move, without playing it.
  Move suggest_move(Color color) { return think(color).choice; }
  // Plays the best move on `color`'s clock. Empty for a resignation.
  std::optional<Move> generate_move(Color color);

  std::vector<JudgedChain> judge() const;

 private:
  struct PlayerState {
    Clock clock;
    int hopeless_turns = 0;
  };

  PlayerState& state_of(Color color) { return players_[color == Color::kWhite ? 1 : 0]; }
  SearchResult think(Color color);

  PlaySettings settings_;
  Model model_;
  std::optional<Model> human_;
  Backend& backend_;
  NetHandle net_;
  SessionConfig config_;
  int visits_;
  Random random_;
  Game game_;
  std::array<PlayerState, 2> players_;
  std::unique_ptr<Batch> batch_;
  std::unique_ptr<GoSearch> search_;  // If set, at the game's position, but with either to move.
};

}  // namespace kiai
