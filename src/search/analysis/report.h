// What a deep search has found so far. Everything is from the view of the root's player.
#pragma once

#include <cstdint>
#include <vector>

#include "net/inputs/codec.h"

namespace kiai::mcts {
class SearchState;
}

namespace kiai::search {

// What the search has found for one position.
struct NodeStats {
  std::int64_t visits = 0;
  float weight = 0;  // Visits, each counted by how sure the net was.
  float win_rate = 0.5F;
  float no_result = 0;
  float lead = 0;
  float score = 0;
  float score_stdev = 0;
  float utility = 0;
  // By point, from -1 to 1. Empty unless the search tracks them and the report asks for them.
  std::vector<float> ownership;
  std::vector<float> ownership_stdev;
};

struct VariationStep {
  go::Move move = go::kPass;
  std::int64_t visits = 0;       // Of the position, by any route.
  std::int64_t edge_visits = 0;  // By this move.
};

struct MoveReport {
  go::Move move = go::kPass;
  NodeStats stats;
  std::int64_t edge_visits = 0;
  float edge_weight = 0;
  float prior = 0;
  float win_rate_bound = 0;  // Lower confidence bounds; they may leave the usual range.
  float utility_bound = 0;
  float merit = 0;  // What moves are ranked by: about the edge weight, raised for the best bound.
  std::vector<VariationStep> variation;  // Starts with `move`.
};

struct ReportOptions {
  int variation_length = 15;
  bool ownership = false;
  bool move_ownership = false;
};

struct AnalysisReport {
  go::Color to_move = go::Color::kBlack;
  NodeStats root;                  // Without visits until the root is evaluated.
  std::vector<MoveReport> moves;   // Every visited move, best first.
  go::Move best_move = go::kPass;  // Without visited moves, the net's favourite.
  std::vector<go::Move> choices;   // The legal moves that no filter or guard rules out.
  net::Prediction raw;
  std::vector<float> policy;  // By point, then the pass; -1 where illegal.
  std::int64_t playouts = 0;  // Since this search started.
  std::int64_t nodes = 0;
  std::int64_t bytes = 0;
  double seconds = 0;

  // Only an engine that imitates people fills these in.
  std::vector<float> human_policy;      // Laid out as `policy`.
  std::vector<MoveReport> human_moves;  // `moves`, after any further visits to people's moves.
};

// Fills in what the tree knows, which is nothing until its root is ready.
void describe_tree(const mcts::SearchState& state, const ReportOptions& options,
                   AnalysisReport& report);

}  // namespace kiai::search
