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
#include "engine/player/turn.h"
#include "search/clock/time_manager.h"

namespace kiai::engine {

struct SearchRequest {
  go::Color color = go::Color::kBlack;
  bool is_cleanup = false;  // The count is disputed, so dead stones must be captured.
  std::vector<search::MoveFilter> filters;
  search::SearchWatcher watcher;
};

struct Decision {
  go::Move move = go::kPass;  // The best there is, even when resigning.
  bool resigns = false;
  search::AnalysisReport report;
  Stopwatch thinking;
};

class Session {
 public:
  // `pool` outlives the session. `human` is a human-style net beside the pool's.
  Session(search::AnalysisPool& pool, PlaySettings settings,
          std::optional<backend::Model> human = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const PlaySettings& settings() const { return settings_; }
  // Lets `change` set any options of the settings.
  void configure(const std::function<void(const Options&)>& change);
  Settings& ignored_parameters() { return settings_.ignored_parameters; }

  const search::AnalysisPool& pool() const { return pool_; }
  const backend::Model& model() const { return pool_.model(); }
  // The second net, or the first if that is human-style, or else null.
  const backend::Model* human_model() const;
  std::optional<net::HumanProfile> human_profile() const;

  const go::Game& game() const { return game_; }
  const go::Position& position() const { return game_.position(); }
  // The position, were it `color`'s turn.
  go::Position position_for(go::Color color) const;
  const search::Clock& clock(go::Color color) { return player(color).clock; }
  // With a time limit, this and each later change of board load all that a move may need.
  void set_clock(go::Color color, const search::Clock& clock);

  // Also restarts the clocks. Throws if the net cannot play on the board.
  void start(go::Game game);
  // Continues with a changed copy of game().
  void edit(go::Game game);
  void play(go::Color color, go::Move move);

  // Searches for as long as the limits and the clock allow. Plays nothing.
  const Decision& decide(const SearchRequest& request);
  // Plays the last decision's move, on its player's clock.
  void carry_out();
  const std::optional<Decision>& last_decision() const { return decision_; }

  // Searches without limit until told to stop.
  search::Analysis& analyze(const SearchRequest& request);
  // Keeps nothing from earlier searches, and heeds no other limit.
  search::AnalysisReport search_afresh(std::int64_t visits);
  // Starts pondering, if that is wanted and the opponent of the last decision is to move.
  void ponder();
  // Ends any search. There is no more pondering until the next decision.
  void stop();
  void forget_searches();

 private:
  struct Player {
    search::Clock clock;
    int hopeless_turns = 0;
    bool is_winning = false;
  };

  Player& player(go::Color color) { return players_[color == go::Color::kWhite ? 1 : 0]; }
  net::NetTraits traits() const { return model().codec->traits(); }
  void check_profile(const PlaySettings& settings) const;
  void warn_of_komi();
  void pause();
  void prepare_for(const search::Clock& clock, go::BoardSize size);

  search::AnalysisSettings settings_for_search(const SearchRequest& request) const;
  search::AnalysisSettings settings_for_move(const SearchRequest& request,
                                             const go::Position& position) const;
  double longest_think(go::Color color);
  search::SearchLimits limits_for_move(go::Color color);
  search::AnalysisReport search_for_move(const SearchRequest& request, const go::Position& position,
                                         search::AnalysisSettings search);
  go::Move choose(const Turn& turn, const SearchRequest& request);

  search::AnalysisPool& pool_;
  PlaySettings settings_;
  std::optional<backend::Model> human_;
  Random random_;
  std::uint64_t game_seed_;
  go::Game game_;
  std::array<Player, 2> players_;
  KomiWarning komi_warning_;

  std::optional<go::BoardSize> prepared_size_;
  double judge_overrun_ = 0;  // In seconds, on that board.
  search::TimeManager time_manager_;
  search::Analysis analysis_;
  std::optional<Decision> decision_;
  std::size_t decided_at_step_ = 0;
  std::optional<search::AnalysisSettings> ponder_settings_;  // Set while pondering is wanted.
  bool is_searching_ = false;                                // In the background.
};

}  // namespace kiai::engine
