// One self-play game at a time, as a machine that a worker drives along with many others. It only
// joins the steps: GameStart, TurnPlanner, the search, MoveTemperature and ResignWatch decide.
#pragma once

#include <atomic>
#include <optional>

#include "net/inputs/native_codec.h"
#include "search/adapter.h"
#include "selfplay/params.h"

namespace kiai::selfplay {

// The weights and the effort that games are played with. Both may change in mid-game.
struct SelfPlayer {
  backend::NetHandle net;
  Digest digest{};
  int simulations = 16;
  std::shared_ptr<const net::Codec> codec =
      net::native::codec();  // The same for all players of a run.
};

// What the games on one board size share, across threads. Its parts outlive them.
struct Venue {
  go::BoardSize size;
  ResignThreshold* resign_threshold = nullptr;
  OpeningBook* book = nullptr;                      // Null for none.
  std::atomic<std::uint64_t>* next_seed = nullptr;  // If set, games take their seeds from it.
};

class SelfPlayGame {
 public:
  // Plays game after game, each with a seed drawn from `seed`.
  SelfPlayGame(const SelfPlayParams& params, const Venue& venue, std::uint64_t seed);

  // Takes the results of the last batch, then plays on until it has put new leaves into `batch` or
  // the batch is full. Games that end are added to `finished`.
  void advance(backend::Batch& batch, const SelfPlayer& player,
               std::vector<data::GameRecord>& finished);

  // The games played, with a guess at the part of the one under way. It never falls.
  double progress() const;

 private:
  void draw_start(const data::GameRecord& previous);
  // Puts the start's next question to the net or, if it has none, begins the game.
  void settle_start(search::BatchEvaluator& evaluator);
  // False if the game is over.
  bool begin_turn(const SelfPlayer& player);
  void begin_search(const go::Ownership& pass_alive);
  void note_net(const Digest& net);
  void finish_turn();
  go::Move choose_move();
  void score_game();
  void finish_game(std::vector<data::GameRecord>& finished);

  const SelfPlayParams& params_;
  Venue venue_;
  Random seeds_;
  std::int64_t games_ = 0;
  search::GoSearch search_;
  mcts::SearchResult result_;

  // Of the game under way.
  Random random_{0};
  std::optional<GameStart> start_;  // Until it is settled.
  std::optional<int> question_ticket_;
  data::GameRecord record_;
  std::optional<TurnPlanner> planner_;
  std::optional<ResignWatch> resign_watch_;
  bool is_from_book_ = false;
  std::vector<float> surprises_;
  std::optional<TurnPlan> turn_;  // While it is searched.
};

}  // namespace kiai::selfplay
