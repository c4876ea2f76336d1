// Evaluates one deep search's leaves in one thread's batch, and takes notes on them.
#pragma once

#include "search/go_analysis_game.h"
#include "search/go_analysis_notes.h"

namespace kiai {

class AnalysisEvaluator {
 public:
  AnalysisEvaluator(BatchEvaluator batch, const AnalysisGame& root,
                    const AnalysisSettings& settings, AnalysisNotes& notes)
      : batch_(batch), root_(root), settings_(settings), notes_(notes) {}

  int enqueue(const AnalysisGame& game, std::span<const Action> actions, std::uint64_t seed);
  Opinion read(int ticket, std::span<const Action> actions, std::span<float> logits);

 private:
  void note_root(int batch_ticket);

  BatchEvaluator batch_;
  const AnalysisGame& root_;
  const AnalysisSettings& settings_;
  AnalysisNotes& notes_;
};

}  // namespace kiai
