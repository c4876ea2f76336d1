#include "search/analysis/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "base/options/options.h"

namespace kiai::search {
namespace {

// As in SAI, one number stands for all four, and a missing one of the opponent's is the engine's.
void declare_shares(Options& options, std::string name, mcts::ScoreSeeking::Shares& shares,
                    std::string help) {
  const auto parse = [&shares](std::string_view text) {
    std::vector<float> given;
    for (const auto part : std::views::split(text, ',')) {
      given.push_back(parse_number<float>(trim({part.begin(), part.end()})).value_or(-1));
      if (given.back() < 0 || given.back() > 1) return false;
    }
    if (given.empty() || given.size() > shares.size()) return false;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      shares[i] = i < given.size() ? given[i] : shares[i == 3 ? 1 : 0];
    }
    return true;
  };
  options.add({std::move(name), Option::Kind::kText, "1 to 4 numbers from 0 to 1, with commas",
               std::move(help), parse,
               [&shares] { return fmt::format("{}", fmt::join(shares, ",")); }});
}

}  // namespace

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
  declare_shares(options, "lambda", seeking.lambda,
                 "How much a SAI net plays for points: when ahead, when behind, and the same for "
                 "its opponent");
  declare_shares(options, "mu", seeking.mu, "The other end of the range that lambda sets");
  options.add("symmetry", symmetry, {-1, 7},
              "How the board is turned for the net; -1 for at random");
  options.add("memory-mb", memory_mb, {1, 1 << 20},
              "Megabytes that one search may hold; it then drops its least visited positions");
  search.declare_puct(options);
  options.add_flag("lcb-choice", search.chooses_by_lcb,
                   "Rank the best lower confidence bound first, and not the most visits");
}

}  // namespace kiai::search
