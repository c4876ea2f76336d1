// Evaluates one deep search's leaves in one thread's batch, and keeps what the tree does not
// (see notes.h).
#pragma once

#include "search/analysis/game.h"
#include "search/analysis/notes.h"

namespace kiai::search {

class AnalysisEvaluator {
 public:
  AnalysisEvaluator(BatchEvaluator batch, const AnalysisGame& root,
                    const AnalysisSettings& settings, AnalysisNotes& notes)
      : batch_(batch), root_(root), settings_(settings), notes_(notes) {}

  int enqueue(const AnalysisGame& game, std::span<const mcts::Action> actions, std::uint64_t seed);
  mcts::LeafEvaluation read(int ticket, std::span<const mcts::Action> actions,
                            std::span<float> logits);

 private:
  void note_root(int batch_ticket);

  BatchEvaluator batch_;
  const AnalysisGame& root_;
  const AnalysisSettings& settings_;
  AnalysisNotes& notes_;
};

}  // namespace kiai::search
