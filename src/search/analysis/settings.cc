#include "search/analysis/settings.h"

#include "base/options/options.h"

namespace kiai::search {

void AnalysisSettings::declare(Options& options) {
  options.add("optimism", optimism, {0, 1}, "Share of a net's optimistic policy below the root");
  options.add("root-optimism", root_optimism, {0, 1}, "The same at the root");
  options.add("playout-advantage", playout_advantage, {-3, 3},
              "Play as if with this many doublings of the opponent's search");
  options.add_flag("conservative-pass", conservative_pass,
                   "With KataGo's nets, do not count on a pass at the root ending the game");
  options.add_flag("ignore-history", ignore_history, "Hide the moves before the root from the net");
  options.add_flag("ladder-guard", ladder_guard,
                   "Keep any net but KataGo's from running out a lost ladder");
  options.add_flag("komi-correction", komi_correction,
                   "Tell a Leela Zero net, which knows only komi 7.5, the game's komi");
  options.add("symmetry", symmetry, {-1, 7},
              "How the board is turned for the net; -1 for at random");
  options.add("memory-mb", memory_mb, {1, 1 << 20},
              "Megabytes that one search may hold; it then drops its least visited positions");
  search.declare_puct(options);
  options.add_flag("lcb-choice", search.chooses_by_lcb,
                   "Rank the best lower confidence bound first, and not the most visits");
}

}  // namespace kiai::search
