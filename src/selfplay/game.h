// Plays and records self-play games, one after another. It is the move policy of its GameRunner,
// and leaves the decisions to GameStart, TurnPlanner, MoveTemperature, CarelessPlay and
// ResignWatch.
#pragma once

#include <atomic>
#include <optional>

#include "net/inputs/native_codec.h"
#include "play/game_runner.h"
#include "selfplay/params.h"

namespace kiai::selfplay {

// The weights and the effort that games are played with. Both may change in mid-game.
struct SelfPlayer {
  backend::NetHandle net;
  Digest digest{};
  int simulations = 16;
  // The same for all players of a run.
  std::shared_ptr<const net::Codec> codec = net::native::codec();
};

// What the games on one board size share, across threads. What it points to outlives them.
struct BoardContext {
  go::BoardSize size;
  ResignThreshold* resign_threshold = nullptr;
  OpeningBook* book = nullptr;                      // Null for none.
  std::atomic<std::uint64_t>* next_seed = nullptr;  // If set, games take their seeds from it.
};

class SelfPlayGame final : private play::MovePolicy {
 public:
  // Plays game after game, each with a seed drawn from `seed`.
  SelfPlayGame(const SelfPlayParams& params, const BoardContext& board, std::uint64_t seed);

  // Takes the results of the last batch, then plays on until it has put new leaves into `batch` or
  // the batch is full. Games that end are added to `finished`.
  void advance(backend::Batch& batch, const SelfPlayer& player,
               std::vector<data::GameRecord>& finished);

  // The games played, with a guess at the part of the one under way. It never falls.
  double progress() const;

 private:
  play::TurnSearch plan_turn(const go::Position& position) override;
  void before_gather() override;
  go::Move choose_move(const go::Position& position, const mcts::SearchResult& result) override;

  void draw_start(const data::GameRecord& previous);
  // Begins the game, or returns false if its start has to ask the net first.
  bool try_to_begin(search::BatchEvaluator& evaluator);
  go::Move draw_move(const go::Position& position, const mcts::SearchResult& result);
  void score_game();
  void finish_game(std::vector<data::GameRecord>& finished);

  const SelfPlayParams& params_;
  BoardContext board_;
  Random seeds_;
  std::int64_t games_ = 0;
  play::GameRunner runner_;
  const SelfPlayer* player_ = nullptr;  // During advance().

  // Of the game under way.
  Random random_{0};
  std::optional<GameStart> start_;  // Until the game begins.
  std::optional<int> question_ticket_;
  data::GameRecord record_;
  std::optional<TurnPlanner> planner_;
  std::optional<ResignWatch> resign_watch_;
  std::optional<CarelessPlay> careless_;
  bool is_from_book_ = false;
  std::vector<float> surprises_;
  TurnPlan turn_;
};

}  // namespace kiai::selfplay
