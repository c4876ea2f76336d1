// Plays a game by search, a move at a time, and never waits for a net: it puts leaves into a batch
// and returns, so that one thread can run many games (see batch_loop.h). Self-play, rating games,
// matches and audits differ only in their MovePolicy and their EndRule.
#pragma once

#include <cstdint>
#include <optional>

#include "play/game_end.h"
#include "search/adapter.h"

namespace kiai::play {

// How one turn is searched.
struct TurnSearch {
  mcts::SearchParams params;
  int visits = 1;
  std::uint64_t seed = 0;
  bool keeps_tree = true;  // It starts from what the last search found.
};

// Decides how each turn is searched, and which move is then played.
class MovePolicy {
 public:
  virtual ~MovePolicy() = default;

  virtual TurnSearch plan_turn(const go::Position& position) = 0;
  // Called each time before the search asks the net. It may call GameRunner::restart_turn().
  virtual void before_gather() {}
  virtual go::Move choose_move(const go::Position& position, const mcts::SearchResult& result) = 0;
};

// Belongs to one thread at a time. Once its buffers have grown, it allocates nothing.
class GameRunner {
 public:
  enum class Step : std::uint8_t {
    kWaiting,  // The batch must run before the next call.
    kMoved,
    kOver,
  };

  static constexpr int kAllThatFit = 0;

  // A search has up to `leaves` in flight, and waits until a batch has room for them all. Without
  // an `end_rule` the runner always moves, and a referee has to end the game.
  GameRunner(const go::Position& start, std::optional<EndRule> end_rule, int leaves)
      : search_(start, {}), end_rule_(end_rule), leaves_(leaves) {}

  const go::Position& position() const { return search_.position(); }
  // Of the search for the last move.
  const mcts::SearchResult& result() const { return result_; }
  bool has_room(const search::BatchEvaluator& evaluator) const;

  // Takes in what the last batch says of its leaves, and searches on until it has played a move or
  // has to wait. All calls of one turn take an evaluator of the same batch.
  Step advance(MovePolicy& policy, search::BatchEvaluator& evaluator);
  // Begins this turn's search again, from an empty tree.
  void restart_turn();

  // These two are for between turns.
  void start_game(const search::GoGame& start) { search_.reset(start); }
  void play(go::Move move) { search_.advance(move); }

 private:
  std::optional<go::Ownership> pass_alive_unless_over() const;
  void begin_search(const go::Ownership& pass_alive);

  search::GoSearch search_;
  std::optional<EndRule> end_rule_;
  int leaves_;
  std::optional<TurnSearch> turn_;  // While it is searched.
  mcts::SearchResult result_;
};

}  // namespace kiai::play
