// One game being played, with its clocks and the search that follows it. A call that throws changes
// nothing. One thread drives it, while the pool's threads may go on searching between its calls.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "base/random.h"
#include "base/stopwatch.h"
#include "engine/komi_warning.h"
#include "engine/play_settings.h"
#include "engine/turn.h"
#include "search/go_time_manager.h"

namespace kiai {

struct SearchRequest {
  Color color = Color::kBlack;
  bool is_cleanup = false;  // The count is disputed, so dead stones must be captured.
  std::vector<MoveFilter> filters;
  SearchWatcher watcher;
};

struct Decision {
  Move move = kPass;  // The best there is, even when resigning.
  bool resigns = false;
  AnalysisReport report;
  Stopwatch thinking;
};

class Session {
 public:
  // `pool` outlives the session. `human` is a human-style net beside the pool's.
  Session(AnalysisPool& pool, PlaySettings settings, std::optional<Model> human = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const PlaySettings& settings() const { return settings_; }
  // Lets `change` set any options of the settings.
  void configure(const std::function<void(const Options&)>& change);
  Settings& idle_parameters() { return settings_.idle_parameters; }

  const AnalysisPool& pool() const { return pool_; }
  const Model& model() const { return pool_.model(); }
  // The second net, or the first if that is human-style, or else null.
  const Model* human_model() const;
  std::optional<HumanProfile> human_profile() const;

  const Game& game() const { return game_; }
  const Position& position() const { return game_.position(); }
  // The position, were it `color`'s turn.
  Position position_for(Color color) const;
  Clock& clock(Color color) { return player(color).clock; }

  // Also restarts the clocks. Throws if the net cannot play on the board.
  void start(Game game);
  // Continues with a changed copy of game().
  void edit(Game game);
  void play(Color color, Move move);

  // Searches for as long as the limits and the clock allow. Plays nothing.
  const Decision& decide(const SearchRequest& request);
  // Plays the last decision's move, on its player's clock.
  void carry_out();
  const std::optional<Decision>& last_decision() const { return decision_; }

  // Searches without limit until told to stop.
  Analysis& analyze(const SearchRequest& request);
  // Keeps nothing from earlier searches, and heeds no other limit.
  AnalysisReport search_afresh(std::int64_t visits);
  // Starts pondering, if that is wanted and the opponent of the last decision is to move.
  void ponder();
  // Ends any search. There is no more pondering until the next decision.
  void stop();
  void forget_searches();

 private:
  struct Player {
    Clock clock;
    int hopeless_turns = 0;
    bool is_winning = false;
  };

  Player& player(Color color) { return players_[color == Color::kWhite ? 1 : 0]; }
  NetTraits traits() const { return model().codec->traits(); }
  void check_profile(const PlaySettings& settings) const;
  void warn_of_komi();
  void pause();

  AnalysisSettings settings_for_search(const SearchRequest& request) const;
  AnalysisSettings settings_for_move(const SearchRequest& request, const Position& position) const;
  double longest_think(Color color);
  SearchLimits limits_for_move(Color color);
  AnalysisReport search_for_move(const SearchRequest& request, const Position& position,
                                 AnalysisSettings search);
  Move choose(const Turn& turn, const SearchRequest& request);

  AnalysisPool& pool_;
  PlaySettings settings_;
  std::optional<Model> human_;
  Random random_;
  std::uint64_t game_seed_;
  Game game_;
  std::array<Player, 2> players_;
  KomiWarning komi_warning_;

  TimeManager time_manager_;
  Analysis analysis_;
  std::optional<Decision> decision_;
  std::size_t decided_at_step_ = 0;
  std::optional<AnalysisSettings> ponder_settings_;  // Set while pondering is wanted.
  bool is_searching_ = false;                        // In the background.
};

}  // namespace kiai
