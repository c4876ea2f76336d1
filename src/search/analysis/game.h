// Go as a deep search sees it: under the rules that its net can play by, without the moves that the
// user or a guard rules out, and with the hints that the net gets at each depth.
#pragma once

#include "search/adapter.h"
#include "search/analysis/settings.h"

namespace kiai::search {

// What holds for a whole search. It outlives the games that point to it.
struct AnalysisSetup {
  net::NetTraits net;
  AnalysisSettings settings;  // With `advantaged` set to a player.
  // Black's lead by the count, if the root's pass ends the game and is to be valued so.
  std::optional<float> black_lead_after_pass;

  // May take a second or two, to judge which stones are dead.
  static AnalysisSetup of(const net::NetTraits& net, AnalysisSettings settings,
                          const go::Position& root);

  mcts::SearchParams params_for(go::BoardSize size) const;
  // Whether what was found under `earlier` still holds, `moves` further on.
  bool can_continue(const AnalysisSetup& earlier, int moves) const;
};

class AnalysisGame {
 public:
  static constexpr int kMaxActions = GoGame::kMaxActions;

  // A root.
  AnalysisGame(const go::Position& position, const AnalysisSetup& setup);

  const GoGame& go() const { return go_; }
  const go::Position& position() const { return go_.position; }
  // kNoMove at the root.
  go::Move first_move() const { return first_move_; }
  net::NetHints hints() const;

  // The moves that lead from this root to `later`, if they are few enough to be known.
  std::optional<std::vector<go::Move>> way_to(const AnalysisGame& later) const;
  // Keeps the keys of the positions below `same`, which is this position as a search reached it.
  void take_keys_from(const AnalysisGame& same) { go_.capture_trail = same.go_.capture_trail; }

  void play(mcts::Action action);
  std::span<const mcts::Action> legal_actions(go::MoveBuffer& buffer) const;
  std::optional<mcts::Evaluation> outcome() const;
  std::uint64_t key() const { return go_.key(); }
  std::uint64_t bias_key() const { return go_.bias_key(); }

 private:
  using MoveSet = std::bitset<kMaxActions>;

  MoveSet filtered_moves() const;
  go::PointSet unwise_moves() const;

  GoGame go_;
  const AnalysisSetup* setup_;
  int depth_ = 0;
  go::Move first_move_ = go::kNoMove;
  bool plays_on_ = false;  // The last pass ended the game, but the search goes on.
};

}  // namespace kiai::search
